// A virtual chip's memory is one sparse file; these say which part of it an address names.
#pragma once

#include <cstdint>

namespace gpuscope::vgpu {

// From Gfx9 on, addresses are sign-extended from 48 bits.
constexpr uint64_t kAddressMask = (uint64_t{1} << 48) - 1;

// The part of a buffer from some offset to its end.
struct FileRange {
    uint64_t offset = 0;
    uint64_t size = 0;

    bool operator==(const FileRange&) const = default;
};

struct MappedRange {
    uint64_t address = 0;
    FileRange file;
};

}  // namespace gpuscope::vgpu
