#include "decode/tiling/infer.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "decode/tiling/copy.h"
#include "decode/tiling/families.h"
#include "decode/tiling/swizzle_modes.h"

namespace gpuscope::decode {
namespace {

// Stands for the constant 1 among the x and y terms.
constexpr Terms kOne = term(Axis::Sample, 0);

// The offset's low bits that are XORs of coordinate bits in every sighting. kOne marks the inverted ones.
Equation affineBits(std::span<const Sighting> sightings) {
    struct Row {
        Terms terms = 0;
        uint64_t offset = 0;
    };
    std::array<Row, 64> pivots{};
    uint64_t contradicted = uint64_t{1} << 30;
    for (const Sighting& seen : sightings) {
        Row row{coordinateTerms(Axis::X, seen.x) | coordinateTerms(Axis::Y, seen.y) | kOne, seen.offset};
        while (row.terms && pivots[floorLog2(row.terms)].terms) {
            const Row& pivot = pivots[floorLog2(row.terms)];
            row = {row.terms ^ pivot.terms, row.offset ^ pivot.offset};
        }
        if (row.terms)
            pivots[floorLog2(row.terms)] = row;
        else
            contradicted |= row.offset;
    }
    // Each pivot now gives what its highest term does, from what the lower ones do.
    Equation equation(size_t(std::countr_zero(contradicted)));
    for (unsigned index = 0; index < pivots.size(); ++index) {
        const uint64_t flipped = pivots[index].offset ^ evaluate(equation, pivots[index].terms);
        for (size_t bit = 0; bit < equation.size(); ++bit) equation[bit] |= (flipped >> bit & 1) << index;
    }
    return equation;
}

// The blocks in a row, if blocks of this shape lie in rows in every sighting.
std::optional<uint64_t> blocksInRow(std::span<const Sighting> sightings, const BlockTiling& tiling, uint32_t width) {
    uint64_t pitch = alignUp(width, tiling.blockWidth) / tiling.blockWidth;
    const auto blockOf = [&](const Sighting& seen) {
        return (seen.offset >> tiling.equation.size()) - seen.x / tiling.blockWidth;
    };
    const Sighting& lowest = *std::ranges::max_element(sightings, {}, &Sighting::y);
    if (lowest.y >= tiling.blockHeight) pitch = blockOf(lowest) / (lowest.y / tiling.blockHeight);
    const auto fits = [&](const Sighting& seen) { return blockOf(seen) == seen.y / tiling.blockHeight * pitch; };
    return std::ranges::all_of(sightings, fits) && pitch <= UINT32_MAX / tiling.blockWidth ? std::optional(pitch)
                                                                                           : std::nullopt;
}

class Judge {
public:
    Judge(std::span<const std::byte> picture, std::span<const std::byte> raw, std::span<const Sighting> sightings)
        : picture_(picture), raw_(raw), sightings_(sightings) {}

