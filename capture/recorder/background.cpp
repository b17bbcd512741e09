#include "capture/recorder/background.h"

#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>
#include <vector>

namespace gpuscope::capture {
namespace {

// Beyond these, SQLite's one writer is the limit.
constexpr unsigned kMostThreads = 4;

// The threads are kept, since the tasks are short and many.
class Pool {
public:
    Pool() {
        for (unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, kMostThreads); count; --count)
            threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    }

    void add(std::function<void()> task) {
        {
            const std::lock_guard lock(mutex_);
            tasks_.push_back(std::move(task));
        }
        added_.notify_one();
    }

private:
    void serve(const std::stop_token& stop) {
        // So that waking it interrupts neither the program nor the recorder.
        const sched_param priority{};
        sched_setscheduler(0, SCHED_BATCH, &priority);
        for (;;) {
            std::unique_lock lock(mutex_);
            if (!added_.wait(lock, stop, [&] { return !tasks_.empty(); })) return;
            const std::function<void()> task = std::move(tasks_.front());
            tasks_.pop_front();
            lock.unlock();
            task();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any added_;
    std::deque<std::function<void()>> tasks_;
    std::vector<std::jthread> threads_;
};

}  // namespace

void runInBackground(std::function<void()> task) {
    static Pool pool;
    pool.add(std::move(task));
}

}  // namespace gpuscope::capture
