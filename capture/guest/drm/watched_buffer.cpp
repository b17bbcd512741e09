#include "capture/guest/drm/watched_buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

namespace gpuscope::capture::drm {
namespace {

std::byte* mapOrNull(uint64_t size, int protection, int flags, int fd, uint64_t offset) {
    void* mapped = mmap(nullptr, size, protection, flags, fd, off_t(offset));
    return mapped == MAP_FAILED ? nullptr : static_cast<std::byte*>(mapped);
}

}  // namespace

WatchedBuffer::WatchedBuffer(int fd, uint32_t handle, uint64_t size, Locate locate)
    : fd_(fd),
      handle_(handle),
      size_((size + kPageBytes - 1) / kPageBytes * kPageBytes),
      locate_(locate),
      use_{newNumber()} {}

WatchedBuffer::~WatchedBuffer() {
    if (mapped_) munmap(mapped_, size_);
    if (sent_) munmap(sent_, size_);
}

Bytes WatchedBuffer::contents() {
    if (locate_) {
        if (const auto offset = std::exchange(locate_, nullptr)(fd_, handle_)) {
            fileOffset_ = *offset;
            mapped_ = mapOrNull(size_, PROT_READ, MAP_SHARED, fd_, fileOffset_);
        }
    }
    return {mapped_, mapped_ ? size_ : 0};
}

void WatchedBuffer::noteMappedByProgram() {
    if (!std::exchange(use_.mappedByProgram, true)) send(use_);
}

void WatchedBuffer::sendChanges() {
    if (contents().empty()) return;
    if (!sent_) sent_ = mapOrNull(size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!sent_) return;
    if (!std::exchange(use_.copied, true)) send(use_);

    // Most of most buffers is never written. A device file that knows its holes saves reading them, which would also
    // allocate them. One that does not answers with its position, which lies before every buffer.
    const auto end = off_t(fileOffset_ + size_);
    for (auto at = off_t(fileOffset_); at < end;) {
        const off_t data = lseek(fd_, at, SEEK_DATA);
        if (data >= end || (data < 0 && errno == ENXIO)) return;
        const off_t hole = data < at ? end : std::clamp(lseek(fd_, data, SEEK_HOLE), data + off_t(kPageBytes), end);
        sendChangesIn(std::max(data, at) - fileOffset_, hole - fileOffset_);
        at = hole;
    }
}

void WatchedBuffer::sendChangesIn(uint64_t begin, uint64_t end) {
    const auto differs = [&](uint64_t page) { return std::memcmp(mapped_ + page, sent_ + page, kPageBytes) != 0; };
    for (uint64_t page = begin; page < end; page += kPageBytes) {
        if (!differs(page)) continue;
        const uint64_t first = page;
        // Extents end on fixed boundaries, so that equal data makes equal blobs.
        const uint64_t limit = std::min(end, (first / kLargestExtent + 1) * kLargestExtent);
        while (page + kPageBytes < limit && differs(page + kPageBytes)) page += kPageBytes;
        const uint64_t size = page + kPageBytes - first;
        // The copy is what is sent: the program may be writing the buffer meanwhile.
        std::memcpy(sent_ + first, mapped_ + first, size);
        send(Memory{number(), first}, {sent_ + first, size});
    }
}

}  // namespace gpuscope::capture::drm
