// Mip chains from R600 to GFX8. A level holds all its slices, levels after the first are padded to powers of two, and
// a level that is smaller than a macro tile falls back to micro tiles.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/tiling/array_modes.h"
#include "decode/tiling/families.h"

namespace gpuscope::decode {
namespace {

Extent powersOfTwo(const Extent& size) {
    return {std::bit_ceil(size.width), std::bit_ceil(size.height), std::bit_ceil(size.depth)};
}

// What the two families' rules work on.
struct Chain {
    const Chip& chip;
    const Surface& surface;
    TileParameters tile;
    Layout layout;

    struct Tiled {
        Level level;
        uint64_t blockBytes;
    };

    Tiled tiled(uint32_t index, const TileParameters& with) const {
        Level level = sizedLevel(surface, index);
        level.plane = surface.plane;
        const uint64_t blockBytes = applyArrayMode(level, chip, with, surface.swizzle);
        return {std::move(level), blockBytes};
    }

    // Pads `least` to whole tiles; the descriptor has the last word on level 0.
    void pad(Level& level, Extent least, uint32_t pitchStep) const {
        const bool first = layout.levels.empty();
        if (first) least.height = std::max(least.height, surface.paddedHeight);
        level.padded = {first && surface.pitch ? basePitch(surface, level.size.width, level.block.width, pitchStep)
                                               : alignUp(least.width, pitchStep),
                        alignUp(least.height, level.block.height), alignUp(least.depth, level.block.depth)};
    }

