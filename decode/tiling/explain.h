// Says in the hardware's terms where one texel lies, and why.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

struct AddressBit {
    unsigned bit = 0;
    std::string_view role;  // "byte", "micro tile", "sample", "pipe", "bank", "block" or "neighbour".
    std::string terms;      // "x3^y3".
    bool inverted = false;  // By the swizzle, the slice's rotation or the place in the tail.
    bool value = false;
};

struct TilePlace {
    uint32_t column = 0;
    uint32_t row = 0;
    uint32_t layer = 0;
};

struct Explanation {
    Texel texel;
    uint64_t offset = 0;       // From the surface's base.
    uint64_t blockOffset = 0;  // Of the macro tile or block, from the surface's base.
    TilePlace microTile;       // In the level's grid of such tiles.
    TilePlace macroTile;
    std::optional<uint32_t> splitPart;
    std::optional<uint32_t> pipe;  // For a base whose own pipe and bank bits are zero.
    std::optional<uint32_t> bank;
    std::vector<AddressBit> bits;  // Of the offset inside the block, from the lowest up. None when linear.
};

Explanation explain(const Layout& layout, const Texel& texel);

}  // namespace gpuscope::decode
