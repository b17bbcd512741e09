// Mip chains from GFX9 on. A slice holds all its levels, and the smallest levels share one block, the tail.
#include <algorithm>
#include <stdexcept>

#include "decode/tiling/families.h"
#include "decode/tiling/swizzle_modes.h"

namespace gpuscope::decode {
namespace {

constexpr uint32_t halved(uint32_t value, uint32_t times = 1) { return (value + (1U << times) - 1) >> times; }

Extent alignedTo(const Extent& size, const Extent& block) {
    return {alignUp(size.width, block.width), alignUp(size.height, block.height), alignUp(size.depth, block.depth)};
}

// The largest level that the tail holds: half a block, cut across the axis that doubled last.
Extent tailExtent(Extent block, unsigned blockBits) {
    const unsigned axis = block.depth > 1 ? blockBits % 3 : 1;
    (axis == 0 ? block.height : axis == 1 ? block.width : block.depth) /= 2;
    return block;
}

// The place in the tail of the level that has `rank` places below it. They halve down to 2 KB, then are 256 bytes
// apart.
constexpr uint32_t tailOffset(unsigned rank) { return rank > 6 ? 16U << rank : rank << 8; }

// GFX9 packs the levels into one rectangle of blocks: level 1 beside or below level 0, and the rest next to level 1.
void placeGfx9Levels(Layout& layout, unsigned blockBits) {
    if (blockBits == kMicroBlockBits && layout.levels.size() > 1)
        throw std::runtime_error("GFX9 has no mip chains in blocks of 256 bytes");
    const Level first = layout.levels[0];
    const bool thick = first.block.depth > 1;
    const Extent tail = tailExtent(first.block, blockBits);
    const auto fitsTail = [&](const Extent& size) {
        return layout.levels.size() > 1 && size.width <= tail.width && size.height <= tail.height &&
               (!thick || size.depth <= tail.depth);
    };
    const auto inBlocks = [&](const Extent& size) {
        return Extent{size.width / first.block.width, size.height / first.block.height, size.depth / first.block.depth};
    };
    const Extent whole = inBlocks(first.padded);
    const uint32_t depth = thick ? whole.depth : 0;
    const Axis major = whole.width >= std::max(whole.height, depth)          ? Axis::X
                       : whole.height > whole.width && whole.height >= depth ? Axis::Y
                                                                             : Axis::Z;
    std::vector<Extent> corners;
    Extent corner{0, 0, 0};
    Extent size = first.size;
    uint32_t lastApart = 0;  // The last level that has a corner of its own.
    bool inTail = false;
    for (uint32_t index = 0; index < layout.levels.size(); ++index) {
        Level& level = layout.levels[index];
        if (index && !inTail) {
            const Extent previous = layout.levels[index - 1].padded;
            const Axis across = major == Axis::Y ? Axis::X : Axis::Y;
            const Axis step = index == 1 || index == 3 ? across : major;
            if (step == Axis::X) corner.width += inBlocks(previous).width;
            if (step == Axis::Y) corner.height += inBlocks(previous).height;
            if (step == Axis::Z) corner.depth += inBlocks(previous).depth;
            size = {previous.width / 2, previous.height / 2, thick ? previous.depth / 2 : level.size.depth};
            lastApart = index;
        }
        level.inTail = inTail = inTail || fitsTail(size);
        if (index) level.padded = alignedTo(size, level.block);
        const unsigned rank = blockBits - 5 - (index - lastApart);
        if (inTail && rank > blockBits) throw std::runtime_error("the mip tail has no room for so many levels");
        if (inTail) level.sliceXor[0] ^= tailOffset(rank);
        corners.push_back(corner);
    }

    Level chain = first;
    if (lastApart) {
        const auto widened = [&](uint32_t blocks) {
            return blocks + std::max(halved(blocks), lastApart > 2 ? 2U : 1U);
        };
        if (major == Axis::Y)
            chain.padded.width = widened(whole.width) * first.block.width;
        else
            chain.padded.height = widened(whole.height) * first.block.height;
    }
    setStrides(chain, uint64_t{1} << blockBits);
    for (size_t index = 0; index < layout.levels.size(); ++index) {
        Level& level = layout.levels[index];
        level.columnStride = chain.columnStride;
        level.rowStride = chain.rowStride;
        level.sliceStride = chain.sliceStride;
        level.offset = corners[index].width * chain.columnStride + corners[index].height * chain.rowStride +
                       corners[index].depth * chain.sliceStride;
    }
}

// Linear levels of GFX9 follow each other, all with the first one's pitch.
void placeGfx9LinearLevels(Layout& layout) {
    const Extent first = layout.levels[0].padded;
    uint64_t bytes = 0;
    for (uint32_t index = 0; index < layout.levels.size(); ++index) {
        Level& level = layout.levels[index];
        level.padded = {first.width, halved(first.height, index), level.size.depth};
        setStrides(level, level.bytesPerElement);
        level.offset = bytes;
        bytes += level.sliceStride;
    }
    for (Level& level : layout.levels) level.sliceStride = bytes;
}

// From GFX10 on, a level in the tail is moved by coordinates: those of its offset, were micro blocks in Morton order.
void moveIntoTail(Level& level, uint32_t offset) {
    level.inTail = true;
    level.padded = alignedTo(level.size, level.block);
    for (unsigned bit = 0; offset >> (kMicroBlockBits + 2 * bit); ++bit) {
        level.tailY += (offset >> (kMicroBlockBits + 2 * bit) & 1) * level.microTile.height << bit;
        level.tailX += (offset >> (kMicroBlockBits + 2 * bit + 1) & 1) * level.microTile.width << bit;
    }
}

// From GFX10 on, the tail comes first and the largest level last.
void placeGfx10Levels(Layout& layout, const Chip& chip, const SwizzleMode& mode, uint32_t pitchStep) {
    const Level first = layout.levels[0];
    const auto count = uint32_t(layout.levels.size());
    const bool hasTail = mode.blockBits > kMicroBlockBits && count > 1;
    Extent tail = tailExtent(first.block, mode.blockBits);
    const unsigned areaBits = mode.blockBits - (first.block.depth > 1 ? (mode.blockBits - kMicroBlockBits) / 3 : 0);
    const uint32_t tailPlaces = areaBits < 12 ? 5 : areaBits - 4;
    // Stencil and 16-bit depth enter the tail with 32-bit depth, as they share its HTILE. Navi 10 lacks this fix.
    if (mode.order == SwizzleMode::Order::Z && first.bytesPerElement < 4 && chip.name != "navi10") {
        tail.width /= 2;
        if (first.bytesPerElement == 1 || chip.generation == Generation::Gfx11) tail.height /= 2;
    }

    uint32_t firstInTail = count;
    for (uint32_t index = 0; index < count; ++index) {
        Level& level = layout.levels[index];
        const Extent size{halved(first.size.width, index), halved(first.size.height, index), level.size.depth};
        if (hasTail && size.width <= tail.width && size.height <= tail.height && count - index <= tailPlaces)
            firstInTail = std::min(firstInTail, index);
        if (index >= firstInTail)
            moveIntoTail(level, tailOffset(tailPlaces - 1 - (index - firstInTail)));
        else if (index)
            level.padded = alignedTo(size, {pitchStep, level.block.height, level.block.depth});
        setStrides(level, mode.blockBits ? uint64_t{1} << mode.blockBits : level.bytesPerElement);
    }
    uint64_t bytes = firstInTail < count ? uint64_t{1} << mode.blockBits : 0;
    for (uint32_t index = firstInTail; index-- > 0;) {
        layout.levels[index].offset = bytes;
        bytes += layout.levels[index].sliceStride;
    }
    for (Level& level : layout.levels) level.sliceStride = bytes;
}

}  // namespace

Layout swizzleModeLayout(const Chip& chip, const Surface& surface) {
    const SwizzleMode mode = swizzleModeOf(chip.generation, surface.swizzleMode);
    Layout layout;
    Level first = sizedLevel(surface, 0);
    first.mode = swizzleModeName(mode);
    if (mode.blockBits)
        layout.swizzleMask = applySwizzleMode(first, chip, surface, mode);
    else if (surface.samples > 1)
        throw std::runtime_error("LINEAR cannot be multisampled");

    // Linear rows start on 256 bytes. A 12-byte element is three of 4 bytes to the hardware.
    const uint32_t pitchStep = mode.blockBits ? first.block.width : 256 >> std::countr_zero(first.bytesPerElement);
    first.padded = alignedTo(first.size, {pitchStep, first.block.height, first.block.depth});
    if (surface.levels == 1) first.padded.width = basePitch(surface, first.size.width, first.block.width, pitchStep);
    for (uint32_t index = 0; index < surface.levels; ++index)
        layout.levels.emplace_back(first).size = sizedLevel(surface, index).size;

    if (chip.generation > Generation::Gfx9)
        placeGfx10Levels(layout, chip, mode, pitchStep);
    else if (mode.blockBits)
        placeGfx9Levels(layout, mode.blockBits);
    else
        placeGfx9LinearLevels(layout);
    layout.size = layout.levels[0].sliceBytes() * first.padded.depth;
    return layout;
}

}  // namespace gpuscope::decode
