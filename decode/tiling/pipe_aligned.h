// The equations of the Z and R modes, and of the D mode for volumes, from GFX10 on.
#pragma once

#include <span>

#include "decode/tiling/swizzle_modes.h"

namespace gpuscope::decode {

// `level` has its block and its pipe bits; `micro` is the order of 256 bytes of one sample.
Equation pipeAlignedEquation(const Chip& chip, const SwizzleMode& mode, const Level& level,
                             std::span<const Terms> micro);

}  // namespace gpuscope::decode