    // Takes the candidate's swizzle from a sighting, and then holds it to the whole picture.
    bool accepts(TiledSurface& candidate) {
        try {
            Layout layout = candidate.layout();
            const uint64_t difference = layout.offsetOf({sightings_[0].x, sightings_[0].y}) ^ sightings_[0].offset;
            if (difference & ~(uint64_t{layout.swizzleMask} << 8)) return false;
            candidate.surface.swizzle = uint32_t(difference >> 8);
            if (difference) layout = candidate.layout();
            const auto agrees = [&](const Sighting& seen) { return layout.offsetOf({seen.x, seen.y}) == seen.offset; };
            if (!std::ranges::all_of(sightings_, agrees)) return false;
            detiled_.resize(picture_.size());
            detile(layout.levels[0], raw_, detiled_);
            return std::ranges::equal(detiled_, picture_);
        } catch (const std::runtime_error&) {
            return false;  // There is no such surface, or the raw bytes are too few for it.
        }
    }

private:
    std::span<const std::byte> picture_;
    std::span<const std::byte> raw_;
    std::span<const Sighting> sightings_;
    std::vector<std::byte> detiled_;
};

// The smallest block that explains the sightings.
std::optional<TiledSurface> solveBlocks(const Surface& shape, std::span<const Sighting> sightings, Judge& judge) {
    const Equation affine = affineBits(sightings);
    const unsigned elementBits = floorLog2(shape.bytesPerElement);
    for (unsigned area = 0; elementBits + area <= affine.size(); ++area) {
        for (unsigned widthBits = 0; widthBits <= area; ++widthBits) {
            BlockTiling tiling{"solved",
                               1U << widthBits,
                               1U << (area - widthBits),
                               {affine.begin(), affine.begin() + elementBits + area}};
            const std::optional<uint64_t> pitch = blocksInRow(sightings, tiling, shape.width);
            if (!pitch) continue;
            tiling.constant = uint32_t(evaluate(tiling.equation, kOne));
            for (Terms& terms : tiling.equation) terms &= ~kOne;
            TiledSurface candidate{{}, tiling, shape};
            candidate.surface.pitch = uint32_t(*pitch * tiling.blockWidth);
            if (judge.accepts(candidate)) return candidate;
        }
    }
    return std::nullopt;
}

// Every set of figures that Evergreen's 2D mode can have, the chip's own defaults first.
std::vector<TileParameters> macroTileVariants(const Chip& chip, TileParameters tile) {
    std::vector<TileParameters> variants;
    const bool r600 = chip.generation <= Generation::R700;
    for (const uint32_t banks : {0, 16, 8, 4, 2}) {
        for (const uint32_t split : {0, 4096, 2048, 1024, 512, 256, 128, 64}) {
            for (uint32_t shape = 0; shape < (r600 ? split == 0 : 64); ++shape) {
                tile.banks = banks;
                tile.tileSplit = split;
                tile.bankWidth = 1U << shape / 16;
                tile.bankHeight = 1U << shape / 4 % 4;
                tile.macroAspect = 1U << shape % 4;
                if (!banks || tile.macroAspect <= banks) variants.push_back(tile);
            }
        }
    }
    return variants;
}

// For each mode of the chip, its variants.
std::vector<std::vector<Surface>> modesOf(const Chip& chip, const Surface& shape) {
    std::vector<std::vector<Surface>> modes;
    if (chip.generation >= Generation::Gfx9) {
        for (const uint32_t mode : swizzleModesOf(chip.generation))
            modes.emplace_back().emplace_back(shape).swizzleMode = mode;
    } else if (chip.generation >= Generation::Gfx6) {
        for (uint32_t index = 0; index < chip.addressing.tileModes.size(); ++index)
            if (chip.addressing.tileModes[index]) modes.emplace_back().emplace_back(shape).tileIndex = index;
    } else {
        modes.push_back({shape});
        for (const MicroMode order : {MicroMode::Display, MicroMode::Thin}) {
            modes.emplace_back().emplace_back(shape).tile = {ArrayMode::Thin1d, order};
            std::vector<Surface>& variants = modes.emplace_back();
            for (const TileParameters& tile : macroTileVariants(chip, {ArrayMode::Thin2d, order}))
                variants.emplace_back(shape).tile = tile;
        }
    }
    return modes;
}

}  // namespace

Inference inferTiling(const Surface& shape, std::span<const std::byte> picture, std::span<const std::byte> raw,
                      std::span<const Chip> chips, std::span<const BlockTiling> tilings) {
    requireTileable(shape.bytesPerElement);
    const uint64_t expected = layoutOf(BlockTiling{}, shape).levels[0].linearBytes();
    if (picture.size() != expected || raw.size() < expected)
        throw std::runtime_error(fmt::format("{}x{} elements of {} bytes take {} bytes, but the {} has {}", shape.width,
                                             shape.height, shape.bytesPerElement, expected,
                                             picture.size() != expected ? "picture" : "raw file",
                                             picture.size() != expected ? picture.size() : raw.size()));
    const std::vector<Sighting> sightings = locateElements(shape, picture, raw);
    Inference inference{sightings.size()};
    if (sightings.empty()) return inference;
    Judge judge(picture, raw, sightings);
    inference.solved = solveBlocks(shape, sightings, judge);

    // Pitch and padded height. With a solution, no others can fit.
    std::set<std::pair<uint32_t, uint32_t>> paddings{{shape.pitch, shape.paddedHeight}};
    if (inference.solved)
        paddings.emplace(inference.solved->surface.pitch, 0);
    else
        paddings.emplace(std::bit_ceil(shape.width), std::bit_ceil(shape.height));
    const auto addIfAccepted = [&](TiledSurface candidate) {
        for (const auto& [pitch, paddedHeight] : paddings) {
            candidate.surface.swizzle = 0;
            candidate.surface.pitch = pitch;
            candidate.surface.paddedHeight = paddedHeight;
            if (!judge.accepts(candidate)) continue;
            inference.known.push_back(candidate);
            return true;
        }
        return false;
    };
    // Every chip has a linear mode, and naming them all would say nothing.
    if (addIfAccepted({{}, BlockTiling{"LINEAR"}, shape})) return inference;
    for (const Chip& chip : chips)
        for (const std::vector<Surface>& variants : modesOf(chip, shape))
            (void)std::ranges::any_of(variants,
                                      [&](const Surface& surface) { return addIfAccepted({chip, {}, surface}); });
    for (const BlockTiling& tiling : tilings) addIfAccepted({{}, tiling, shape});
    return inference;
}

}  // namespace gpuscope::decode
