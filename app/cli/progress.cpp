#include "app/cli/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

#include "app/cli/safe_output.h"

namespace gpuscope::cli {

static volatile std::sig_atomic_t interrupted = 0;

ReplayProgress::ReplayProgress(std::string what)
    : what_(std::move(what)), previousHandler_(std::signal(SIGINT, [](int) { interrupted = 1; })) {}

ReplayProgress::~ReplayProgress() {
    if (shown_) printUnescaped("\r\033[K");
    std::signal(SIGINT, previousHandler_);
    // A shell stops its script only when the command dies of the signal.
    if (interrupted) std::raise(SIGINT);
}

bool ReplayProgress::operator()(uint64_t call, uint64_t end) {
    if (end > 0 && std::chrono::steady_clock::now() - start_ > std::chrono::seconds(1) && isatty(STDERR_FILENO)) {
        printUnescaped(fmt::format("\r{}: call {} of {} ({}%)\033[K", what_, call, end, 100 * call / end));
        shown_ = true;
    }
    return !interrupted;
}

}  // namespace gpuscope::cli
