// Finds the tiling that turned a known picture into some raw bytes.
#pragma once

#include <cstddef>
#include <span>

#include "decode/tiling/parameters.h"

namespace gpuscope::decode {

// In linear order. Elements of four bytes are opaque RGBA8, with x in red, y in green and their high bits in blue, and
// all differ up to 4096x4096. Other sizes are noise.
std::vector<std::byte> testPicture(uint32_t width, uint32_t height, uint32_t bytesPerElement);

struct Sighting {
    uint32_t x = 0;
    uint32_t y = 0;
    uint64_t offset = 0;
};

// Where in `raw` a sample of the picture's elements is, for those that are found in just one place. `shape` gives the
// picture's size in elements.
std::vector<Sighting> locateElements(const Surface& shape, std::span<const std::byte> picture,
                                     std::span<const std::byte> raw);

struct Inference {
    size_t sightings = 0;
    // From the bytes alone, with no knowledge of any chip. Absent when the tiling is not of equal blocks in rows, as
    // where tiles are split, or when the picture is smaller than a block.
    std::optional<TiledSurface> solved;
    std::vector<TiledSurface> known;
};

// Every answer reproduces the whole picture from `raw`. The known ones are sought among the modes of `chips` and
// `tilings`. `shape.pitch`, if given, is tried beside the usual pitches.
Inference inferTiling(const Surface& shape, std::span<const std::byte> picture, std::span<const std::byte> raw,
                      std::span<const Chip> chips, std::span<const BlockTiling> tilings);

}  // namespace gpuscope::decode
