// Shows how far a long replay is, and lets Ctrl-C stop it.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace gpuscope::cli {

// While it lives, Ctrl-C only sets a flag, so that the capture is closed in good order.
class ReplayProgress {
public:
    explicit ReplayProgress(std::string what);
    ~ReplayProgress();
    ReplayProgress(const ReplayProgress&) = delete;
    ReplayProgress& operator=(const ReplayProgress&) = delete;

    // On a terminal, after a second. False once the user has asked to stop.
    bool operator()(uint64_t call, uint64_t end);

private:
    std::string what_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    bool shown_ = false;
    void (*previousHandler_)(int);
};

}  // namespace gpuscope::cli
