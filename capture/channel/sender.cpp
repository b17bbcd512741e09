#include "capture/channel/sender.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "capture/channel/biased_lock.h"
#include "capture/channel/socket.h"

namespace gpuscope::capture {
namespace {

enum class State : uint8_t { Unconnected, Open, Closed };

// Plain data, so that it works before any constructor and after every destructor of the program.
constinit struct {
    BiasedLock lock;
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
    channel.lock.reset();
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

// `fill` gets the place of the payload.
template <class Fill>
void publish(MessageKind kind, size_t size, Fill fill) {
    // The recorder's core has these lines in its cache.
    constexpr size_t kPrefetchAhead = 1024;
    const size_t space = messageSpace(size);
    if (channel.written + space > channel.roomUntil && !waitForRoom(space)) return;
    if (!threadNumberPlusOne) threadNumberPlusOne = ++channel.threads;
    std::byte* const out = channel.ring.at(channel.written);
    __builtin_prefetch(out + kPrefetchAhead, 1);
    const MessageHeader header{uint32_t(size), kind, threadNumberPlusOne - 1};
    std::memcpy(out, &header, sizeof header);
    fill(out + sizeof header);
    channel.written += space;
    channel.ring.header().written.store(channel.written, std::memory_order_release);
}

void write(MessageKind kind, std::initializer_list<Bytes> parts) {
    size_t size = 0;
    for (const Bytes part : parts) size += part.size();
    if (size > kLargestMessage) std::abort();
    publish(kind, size, [&](std::byte* out) {
        for (const Bytes part : parts) out = std::copy(part.begin(), part.end(), out);
    });
}

BiasedLock::Guard lockChannel() { return {channel.lock, threadNumberPlusOne == 1}; }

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
    if (open) {
        sayHello();
        channel.lock.bias();
    }
    errno = savedErrno;
}

}  // namespace

bool channelOpen() {
    if (channel.state.load(std::memory_order_acquire) == State::Unconnected) {
        const auto guard = lockChannel();
        if (channel.state == State::Unconnected) connectToRecorder();
    }
    return channel.state.load(std::memory_order_acquire) == State::Open;
}

void sendMessage(MessageKind kind, std::initializer_list<Bytes> parts) {
    if (!channelOpen()) return;
    const auto guard = lockChannel();
    write(kind, parts);
}

void sendRecord(MessageKind kind, std::span<const uint64_t> words, Bytes rest) {
    if (channel.state.load(std::memory_order_relaxed) != State::Open) return;
    const auto guard = lockChannel();
    publish(kind, words.size_bytes() + rest.size(), [&](std::byte* out) {
        // Word by word: memcpy's wide loads would stall on words that were stored a moment ago.
        for (size_t i = 0; i < words.size(); ++i) reinterpret_cast<volatile uint64_t*>(out)[i] = words[i];
        if (!rest.empty()) std::memcpy(out + words.size_bytes(), rest.data(), rest.size());
    });
    if (kind != MessageKind::CallLeave)
        channel.calls.store(channel.calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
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
