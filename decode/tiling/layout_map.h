// Pictures of a layout itself: each element coloured by where it lies.
#pragma once

#include <cstddef>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

// Offset runs through the hues once in each block.
enum class MapColour : uint8_t { Offset, Pipe, Bank };

struct MapRegion {
    uint32_t width = 0;  // In elements, from the level's corner.
    uint32_t height = 0;
    uint32_t slice = 0;
    uint32_t sample = 0;
    uint32_t scale = 1;  // Pixels along an element's side.
};

// RGBA8. The borders of blocks are black, and those of micro tiles darkened. Throws if the mode steers no pipe or bank
// and the colour is one of those.
std::vector<std::byte> layoutMap(const Level& level, MapColour colour, const MapRegion& region);

}  // namespace gpuscope::decode
