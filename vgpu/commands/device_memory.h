// A virtual chip's memory is one sparse file; these say which part of it an address names.
#pragma once

#include <cstdint>

#include "decode/gpu_memory.h"

namespace gpuscope::vgpu {

using decode::kAddressMask;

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
