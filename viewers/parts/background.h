// A thread that does slow work for the user interface. A newer request on a topic replaces the stale one.
#pragma once

#include <QObject>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

namespace gpuscope::viewers {

class Background {
public:
    // What the work leaves to do on the interface's thread.
    using Delivery = std::function<void()>;
    using Failure = std::function<void(const std::string& reason)>;
    // Any address that belongs to the asker.
    using Topic = const void*;

    // What the status bar calls its work: "Replaying".
    explicit Background(const char* activity = "Working") : activity_(activity) {}
    ~Background() { stop(); }

    // Waits for the running work, which should heed keepsGoing(), and starts no more.
    void stop();

    // Unless the request is stale by then, its delivery runs, or else `failed` with what it threw.
    void request(Topic topic, std::function<Delivery()> work, Failure failed);
    void drop(Topic topic);
    // Tells the running and the waiting work to give up. What it returns or throws is still delivered.
    void cancel();
    bool isIdle() const { return undelivered_ == 0; }

    const char* activity() const { return activity_; }

    // For the work to call now and then, as inspect::isCancelled() does. False when it is stale or cancelled.
    bool keepsGoing(uint64_t done = 0, uint64_t total = 0);
    // From 0 to 1, as last told; negative when the work has not said.
    double progress() const { return progress_; }

private:
    struct Job {
        Topic topic;
        uint64_t number;
        std::function<Delivery()> work;
        Failure failed;
        bool isCancelled = false;
    };

    void serve();

    const char* activity_;
    QObject receiver_;
    std::map<Topic, uint64_t> newest_;  // These three are the interface thread's alone.
    uint64_t requests_ = 0;
    size_t undelivered_ = 0;

    std::mutex mutex_;
    std::condition_variable wakes_;
    std::deque<Job> waiting_;
    Topic running_ = nullptr;
    bool closes_ = false;
    std::atomic<bool> givesUp_ = false;
    std::atomic<double> progress_ = -1;
    std::thread thread_;  // Started by the first request.
};

}  // namespace gpuscope::viewers
