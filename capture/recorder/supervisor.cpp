#include "capture/recorder/supervisor.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <csignal>

namespace gpuscope::capture {
namespace {

constexpr int kSignals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ};

std::atomic<int> signalToForward = 0;
std::atomic<bool> askedToStop = false;

void onSignal(int signal, siginfo_t* info, void*) {
    // A write past the size limit then fails with an error that can be reported.
    if (signal == SIGXFSZ) return;
    askedToStop = true;
    // What the terminal sends has reached the whole process group already.
    if (info->si_code != SI_KERNEL) signalToForward = signal;
}

// Handlers, unlike SIG_IGN, are not inherited by the program. A signal that was ignored stays so.
void handleSignals(bool handle) {
    for (const int signal : kSignals) {
        struct sigaction action{};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler == SIG_IGN) continue;
        action = {};
        if (handle) {
            action.sa_sigaction = onSignal;
            action.sa_flags = SA_SIGINFO | SA_RESTART;
        }
        sigaction(signal, &action, nullptr);
    }
    prctl(PR_SET_CHILD_SUBREAPER, handle);
}

}  // namespace

Supervisor::Supervisor(const Launch& launch, bool wholeTree) : wholeTree_(wholeTree) {
    if (wholeTree_) handleSignals(true);
    pid_ = spawn(launch);
}

Supervisor::~Supervisor() {
    if (wholeTree_) handleSignals(false);
}

// True while there are children left.
bool Supervisor::reap() {
    for (int status = 0;;) {
        const int pid = waitpid(wholeTree_ ? -1 : pid_, &status, WNOHANG);
        if (pid <= 0) return pid == 0;
        if (pid != pid_) continue;
        status_ = ExitStatus::fromWait(status);
        explainAt_ = std::chrono::steady_clock::now() + std::chrono::seconds(3);
    }
}

std::optional<ExitStatus> Supervisor::poll() {
    if (!reap()) return status_.value_or(ExitStatus{});
    if (!status_) {
        if (const int signal = signalToForward.exchange(0)) kill(pid_, signal);
        return std::nullopt;
    }
    if (askedToStop) return status_;
    if (explainAt_ && std::chrono::steady_clock::now() > *explainAt_) {
        fmt::print(stderr, "gpuscope: still recording processes that the program left running; Ctrl-C ends that\n");
        explainAt_.reset();
    }
    return std::nullopt;
}

}  // namespace gpuscope::capture
