// Knows when a recorded program is over.
#pragma once

#include <chrono>
#include <optional>

#include "capture/recorder/child_process.h"

namespace gpuscope::capture {

class Supervisor {
public:
    // `wholeTree` is RecordOptions::supervise.
    Supervisor(const Launch& launch, bool wholeTree);
    ~Supervisor();
    Supervisor(const Supervisor&) = delete;
    Supervisor& operator=(const Supervisor&) = delete;

    int pid() const { return pid_; }
    // Does not wait. Gives the program's status once nothing is left to wait for.
    std::optional<ExitStatus> poll();

private:
    bool reap();

    bool wholeTree_;
    int pid_ = 0;
    std::optional<ExitStatus> status_;
    std::optional<std::chrono::steady_clock::time_point> explainAt_;
};

}  // namespace gpuscope::capture
