// What image descriptors and render targets share in turning their fields into a Surface.
#pragma once

#include "decode/descriptors/descriptor.h"

namespace gpuscope::decode {

// GFX6's NUM_FORMAT, which Descriptor::numberFormat uses on every generation.
constexpr uint32_t kUnorm = 0, kUscaled = 2, kUint = 4, kFloat = 7, kSrgb = 9;

// The name of the value of the descriptor's first field of this name, or its number.
std::string valueName(const Descriptor& descriptor, std::string_view field);

// From ARRAY_MODE, NUM_BANKS and their like, where the descriptor has them.
TileParameters tileParameters(const Descriptor& descriptor);

// Up to GFX8 targets and DMA packets know only the padded size of one level, in tiles of 8x8 pixels.
void setPaddedSize(Surface& surface, uint32_t pitchTileMax, uint32_t sliceTileMax);

// Adds the element's size to `surface`, whose pitch is in pixels, and sets the descriptor's surface and summary.
void completeSurface(Descriptor& descriptor, Generation generation, Surface surface, std::string_view shape);

}  // namespace gpuscope::decode
