#include "capture/recorder/source.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace gpuscope::capture {

Source::Source(const FileDescriptor& ring, uint32_t process, int pid)
    : process_(process), pid_(pid), exitWatch_(int(syscall(SYS_pidfd_open, pid, 0))) {
    if (!exitWatch_ && errno != ESRCH)
        throw std::runtime_error(fmt::format("cannot watch process {}: {}", pid, std::strerror(errno)));
    struct stat status{};
    if (fstat(ring.get(), &status) != 0 || size_t(status.st_size) != Ring::kFileBytes || !ring_.map(ring.get()))
        throw std::runtime_error(fmt::format("cannot map the channel of process {}", pid));
}

Source::~Source() {
    ring_.header().closed = true;
    ahead_.reset();
    ring_.unmap();
}

bool Source::exited() const {
    pollfd watch{exitWatch_.get(), POLLIN, 0};
    return !exitWatch_ || poll(&watch, 1, 0) > 0;
}

size_t Source::drain(storage::Blobs& blobs, const std::vector<Sink*>& sinks) {
    // Giving room back message by message would bounce its cache line between the two processes.
    constexpr uint64_t kReleaseEvery = 64 << 10;
    // The program's core has these lines in its cache.
    constexpr size_t kPrefetchAhead = 1024;
    const Sender from = sender();
    const uint64_t start = consumed_, end = ring_.header().written.load(std::memory_order_acquire);
    for (uint64_t released = start; consumed_ != end;) {
        const MessageHeader header = ring_.headerAt(consumed_);
        __builtin_prefetch(ring_.at(consumed_) + kPrefetchAhead);
        if (end - consumed_ > kRingBytes || messageSpace(header.size) > end - consumed_)
            throw std::runtime_error(fmt::format("process {} wrote over gpuscope's channel", pid_));
        Message message{header.kind, header.thread, ring_.payloadAt(consumed_, header), {}};
        if (header.kind == MessageKind::Piece) {
            piecesByThread_[header.thread].push_back(blobs.put(ahead_->take(ring_, message.payload, consumed_, end)));
        } else {
            const auto pieces = piecesByThread_.empty() ? piecesByThread_.end() : piecesByThread_.find(header.thread);
            if (pieces != piecesByThread_.end()) message.pieces = pieces->second;
            for (Sink* sink : sinks) sink->receive(from, message);
            if (pieces != piecesByThread_.end()) piecesByThread_.erase(pieces);
        }
        consumed_ += messageSpace(header.size);
        if (consumed_ - released >= kReleaseEvery || consumed_ == end)
            ring_.header().consumed.store(released = consumed_, std::memory_order_release);
    }
    return end - start;
}

}  // namespace gpuscope::capture
