// What a descriptor or a target's registers say about a surface: with the chip, all that its layout depends on.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace gpuscope::decode {

// One-dimensional textures and arrays are Flat. A cube counts its faces in `depth`.
enum class SurfaceType : uint8_t { Flat, Cube, Volume };

// ARRAY_MODE, by its register value. R600 to Cayman use 0, 1, 2 and 4.
enum class ArrayMode : uint8_t {
    LinearGeneral,
    LinearAligned,
    Thin1d,
    Thick1d,
    Thin2d,
    PrtThin,
    PrtThin2d,
    Thick2d,
    XThick2d,
    PrtThick,
    PrtThick2d,
    PrtThin3d,
    Thin3d,
    Thick3d,
    XThick3d,
    PrtThick3d,
};

// The order of the elements of an 8x8 micro tile, by the value of MICRO_TILE_MODE_NEW.
enum class MicroMode : uint8_t { Display, Thin, Depth, Rotated, Thick };

// Tile parameters up to GFX8, as values and not as their encodings.
struct TileParameters {
    ArrayMode arrayMode = ArrayMode::LinearAligned;
    // Up to Cayman: Thin where TILE_TYPE or NON_DISP_TILING_ORDER is set, Depth for what the depth block wrote.
    MicroMode microMode = MicroMode::Display;
    uint32_t pipes = 0;        // Up to Cayman. 0: the chip's.
    uint32_t pipeConfig = 0;   // GFX6 to GFX8: PIPE_CONFIG, which has no other form than its encoding.
    uint32_t banks = 0;        // 0: the chip's (up to Cayman).
    uint32_t bankWidth = 1;    // From Evergreen on, in micro tiles.
    uint32_t bankHeight = 1;   // From Evergreen on, in micro tiles.
    uint32_t macroAspect = 1;  // From Evergreen on.
    uint32_t tileSplit = 0;    // In bytes. 0: the chip's.
};

// R600 and R700 keep Z24S8 as two planes inside each micro tile: 64 stencil bytes, then 64 three-byte depths.
enum class Plane : uint8_t { Whole, Depth24, Stencil8 };

// The metadata that is switched on. While any is, the surface's bytes alone need not be its pixels.
struct SurfaceMetadata {
    bool cmask = false;
    bool fmask = false;
    bool dcc = false;
    bool htile = false;
};

// "CMASK, DCC"; empty when there is none.
std::string namesOf(const SurfaceMetadata& metadata);

struct Surface {
    SurfaceType type = SurfaceType::Flat;
    uint32_t bytesPerElement = 4;  // An element is a pixel, or a block of a compressed format.
    uint32_t blockWidth = 1;       // Pixels in an element.
    uint32_t blockHeight = 1;
    uint32_t width = 1;  // Level 0, in pixels.
    uint32_t height = 1;
    uint32_t depth = 1;   // Slices of a volume, or layers. Of the whole resource, not of a view.
    uint32_t levels = 1;  // Of the whole resource: MAX_MIP + 1 from GFX9 on, LAST_LEVEL + 1 before.
    uint32_t samples = 1;

    // Level 0, in elements. 0: the smallest that the mode allows. From GFX9 on a mip chain has no free pitch, and this
    // is ignored there.
    uint32_t pitch = 0;
    uint32_t paddedHeight = 0;  // Level 0, in elements, where SLICE_TILE_MAX gives it. 0: the smallest allowed.

    // The pipe and bank swizzle that is ORed into the base address register, in units of 256 bytes. Offsets count from
    // the base with these bits cleared.
    uint32_t swizzle = 0;

    // R600 to Cayman; and GFX6 to GFX8 where there is no tile index, as in the depth registers from GFX7 on.
    TileParameters tile;
    // R600 to Cayman: MIP_ADDRESS - BASE_ADDRESS, in bytes. Absent: level 1 follows level 0.
    std::optional<uint64_t> mipOffset;
    Plane plane = Plane::Whole;

    // GFX6 to GFX8: TILING_INDEX, a row of the chip's GB_TILE_MODE table.
    std::optional<uint32_t> tileIndex;
    bool pow2Pad = false;

    // From GFX9 on: SW_MODE.
    uint32_t swizzleMode = 0;

    SurfaceMetadata metadata;
};

}  // namespace gpuscope::decode
