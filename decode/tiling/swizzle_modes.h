// The swizzle modes of GFX9 to GFX11: blocks of 256 bytes to 256 KB, each with one equation.
#pragma once

#include <string>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

constexpr unsigned kMicroBlockBits = 8;

struct SwizzleMode {
    // Depth, standard, display, and rotated (GFX9) or render target.
    enum class Order : uint8_t { Z, S, D, R };
    // Whether higher coordinate bits are folded into pipe and bank: no, from inside the block (_T), or from all (_X).
    enum class Fold : uint8_t { None, InBlock, Whole };

    unsigned blockBits = 0;  // 0: linear.
    Order order = Order::Z;
    Fold fold = Fold::None;
};

// NUM_PIPES and NUM_PKRS of GB_ADDR_CONFIG. There are packers from GFX10.3 on.
inline unsigned pipeBits(const Chip& chip) { return BitRange{0, 3}.of(chip.addressing.gbAddrConfig); }
inline unsigned packerBits(const Chip& chip) { return BitRange{8, 3}.of(chip.addressing.gbAddrConfig); }

// The values of SW_MODE that the generation has.
std::vector<uint32_t> swizzleModesOf(Generation generation);
// Throws for a value of SW_MODE that the generation does not have.
SwizzleMode swizzleModeOf(Generation generation, uint32_t value);
std::string swizzleModeName(const SwizzleMode& mode);

// Sets the level's mode, tiles, equation and swizzle, and returns the bits of the swizzle that count.
uint32_t applySwizzleMode(Level& level, const Chip& chip, const Surface& surface, const SwizzleMode& mode);

}  // namespace gpuscope::decode
