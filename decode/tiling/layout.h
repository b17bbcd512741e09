// Where each element of a surface lies, and which element lies at an offset. One form serves every tiling:
//
//     offset = level.offset + spread(block's row, column, slice and split, each times its stride)
//                           + (equation(x, y, z, sample) ^ sliceXor[z])
//
// The equation takes whole coordinates, since pipe and bank bits depend on bits above the block.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/gpu_memory.h"
#include "decode/tiling/equation.h"
#include "decode/tiling/surface.h"

namespace gpuscope::decode {

struct Extent {
    uint32_t width = 1;
    uint32_t height = 1;
    uint32_t depth = 1;

    bool operator==(const Extent&) const = default;
};

struct BitRange {
    unsigned first = 0;
    unsigned count = 0;

    constexpr uint32_t of(uint64_t value) const { return uint32_t(value >> first) & ((1U << count) - 1); }
    constexpr bool holds(unsigned bit) const { return bit - first < count; }
};

// In elements of its level.
struct Texel {
    uint32_t x = 0;
    uint32_t y = 0;
    uint32_t slice = 0;
    uint32_t level = 0;
    uint32_t sample = 0;

    bool operator==(const Texel&) const = default;
};

// What one coordinate adds to an offset. The four axes combine with `+`.
struct AxisShare {
    uint64_t blocks = 0;  // Bytes to the block, before Level::spread.
    uint64_t bits = 0;    // Inside the block.

    AxisShare operator+(const AxisShare& other) const { return {blocks + other.blocks, bits ^ other.bits}; }
};

struct Level {
    std::string mode;  // "2D_TILED_THIN1", "64KB_R_X".
    Extent size;       // In elements.
    Extent padded;     // Its width is the pitch.
    uint32_t samples = 1;
    uint32_t bytesPerElement = 1;
    uint64_t offset = 0;

    Extent microTile;
    Extent block;  // The macro tile or swizzle block; one element when linear. Powers of two.
    uint64_t columnStride = 0;
    uint64_t rowStride = 0;
    uint64_t splitStride = 0;
    uint64_t sliceStride = 0;  // From one layer of blocks to the next.
    // Where a block has less than the pipe interleave in each pipe and bank, neighbours share the interleave. The
    // strides then count one channel's bytes, and these bits are opened in their sum.
    BitRange gap;

    Equation equation;
    Equation split;                     // Which part of a split micro tile; each bit is a single term.
    std::vector<uint32_t> sliceXor{0};  // Swizzle and rotation, repeated over the layers of blocks.
    BitRange pipe;                      // Empty where the mode does not steer them.
    BitRange bank;

    bool inTail = false;  // Shares one block with the other small levels.
    uint32_t tailX = 0;
    uint32_t tailY = 0;
    Plane plane = Plane::Whole;

    AxisShare share(Axis axis, uint32_t coordinate) const;
    uint64_t spread(uint64_t blocks) const {
        return (blocks >> gap.first << (gap.first + gap.count)) | (blocks & ((uint64_t{1} << gap.first) - 1));
    }
    // Of the whole element, whatever `plane` is.
    uint64_t offsetAt(AxisShare sum) const { return offset + spread(sum.blocks) + sum.bits; }
    // Of the part that `plane` selects.
    uint64_t planeOffsetAt(AxisShare sum) const;
    uint32_t planeBytes() const;

    // Bytes of one slice; from GFX9 on, of one slice of the whole mip chain.
    uint64_t sliceBytes() const { return (sliceStride << gap.count) / block.depth; }
    // No element lies at or after this offset.
    uint64_t end() const;
    // Of the level in linear order: slices, then samples, then rows, with no padding.
    uint64_t linearBytes() const;
};

// A level's shares as tables, for work on many of its elements.
struct ShareTables {
    explicit ShareTables(const Level& level);

    std::vector<AxisShare> x;
    std::vector<AxisShare> y;
    std::vector<AxisShare> z;
    std::vector<AxisShare> sample;
};

struct TexelByte {
    Texel texel;
    uint32_t byte = 0;
};

struct Layout {
    std::vector<Level> levels;
    uint64_t size = 0;
    uint32_t swizzleMask = 0;  // The bits of Surface::swizzle that count.

    // Throws for a texel that the surface does not have.
    uint64_t offsetOf(const Texel& texel) const;
    // Nothing for padding.
    std::optional<TexelByte> texelAt(uint64_t offset) const;
};

// Throws for a surface that the chip cannot have, naming the cause.
Layout layoutOf(const Chip& chip, const Surface& surface);

// Moves the swizzle bits of a base address register into `surface`, and returns the base that offsets count from.
GpuAddress splitBaseSwizzle(const Chip& chip, Surface& surface, GpuAddress address);

// A tiling of no particular chip: equal blocks in rows, and one equation for every block.
struct BlockTiling {
    std::string name;
    uint32_t blockWidth = 1;
    uint32_t blockHeight = 1;
    Equation equation;  // Its length gives the block's bytes. Empty: linear.
    uint32_t constant = 0;
};

// Of a surface with one level and one sample. Throws when two elements of a block would share an address.
Layout layoutOf(const BlockTiling& tiling, const Surface& surface);

}  // namespace gpuscope::decode
