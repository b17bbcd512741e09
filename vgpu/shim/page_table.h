// An amdgpu address space: which part of which buffer each GPU address names.
#pragma once

#include <map>

#include "vgpu/shim/buffers.h"

namespace gpuscope::vgpu {

class PageTable {
public:
    struct Mapping {
        uint64_t size;
        uint32_t handle;  // 0 for a partially resident range with nothing behind it.
        uint64_t fileOffset;
    };

    // False if the range overlaps another.
    bool map(uint64_t address, const Mapping& mapping);
    // False unless a mapping of that buffer starts there.
    bool unmap(uint64_t address, uint32_t handle);
    // Cuts a range out of whatever mappings it meets.
    void clear(uint64_t address, uint64_t size);
    void forget(uint32_t handle);

    // Empty when no buffer is there.
    FileRange translate(uint64_t address) const;
    // Those that have a buffer, by address.
    std::vector<MappedRange> ranges() const;

private:
    void splitAt(uint64_t address);

    std::map<uint64_t, Mapping> mappings_;
    std::unordered_map<uint32_t, size_t> countByHandle_;
};

}  // namespace gpuscope::vgpu
