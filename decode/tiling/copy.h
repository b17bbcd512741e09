// Copies a level between its tiled memory and linear order: slices, then samples, then rows, with no padding.
#pragma once

#include <cstddef>
#include <span>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

struct CopyLimits {
    unsigned threads = 0;       // 0: as many as help.
    unsigned vectorBytes = 64;  // The widest vector to use, if the processor has it. 0: none.
};

// `tiled` starts at the surface's base and reaches at least to level.end(); `linear` has level.linearBytes().
void detile(const Level& level, std::span<const std::byte> tiled, std::span<std::byte> linear, CopyLimits limits = {});
// Leaves the padding as it is.
void retile(const Level& level, std::span<const std::byte> linear, std::span<std::byte> tiled, CopyLimits limits = {});

}  // namespace gpuscope::decode
