// Buffer objects. Each is a range of the device's sparse file, so that the program's mmap needs no hook.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "vgpu/commands/device_memory.h"

namespace gpuscope::vgpu {

constexpr uint64_t kPageBytes = 4096;
// Offsets are never reused, so the file is far larger than any board's memory.
constexpr uint64_t kDeviceFileBytes = uint64_t{1} << 46;

struct Buffer {
    uint64_t fileOffset = 0;
    uint64_t size = 0;
    uint64_t alignment = 0;
    uint64_t domains = 0;
    uint64_t flags = 0;
    std::vector<std::byte> metadata;  // Whatever the driver attached, to be handed back as it came.
};

class Buffers {
public:
    // Returns the new handle, or 0 when the file is used up.
    uint32_t create(Buffer buffer);
    // Gives the buffer's pages back to the system.
    bool destroy(int fd, uint32_t handle);
    Buffer* find(uint32_t handle);

    uint64_t bytesIn(uint64_t domain) const;

private:
    std::unordered_map<uint32_t, Buffer> buffers_;
    std::vector<uint32_t> freeHandles_;
    uint64_t end_ = uint64_t{1} << 32;  // Where the kernel's offsets start: DRM_FILE_PAGE_OFFSET_START.
};

}  // namespace gpuscope::vgpu
