// The array modes of R600 to GFX8: 8x8 micro tiles, which the 2D modes deal out to pipes and banks.
#pragma once

#include <string_view>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

constexpr uint32_t kMicroTileSide = 8;

// As the register manuals spell it: "2D_TILED_THIN1".
std::string_view arrayModeName(ArrayMode mode);
std::string_view microModeName(MicroMode mode);
uint32_t thicknessOf(ArrayMode mode);
constexpr bool isMacroTiled(ArrayMode mode) { return mode >= ArrayMode::Thin2d; }
constexpr bool isLinear(ArrayMode mode) { return mode <= ArrayMode::LinearAligned; }

// The pipe interleave: bytes that go to one pipe before the next.
uint32_t groupBytes(const Chip& chip);

// GFX6 to GFX8: what the surface's tile index stands for.
TileParameters lookUpTileIndex(const Chip& chip, const Surface& surface);

// The surface's parameters with nothing left to the chip: its tile index looked up, and its defaults filled in.
TileParameters resolveTileParameters(const Chip& chip, const Surface& surface);

// Sets the level's mode, tiles and equations, and returns the stride of its blocks.
uint64_t applyArrayMode(Level& level, const Chip& chip, const TileParameters& tile, uint32_t swizzle);

}  // namespace gpuscope::decode
