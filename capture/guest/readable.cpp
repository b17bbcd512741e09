#include "capture/guest/readable.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <utility>

namespace gpuscope::capture {
namespace {

constexpr uintptr_t kPage = 4096;
constexpr size_t kRemembered = 32;

// Small arguments come from the same few pages again and again, and a system call for each would double a call's cost.
__attribute__((tls_model("initial-exec"))) constinit thread_local uintptr_t knownPages[kRemembered] = {};

__attribute__((tls_model("initial-exec"))) constinit thread_local std::pair<uintptr_t, size_t> knownRanges[7] = {};

// The kernel copies the signal set before it rejects the invalid operation, and so reports EFAULT first.
bool probe(uintptr_t page) {
    const int savedErrno = errno;
    const bool readable = syscall(SYS_rt_sigprocmask, ~0, page * kPage, nullptr, 8) < 0 && errno == EINVAL;
    errno = savedErrno;
    return readable;
}

}  // namespace

size_t readableBytes(const void* address, size_t size) {
    const auto start = reinterpret_cast<uintptr_t>(address);
    if (start < kPage || size == 0) return 0;
    size = std::min(size, UINTPTR_MAX - start);
    // Uploads mostly come from the same few staging buffers. Had one been freed, its ends would have gone with it.
    auto& knownRange = knownRanges[start / kPage % std::size(knownRanges)];
    if (size > kPage && knownRange == std::pair(start, size) && probe(start / kPage) &&
        probe((start + size - 1) / kPage))
        return size;
    for (uintptr_t page = start / kPage; page <= (start + size - 1) / kPage; ++page) {
        uintptr_t& known = knownPages[page % kRemembered];
        if (size <= kPage && known == page) continue;
        if (!probe(page)) return std::max(page * kPage, start) - start;
        if (size <= kPage) known = page;
    }
    if (size > kPage) knownRange = {start, size};
    return size;
}

size_t readableTextLength(const char* text) {
    for (size_t length = 0;;) {
        const size_t room = readableBytes(text + length, kPage - reinterpret_cast<uintptr_t>(text + length) % kPage);
        const size_t found = room ? strnlen(text + length, room) : 0;
        length += found;
        if (found < room || room == 0) return length;
    }
}

}  // namespace gpuscope::capture
