#include "inspect/session/worker_link.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>
#include <mutex>

#include "inspect/cancellation.h"
#include "inspect/install_paths.h"
#include "inspect/session/handing_over.h"
#include "replay/confinement/confinement.h"
#include "replay/reader/call_reader.h"

namespace gpuscope::inspect {
namespace {

using capture::FileDescriptor;
using Clock = std::chrono::steady_clock;

std::string lastLines(const FileDescriptor& log) {
    constexpr off_t kShown = 600;
    const off_t size = lseek(log.get(), 0, SEEK_END);
    std::string text(std::min(size, kShown), '\0');
    if (pread(log.get(), text.data(), text.size(), size - off_t(text.size())) <= 0) return "";
    if (size > kShown) text.erase(0, text.find('\n') + 1);
    return "; it last printed:\n" + text.substr(0, text.find_last_not_of('\n') + 1);
}

void warnIfUnconfined() {
    static std::once_flag warned;
    if (replay::availableConfinement() != replay::Confinement::NoLandlock) return;
    std::call_once(warned, [] {
        fmt::print(stderr,
                   "gpuscope: this kernel has no Landlock, so a replay can change your files; trust the capture as you "
                   "would a program\n");
    });
}

}  // namespace

WorkerLink::WorkerLink(std::string path)
    : path_(std::move(path)),
      progress_(forHandingOver(memfd_create("gpuscope-progress", MFD_CLOEXEC))),
      errors_(forHandingOver(memfd_create("gpuscope-errors", MFD_CLOEXEC))),
      nowhere_(forHandingOver(open("/dev/null", O_RDWR | O_CLOEXEC))) {
    int ends[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends);
    ourEnd_ = forHandingOver(ends[0]);
    workerEnd_ = forHandingOver(ends[1]);
    if (ftruncate(progress_.get(), sizeof(replay::Progress)) != 0)
        throw std::runtime_error("cannot prepare a replay worker");
    if (path_.empty()) return;
    warnIfUnconfined();
    callCount_ = storage::CallChunks(storage::CaptureFile::open(path_)->database()).callCount();
}

capture::Launch WorkerLink::launch() const {
    return {.command = {privateFile(replay::kWorkerFile)},
            .environment = {folder_.asTemporaryFolder()},
            .descriptors = {{STDIN_FILENO, nowhere_.get()},
                            {STDOUT_FILENO, nowhere_.get()},
                            {STDERR_FILENO, errors_.get()},
                            {replay::kMessageFd, workerEnd_.get()},
                            {replay::kProgressFd, progress_.get()}}};
}

void WorkerLink::send(replay::Request request, bool last) {
    request.path = path_;
    end_ = std::min(request.end, callCount_);
    lastMoved_ = lastReported_ = Clock::now();
    if (!last) return void(replay::send(ourEnd_.get(), request));
    // An edited source may be more than the socket holds while nobody reads it.
    lastSender_ = std::jthread([socket = ourEnd_.get(), sent = std::move(request)] {
        replay::send(socket, sent);
        shutdown(socket, SHUT_WR);
    });
}

uint64_t WorkerLink::currentCall() const {
    uint64_t call = 0;
    return pread(progress_.get(), &call, sizeof call, 0) > 0 ? call : 0;
}

void WorkerLink::tick(int pid) {
    const Clock::time_point now = Clock::now();
    if (now - lastReported_ < std::chrono::milliseconds(90)) return;
    lastReported_ = now;
    if (const uint64_t call = currentCall(); std::exchange(lastCall_, call) != call) lastMoved_ = now;
    hung_ |= now - lastMoved_ > hangLimit;
    cancelled_ |= onProgress ? !onProgress(lastCall_, end_) : isCancelled(lastCall_, end_);
    if (hung_ || cancelled_) kill(pid, SIGKILL);
}

bool WorkerLink::replied(std::chrono::milliseconds patience) const {
    pollfd readable{ourEnd_.get(), POLLIN, 0};
    return poll(&readable, 1, int(patience.count())) > 0;
}

replay::Reply WorkerLink::receive(const std::function<capture::ExitStatus()>& waitForEnd) {
    closeWorkerEnd();
    if (std::optional<replay::Reply> reply = replay::receiveReply(ourEnd_.get())) {
        if (!reply->error.empty()) throw std::runtime_error(reply->error);
        return std::move(*reply);
    }
    const capture::ExitStatus status = waitForEnd();
    if (cancelled_) throw std::runtime_error("the replay was cancelled");
    const uint64_t call = currentCall();
    std::string where = "as it started";
    if (!path_.empty()) {
        const auto file = storage::CaptureFile::open(path_);
        replay::CallReader reader(*file);
        reader.seek(call);
        if (const auto failed = reader.next())
            where = fmt::format("in call {} ({})", call, reader.functionName(*failed));
    }
    const std::string how =
        hung_ ? fmt::format("made no progress for {} s and was stopped", hangLimit.count()) : status.describe();
    throw ReplayFailure(call, fmt::format("the replay {} {}{}", how, where, lastLines(errors_)));
}

}  // namespace gpuscope::inspect
