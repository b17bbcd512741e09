#include "vgpu/shim/buffers.h"

#include <fcntl.h>

namespace gpuscope::vgpu {

uint32_t Buffers::create(Buffer buffer) {
    buffer.size = (buffer.size + kPageBytes - 1) / kPageBytes * kPageBytes;
    if (buffer.size + kPageBytes > kDeviceFileBytes - end_) return 0;
    buffer.fileOffset = end_;
    // The page between two buffers stays a hole, so that a search for the end of one's data stops there.
    end_ += buffer.size + kPageBytes;

    auto handle = uint32_t(buffers_.size() + 1);
    if (!freeHandles_.empty()) {
        handle = freeHandles_.back();
        freeHandles_.pop_back();
    }
    buffers_.emplace(handle, std::move(buffer));
    return handle;
}

bool Buffers::destroy(int fd, uint32_t handle) {
    const Buffer* buffer = find(handle);
    if (!buffer) return false;
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, off_t(buffer->fileOffset), off_t(buffer->size));
    buffers_.erase(handle);
    freeHandles_.push_back(handle);
    return true;
}

Buffer* Buffers::find(uint32_t handle) {
    auto found = buffers_.find(handle);
    return found == buffers_.end() ? nullptr : &found->second;
}

uint64_t Buffers::bytesIn(uint64_t domain) const {
    uint64_t bytes = 0;
    for (const auto& [handle, buffer] : buffers_) bytes += buffer.domains & domain ? buffer.size : 0;
    return bytes;
}

}  // namespace gpuscope::vgpu
