// Threads that take hashing and compression off the recorder's own, which every message has to pass through.
#pragma once

#include <functional>
#include <future>

namespace gpuscope::capture {

// Tasks begin in the order given.
void runInBackground(std::function<void()> task);

// A thread that waits for work which has not begun does it itself. The future does not wait when it is destroyed.
template <class Work>
auto inBackground(Work work) {
    auto result = std::async(std::launch::deferred, std::move(work)).share();
    runInBackground([result] { result.wait(); });
    return result;
}

}  // namespace gpuscope::capture
