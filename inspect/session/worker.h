// A replay worker that stays alive between requests.
#pragma once

#include "inspect/session/worker_link.h"

namespace gpuscope::inspect {

class Worker : private WorkerLink {
public:
    // `prepare` may put it on another device or driver.
    explicit Worker(const std::string& path, const std::function<void(capture::Launch&)>& prepare = {});
    ~Worker();
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    // A worker only goes forward.
    bool canReach(uint64_t call) const { return pid_ && position_ <= call; }
    replay::Reply ask(const replay::Request& request);

    using WorkerLink::hangLimit;
    using WorkerLink::onProgress;

private:
    int pid_ = 0;
    uint64_t position_ = 0;
};

}  // namespace gpuscope::inspect
