#include "capture/channel/ring.h"

#include <sys/mman.h>

namespace gpuscope::capture {

bool Ring::map(int fd) {
    void* space = mmap(nullptr, kFileBytes + kRingBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (space == MAP_FAILED) return false;
    base_ = static_cast<std::byte*>(space);
    constexpr int kAccess = PROT_READ | PROT_WRITE, kFlags = MAP_SHARED | MAP_FIXED;
    if (mmap(base_, kFileBytes, kAccess, kFlags, fd, 0) == MAP_FAILED ||
        mmap(base_ + kFileBytes, kRingBytes, kAccess, kFlags, fd, kHeaderBytes) == MAP_FAILED)
        unmap();
    return mapped();
}

void Ring::unmap() {
    if (base_) munmap(base_, kFileBytes + kRingBytes);
    base_ = nullptr;
}

}  // namespace gpuscope::capture
