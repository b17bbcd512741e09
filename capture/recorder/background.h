// Threads that take hashing and compression off the recorder's own, which every message has to pass through.
#pragma once

#include <future>

namespace gpuscope::capture {

// Tasks begin in the order given.
void runInBackground(std::packaged_task<void()> task);

// Unlike std::async's, the future does not wait when it is destroyed.
template <class Work>
auto inBackground(Work work) {
    std::packaged_task<decltype(work())()> task(std::move(work));
    auto result = task.get_future();
    runInBackground(std::packaged_task<void()>(std::move(task)));
    return result;
}

}  // namespace gpuscope::capture