    void append(Tiled next, uint64_t offset) {
        Level& level = next.level;
        setStrides(level, next.blockBytes);
        level.offset = offset;
        layout.size = std::max(offset + level.sliceBytes() * level.padded.depth, level.end());
        if (layout.levels.empty() && level.bank.count)
            layout.swizzleMask = ((1U << (level.pipe.count + level.bank.count)) - 1) << (level.pipe.first - 8);
        layout.levels.push_back(std::move(level));
    }
};

// Up to Cayman, the least pitch is that of a row of tiles that fills the pipe interleave.
uint32_t radeonPitchStep(const Chain& chain, const Level& level, ArrayMode mode) {
    const uint32_t group = groupBytes(chain.chip);
    const uint32_t tileColumnBytes = kMicroTileSide * level.bytesPerElement * level.samples;
    if (mode == ArrayMode::LinearGeneral) return std::max(1U, group / level.bytesPerElement);
    if (mode == ArrayMode::LinearAligned) return std::max(64U, group / level.bytesPerElement);
    if (mode == ArrayMode::Thin1d) return std::max(kMicroTileSide, group / tileColumnBytes);
    if (chain.chip.generation >= Generation::Evergreen) return level.block.width;
    return std::max(level.block.width, group * chain.tile.banks / tileColumnBytes);
}

// The rules of libdrm's radeon_surface.c, which the hardware's sampler shares.
void addRadeonLevels(Chain& chain) {
    const Surface& surface = chain.surface;
    const bool onlySixFaces = surface.type == SurfaceType::Cube && chain.chip.generation == Generation::R600;
    TileParameters tile = chain.tile;
    uint64_t alignment = groupBytes(chain.chip);
    for (uint32_t index = 0; index < surface.levels; ++index) {
        Chain::Tiled next = chain.tiled(index, tile);
        uint32_t step = radeonPitchStep(chain, next.level, tile.arrayMode);
        Extent least = index ? powersOfTwo(next.level.size) : next.level.size;
        if (surface.type != SurfaceType::Volume)
            least.depth = onlySixFaces ? next.level.size.depth : std::bit_ceil(least.depth);
        if (isMacroTiled(tile.arrayMode) && index == 0) {
            alignment = (next.blockBytes << next.level.gap.count) * (step / next.level.block.width);
            if (chain.chip.generation <= Generation::R700) alignment <<= next.level.split.size();
        } else if (isMacroTiled(tile.arrayMode) && (least.width < step || least.height < next.level.block.height)) {
            tile.arrayMode = ArrayMode::Thin1d;
            next = chain.tiled(index, tile);
            step = radeonPitchStep(chain, next.level, tile.arrayMode);
        }
        chain.pad(next.level, least, step);
        const uint64_t after = chain.layout.size;
        chain.append(std::move(next), index == 1 ? surface.mipOffset.value_or(alignUp(after, alignment)) : after);
    }
}

// On GFX6, a level of fewer slices than the tile is thick takes a thinner mode.
ArrayMode thinnedFor(const Chip& chip, ArrayMode mode, uint32_t slices) {
    using enum ArrayMode;
    if (chip.generation != Generation::Gfx6 || slices >= thicknessOf(mode)) return mode;
    if (mode == Thick1d) return Thin1d;
    if (mode == Thick2d || mode == XThick2d) return slices < 4 ? Thin2d : Thick2d;
    if (mode == Thick3d || mode == XThick3d) return slices < 4 ? Thin3d : Thick3d;
    return mode;
}

TileParameters gcnLevelParameters(const Chain& chain, uint32_t index, const Extent& least) {
    TileParameters tile = chain.tile;
    if (index == 0) return tile;
    tile.arrayMode = thinnedFor(chain.chip, tile.arrayMode, least.depth);
    if (!isMacroTiled(tile.arrayMode)) return tile;
    const Extent& macroTile = chain.layout.levels[0].block;
    const bool thin = thicknessOf(tile.arrayMode) == 1;
    const uint32_t tileBytes = std::min(64 * chain.surface.bytesPerElement, tile.tileSplit);
    const uint32_t run = tileBytes * tile.bankWidth * std::min(tile.pipes * tile.macroAspect, tile.bankHeight);
    if (least.width < macroTile.width || least.height < macroTile.height || (thin && run < groupBytes(chain.chip)))
        tile.arrayMode = thin ? ArrayMode::Thin1d : thinnedFor(chain.chip, ArrayMode::Thick1d, least.depth);
    return tile;
}

// The rules of AMD's address library. Later levels take their width from the pitch of the first.
void addGcnLevels(Chain& chain) {
    const Surface& surface = chain.surface;
    const uint32_t group = groupBytes(chain.chip);
    for (uint32_t index = 0; index < surface.levels; ++index) {
        Extent least = sizedLevel(surface, index).size;
        if (index) {
            const uint32_t pixels = std::max(chain.layout.levels[0].padded.width * surface.blockWidth >> index, 1U);
            least.width = alignUp(pixels, surface.blockWidth) / surface.blockWidth;
        }
        if (index || surface.pow2Pad) least = powersOfTwo(least);
        const TileParameters tile = gcnLevelParameters(chain, index, least);
        Chain::Tiled next = chain.tiled(index, tile);
        Level& level = next.level;

        const bool aligned = tile.arrayMode == ArrayMode::LinearAligned;
        const uint32_t step = aligned ? std::max(8U, 64 / level.bytesPerElement) : level.block.width;
        chain.pad(level, least, step);
        // A slice must end on the pipe interleave, and the pitch grows until it does.
        if (tile.arrayMode != ArrayMode::LinearGeneral && !isMacroTiled(tile.arrayMode) && (index || !surface.pitch)) {
            const uint32_t elementBytes = level.bytesPerElement * level.samples * level.block.depth;
            const uint32_t unit = aligned ? std::max(64U, group / std::bit_floor(elementBytes)) * elementBytes : group;
            while (uint64_t{level.padded.width} * level.padded.height * elementBytes % unit) level.padded.width += step;
        }
        const uint64_t alignment = isMacroTiled(tile.arrayMode) ? next.blockBytes << level.gap.count : group;
        chain.append(std::move(next), alignUp(chain.layout.size, alignment));
    }
}

}  // namespace

Layout arrayModeLayout(const Chip& chip, const Surface& surface) {
    Chain chain{chip, surface, resolveTileParameters(chip, surface)};
    if (surface.plane != Plane::Whole &&
        (surface.bytesPerElement != 4 || surface.samples > 1 || isLinear(chain.tile.arrayMode)))
        throw std::runtime_error("depth and stencil planes are known for tiled 4-byte surfaces of one sample");
    if (surface.mipOffset.value_or(0) >> 48)
        throw std::runtime_error(fmt::format("the mip offset, {}, is beyond any address", *surface.mipOffset));
    if (chip.generation >= Generation::Gfx6)
        addGcnLevels(chain);
    else
        addRadeonLevels(chain);
    return std::move(chain.layout);
}

}  // namespace gpuscope::decode
