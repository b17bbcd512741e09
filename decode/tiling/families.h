// What the families of tilings share, and what each gives to layoutOf.
#pragma once

#include <string_view>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

// The coordinate bits that vary within a tile.
constexpr Terms termsInside(const Extent& block) {
    return coordinateTerms(Axis::X, block.width - 1) | coordinateTerms(Axis::Y, block.height - 1) |
           coordinateTerms(Axis::Z, block.depth - 1);
}

// A level with its size, and nothing of its tiling yet.
Level sizedLevel(const Surface& surface, uint32_t index);

// Lays the blocks of `level.padded` in rows and slices, `blockBytes` apart.
void setStrides(Level& level, uint64_t blockBytes);

// The descriptor's pitch, checked against the width and the alignment; or, where it has none, the smallest.
uint32_t basePitch(const Surface& surface, uint32_t width, uint32_t required, uint32_t preferred);

void requireTileable(uint32_t bytesPerElement);

// Zero terms for the bytes of an element, then `order`.
Equation elementOrder(uint32_t bytesPerElement, std::string_view order);

Layout arrayModeLayout(const Chip& chip, const Surface& surface);    // R600 to GFX8.
Layout swizzleModeLayout(const Chip& chip, const Surface& surface);  // From GFX9 on.

}  // namespace gpuscope::decode
