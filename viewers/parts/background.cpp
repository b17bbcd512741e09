#include "viewers/parts/background.h"

#include "inspect/cancellation.h"

namespace gpuscope::viewers {

void Background::stop() {
    {
        const std::lock_guard lock(mutex_);
        closes_ = givesUp_ = true;
    }
    wakes_.notify_one();
    if (thread_.joinable()) thread_.join();
}

void Background::request(Topic topic, std::function<Delivery()> work, Failure failed) {
    drop(topic);
    ++undelivered_;
    const std::lock_guard lock(mutex_);
    waiting_.push_back({topic, newest_[topic] = ++requests_, std::move(work), std::move(failed)});
    if (!thread_.joinable() && !closes_) thread_ = std::thread([this] { serve(); });
    wakes_.notify_one();
}

void Background::drop(Topic topic) {
    newest_.erase(topic);
    const std::lock_guard lock(mutex_);
    undelivered_ -= std::erase_if(waiting_, [&](const Job& job) { return job.topic == topic; });
    if (running_ == topic) givesUp_ = true;
}

void Background::cancel() {
    const std::lock_guard lock(mutex_);
    if (running_) givesUp_ = true;
    for (Job& job : waiting_) job.isCancelled = true;
}

bool Background::keepsGoing(uint64_t done, uint64_t total) {
    if (total) progress_ = double(done) / double(total);
    return !givesUp_;
}

void Background::serve() {
    const inspect::WorkWatch watch([this](uint64_t done, uint64_t total) { return keepsGoing(done, total); });
    std::unique_lock lock(mutex_);
    while (wakes_.wait(lock, [&] { return closes_ || !waiting_.empty(); }), !closes_) {
        const Job job = std::move(waiting_.front());
        waiting_.pop_front();
        running_ = job.topic;
        givesUp_ = job.isCancelled;
        lock.unlock();

        Delivery delivery;
        try {
            delivery = job.work();
        } catch (const std::exception& error) {
            delivery = [failed = job.failed, reason = std::string(error.what())] { failed(reason); };
        }
        progress_ = -1;
        lock.lock();
        running_ = nullptr;
        auto deliver = [this, topic = job.topic, number = job.number, delivery = std::move(delivery)] {
            --undelivered_;
            if (const auto newest = newest_.find(topic); newest != newest_.end() && newest->second == number)
                delivery();
        };
        QMetaObject::invokeMethod(&receiver_, std::move(deliver), Qt::QueuedConnection);
    }
}

}  // namespace gpuscope::viewers
