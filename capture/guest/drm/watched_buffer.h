// A buffer object, read through a mapping of the hook's own.
#pragma once

#include <optional>

#include "capture/guest/drm/system.h"

namespace gpuscope::capture::drm {

class WatchedBuffer {
public:
    // Asks the kernel where in the device file the buffer can be mapped.
    using Locate = std::optional<uint64_t> (*)(int fd, uint32_t handle);

    WatchedBuffer(int fd, uint32_t handle, uint64_t size, Locate locate);
    ~WatchedBuffer();
    WatchedBuffer(const WatchedBuffer&) = delete;
    WatchedBuffer& operator=(const WatchedBuffer&) = delete;

    uint64_t number() const { return use_.buffer; }
    uint64_t size() const { return size_; }

    // Empty when the kernel will not map it.
    Bytes contents();
    void noteMappedByProgram();
    // Sends the pages that differ from what was sent before, or at first from zero.
    void sendChanges();

private:
    void sendChangesIn(uint64_t begin, uint64_t end);

    int fd_;
    uint32_t handle_;
    uint64_t size_;
    Locate locate_;  // Null once it has been tried.
    uint64_t fileOffset_ = 0;
    std::byte* mapped_ = nullptr;
    std::byte* sent_ = nullptr;
    BufferUse use_;
};

}  // namespace gpuscope::capture::drm
