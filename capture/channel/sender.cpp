#include "capture/channel/sender.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "capture/channel/socket.h"

namespace gpuscope::capture {
namespace {

// A mutex costs two atomic operations for each call, and this one. It is held only to copy.
class SpinLock {
public:
    void lock() {
        for (int tries = 0; held_.exchange(true, std::memory_order_acquire); ++tries)
            tries < 100 ? sched_yield() : usleep(50);
    }
    void unlock() { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_{false};
};

enum class State : uint8_t { Unconnected, Open, Closed };

// Plain data, so that it works before any constructor and after every destructor of the program.
constinit struct {
    SpinLock lock;
    std::atomic<State> state{State::Unconnected};
    Ring ring;
    uint64_t written = 0;
    uint64_t roomUntil = 0;
    std::atomic<uint64_t> calls{0};
    uint32_t threads = 0;
    char name[96] = {};
} channel;

__attribute__((tls_model("initial-exec"))) constinit thread_local uint32_t threadNumberPlusOne = 0;

void startOverInChild() {
    channel.ring.unmap();
    channel.written = channel.roomUntil = channel.threads = threadNumberPlusOne = 0;
    channel.state = State::Unconnected;
    channel.lock.unlock();
}

// Also a constructor, since a program may clear its environment before its first call.
__attribute__((constructor)) void readEnvironment() {
    const char* name = std::getenv(kChannelVariable);
    if (!name || channel.name[0]) return;
    std::snprintf(channel.name, sizeof channel.name, "%s", name);
    pthread_atfork(nullptr, nullptr, startOverInChild);
}

bool recorderAlive() {
    const int fd = int(syscall(SYS_pidfd_open, std::atoi(channel.name), 0));
    if (fd < 0) return errno != ESRCH;
    pollfd exited{fd, POLLIN, 0};
    const bool alive = poll(&exited, 1, 0) <= 0;
    close(fd);
    return alive;
}

bool waitForRoom(size_t space) {
    const int savedErrno = errno;
    for (unsigned waits = 1;; ++waits) {
        const RingHeader& header = channel.ring.header();
        channel.roomUntil = header.consumed.load(std::memory_order_acquire) + kRingBytes;
        if (channel.written + space <= channel.roomUntil) break;
        if (header.closed || (waits % 256 == 0 && !recorderAlive())) {
            channel.state = State::Closed;
            break;
        }
        usleep(50);
    }
    errno = savedErrno;
    return channel.state == State::Open;
}

void write(MessageKind kind, std::initializer_list<Bytes> parts) {
    size_t size = 0;
    for (const Bytes part : parts) size += part.size();
    if (size > kLargestMessage) std::abort();
    const size_t space = messageSpace(size);
    if (channel.written + space > channel.roomUntil && !waitForRoom(space)) return;
    if (!threadNumberPlusOne) threadNumberPlusOne = ++channel.threads;
    std::byte* out = channel.ring.at(channel.written);
    const MessageHeader header{uint32_t(size), kind, threadNumberPlusOne - 1};
    std::memcpy(out, &header, sizeof header);
    out += sizeof header;
    for (const Bytes part : parts) out = std::copy(part.begin(), part.end(), out);
    if (kind == MessageKind::Call || kind == MessageKind::CallEnter)
        channel.calls.store(channel.calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    channel.written += space;
    channel.ring.header().written.store(channel.written, std::memory_order_release);
}

void sayHello() {
    char command[4096];
    const int fd = int(syscall(SYS_openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC));
    const ssize_t size = fd < 0 ? 0 : read(fd, command, sizeof command);
    if (fd >= 0) close(fd);
    write(MessageKind::Hello, {std::as_bytes(std::span(command, std::max<ssize_t>(size, 0)))});
}

void connectToRecorder() {
    const int savedErrno = errno;
    readEnvironment();
    const int fd = channel.name[0] ? memfd_create("gpuscope-channel", MFD_CLOEXEC) : -1;
    const bool open =
        fd >= 0 && ftruncate(fd, Ring::kFileBytes) == 0 && channel.ring.map(fd) && offerRing(channel.name, fd);
    if (!open && channel.name[0])
        std::fprintf(stderr, "gpuscope: process %d is not recorded: %s\n", getpid(), std::strerror(errno));
    if (fd >= 0) close(fd);
    channel.state = open ? State::Open : State::Closed;
    if (open) sayHello();
    errno = savedErrno;
}

}  // namespace

bool channelOpen() {
    if (channel.state.load(std::memory_order_acquire) == State::Unconnected) {
        const std::lock_guard guard(channel.lock);
        if (channel.state == State::Unconnected) connectToRecorder();
    }
    return channel.state.load(std::memory_order_acquire) == State::Open;
}

void sendMessage(MessageKind kind, std::initializer_list<Bytes> parts) {
    if (!channelOpen()) return;
    const std::lock_guard guard(channel.lock);
    write(kind, parts);
}

void sendPieces(Bytes data) {
    for (size_t at = 0; at < data.size(); at += kPieceBytes)
        sendMessage(MessageKind::Piece, {data.subspan(at, std::min(kPieceBytes, data.size() - at))});
}

void setInDriver(bool inside) {
    if (!threadNumberPlusOne) return;
    ThreadSlot& slot = channel.ring.header().threads[(threadNumberPlusOne - 1) % kThreadSlots];
    slot.inDriver.store(inside ? threadNumberPlusOne : 0, std::memory_order_relaxed);
}

uint64_t sentCalls() { return channel.calls.load(std::memory_order_relaxed); }

uint64_t recordedFileBytes() { return channelOpen() ? channel.ring.header().fileBytes.load() : 0; }

}  // namespace gpuscope::capture
