// What lies between gpuscope and one replay worker: its descriptors, its progress, and the account of its death.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

#include "capture/recorder/child_process.h"
#include "capture/recorder/file_descriptor.h"
#include "replay/protocol/messages.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {

// The worker crashed, or hung and was stopped.
struct ReplayFailure : std::runtime_error {
    ReplayFailure(uint64_t failedCall, const std::string& what) : std::runtime_error(what), call(failedCall) {}
    uint64_t call;
};

class WorkerLink {
public:
    // With no path, the worker can only be asked for its device's limits.
    explicit WorkerLink(std::string path);

    // Its standard output goes nowhere; standard error is kept for the account, unless the caller redirects it.
    capture::Launch launch() const;
    // The last request may be sent before the worker starts. After that one, it exits.
    void send(replay::Request request, bool last);
    // Call it every so often while the worker is busy. It stops a worker that hangs or is cancelled.
    void tick(int pid);
    // Waits for at most `patience`; true once a reply can be read.
    bool replied(std::chrono::milliseconds patience) const;
    // `waitForEnd` is asked how the worker ended when there is no reply. Throws the worker's error, or ReplayFailure.
    replay::Reply receive(const std::function<capture::ExitStatus()>& waitForEnd);
    uint64_t currentCall() const;
    // After the worker has started, so that its death is seen as the end of the replies.
    void closeWorkerEnd() { workerEnd_ = capture::FileDescriptor(); }

    std::function<bool(uint64_t call, uint64_t end)> onProgress;
    // How long one call may take.
    std::chrono::seconds hangLimit{120};

private:
    std::string path_;
    storage::ScratchFolder folder_;
    uint64_t callCount_ = 0, end_ = 0;
    capture::FileDescriptor ourEnd_;
    std::jthread lastSender_;  // Between the two ends: closing the worker's is what stops it.
    capture::FileDescriptor workerEnd_, progress_, errors_, nowhere_;
    uint64_t lastCall_ = 0;
    std::chrono::steady_clock::time_point lastMoved_, lastReported_;
    bool hung_ = false, cancelled_ = false;
};

}  // namespace gpuscope::inspect
