#include "decode/tiling/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/tiling/families.h"

namespace gpuscope::decode {
namespace {

constexpr uint32_t kMaxDimension = 1U << kAxisBits;
constexpr uint32_t kMaxPitch = 1U << 20;
constexpr uint32_t kMaxLevels = 16;
// A Z24S8 micro tile of R600.
constexpr uint64_t kPlanarTileBytes = 256;
constexpr uint64_t kStencilPlaneBytes = 64;

void requireRange(std::string_view what, uint32_t value, uint32_t low, uint32_t high) {
    if (value < low || value > high)
        throw std::runtime_error(fmt::format("{} is {}; it must be from {} to {}", what, value, low, high));
}

void validate(const Surface& surface) {
    requireRange("the width", surface.width, 1, kMaxDimension);
    requireRange("the height", surface.height, 1, kMaxDimension);
    requireRange("the depth", surface.depth, 1,
                 surface.type == SurfaceType::Cube ? kMaxDimension / 6 * 6 : kMaxDimension);
    requireRange("the number of levels", surface.levels, 1, kMaxLevels);
    requireRange("the element's size in bytes", surface.bytesPerElement, 1, 16);
    requireRange("the texel block's width", surface.blockWidth, 1, 12);
    requireRange("the texel block's height", surface.blockHeight, 1, 12);
    requireRange("the pitch", surface.pitch, 0, kMaxPitch);
    requireRange("the padded height", surface.paddedHeight, 0, kMaxPitch);
    if (!std::has_single_bit(surface.samples) || surface.samples > 16)
        throw std::runtime_error(fmt::format("there are {} samples; it must be 1, 2, 4, 8 or 16", surface.samples));
    if (surface.samples > 1 && (surface.levels > 1 || surface.type == SurfaceType::Volume))
        throw std::runtime_error("a multisampled surface has one level and is no volume");
}

Terms blockTerms(const Level& level) {
    return termsInside(level.block) | coordinateTerms(Axis::Sample, level.samples - 1);
}

// Turns an offset in one plane of a Z24S8 micro tile into the whole element's, and the byte of the plane's part.
std::optional<std::pair<uint64_t, uint32_t>> leavePlane(const Level& level, uint64_t offset) {
    const uint64_t inTile = offset % kPlanarTileBytes;
    if ((inTile < kStencilPlaneBytes) != (level.plane == Plane::Stencil8)) return std::nullopt;
    const uint64_t inPlane = level.plane == Plane::Stencil8 ? inTile : inTile - kStencilPlaneBytes;
    return std::pair(offset - inTile + inPlane / level.planeBytes() * level.bytesPerElement,
                     uint32_t(inPlane % level.planeBytes()));
}

std::optional<TexelByte> texelInLevel(const Level& level, uint64_t offset) {
    const uint64_t lowMask = (uint64_t{1} << level.gap.first) - 1;
    const uint64_t closed = (offset >> (level.gap.first + level.gap.count) << level.gap.first) | (offset & lowMask);
    const uint64_t slab = closed / level.sliceStride;
    uint64_t rest = closed % level.sliceStride;
    const uint64_t part = level.split.empty() ? 0 : rest / level.splitStride;
    rest -= part * level.splitStride;
    const uint64_t x = rest % level.rowStride / level.columnStride * level.block.width;
    const uint64_t y = rest / level.rowStride * level.block.height;
    const uint64_t z = slab * level.block.depth;
    if (x >= level.size.width || y >= level.size.height || z >= level.size.depth) return std::nullopt;

    const uint64_t inBlock = offset - level.spread(closed - rest % level.rowStride % level.columnStride);
    const auto byte = uint32_t(inBlock % level.bytesPerElement);
    const Terms corner = coordinateTerms(Axis::X, uint32_t(x)) | coordinateTerms(Axis::Y, uint32_t(y)) |
                         coordinateTerms(Axis::Z, uint32_t(z));
    Equation both = level.equation;
    both.insert(both.end(), level.split.begin(), level.split.end());
    const uint64_t wanted = ((inBlock - byte) | part << level.equation.size()) ^
                            level.sliceXor[slab % level.sliceXor.size()] ^ evaluate(both, corner);
    const std::optional<Terms> local = solve(both, blockTerms(level), wanted);
    if (!local) return std::nullopt;

    const Terms whole = corner | *local;
    const Texel texel{.x = coordinateOf(whole, Axis::X) - level.tailX,
                      .y = coordinateOf(whole, Axis::Y) - level.tailY,
                      .slice = coordinateOf(whole, Axis::Z),
                      .sample = coordinateOf(whole, Axis::Sample)};
    if (texel.x >= level.size.width || texel.y >= level.size.height || texel.slice >= level.size.depth)
        return std::nullopt;
    return TexelByte{texel, byte};
}

std::vector<AxisShare> tableOf(const Level& level, Axis axis, uint32_t count) {
    std::vector<AxisShare> table(count);
    // Shares combine bit by bit, except where slices rotate or the tail moves the origin.
    const bool bitwise = axis != Axis::Z && !level.inTail;
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t rest = i & (i - 1);
        table[i] = bitwise && rest ? table[rest] + table[i ^ rest] : level.share(axis, i);
    }
    return table;
}

Layout withRoomForEveryLevel(Layout layout) {
    for (const Level& level : layout.levels) layout.size = std::max(layout.size, level.end());
    return layout;
}

}  // namespace

std::string namesOf(const SurfaceMetadata& metadata) {
    std::string names;
    for (const auto& [isOn, name] : {std::pair(metadata.cmask, "CMASK"),
                                     {metadata.fmask, "FMASK"},
                                     {metadata.dcc, "DCC"},
                                     {metadata.htile, "HTILE"}})
        if (isOn) names += fmt::format("{}{}", names.empty() ? "" : ", ", name);
    return names;
}

AxisShare Level::share(Axis axis, uint32_t coordinate) const {
    coordinate += axis == Axis::X ? tailX : axis == Axis::Y ? tailY : 0;
    const Terms terms = coordinateTerms(axis, coordinate);
    AxisShare share{evaluate(split, terms) * splitStride, evaluate(equation, terms)};
    if (axis == Axis::X) share.blocks += (coordinate >> floorLog2(block.width)) * columnStride;
    if (axis == Axis::Y) share.blocks += (coordinate >> floorLog2(block.height)) * rowStride;
    if (axis == Axis::Z) {
        const uint32_t slab = coordinate >> floorLog2(block.depth);
        share = share + AxisShare{slab * sliceStride, sliceXor[slab % sliceXor.size()]};
    }
    return share;
}

uint64_t Level::planeOffsetAt(AxisShare sum) const {
    if (plane == Plane::Whole) return offsetAt(sum);
    const uint64_t inTile = sum.bits % kPlanarTileBytes;
    return offsetAt(sum) - inTile + (plane == Plane::Depth24 ? kStencilPlaneBytes : 0) +
           inTile / bytesPerElement * planeBytes();
}

uint32_t Level::planeBytes() const { return plane == Plane::Whole ? bytesPerElement : plane == Plane::Depth24 ? 3 : 1; }

uint64_t Level::end() const {
    const uint64_t lastBlock = (tailX + size.width - 1) / block.width * columnStride +
                               (tailY + size.height - 1) / block.height * rowStride +
                               (size.depth - 1) / block.depth * sliceStride + ((1U << split.size()) - 1) * splitStride;
    const uint64_t otherChannels = ((uint64_t{1} << gap.count) - 1) << gap.first;
    return offset + spread(lastBlock) + otherChannels + columnStride;
}

uint64_t Level::linearBytes() const { return uint64_t{size.width} * size.height * size.depth * samples * planeBytes(); }

ShareTables::ShareTables(const Level& level)
    : x(tableOf(level, Axis::X, level.size.width)),
      y(tableOf(level, Axis::Y, level.size.height)),
      z(tableOf(level, Axis::Z, level.size.depth)),
      sample(tableOf(level, Axis::Sample, level.samples)) {}

uint64_t Layout::offsetOf(const Texel& texel) const {
    if (texel.level >= levels.size())
        throw std::runtime_error(fmt::format("there is no level {}; the last is {}", texel.level, levels.size() - 1));
    const Level& level = levels[texel.level];
    if (texel.x >= level.size.width || texel.y >= level.size.height || texel.slice >= level.size.depth ||
        texel.sample >= level.samples)
        throw std::runtime_error(fmt::format(
            "x {}, y {}, slice {}, sample {} is outside level {}, which has {}x{}x{} elements of {} sample{}", texel.x,
            texel.y, texel.slice, texel.sample, texel.level, level.size.width, level.size.height, level.size.depth,
            level.samples, level.samples == 1 ? "" : "s"));
    return level.planeOffsetAt(level.share(Axis::X, texel.x) + level.share(Axis::Y, texel.y) +
                               level.share(Axis::Z, texel.slice) + level.share(Axis::Sample, texel.sample));
}

std::optional<TexelByte> Layout::texelAt(uint64_t offset) const {
    for (uint32_t index = 0; index < levels.size(); ++index) {
        const Level& level = levels[index];
        if (offset < level.offset || offset >= level.end()) continue;
        std::optional whole = std::pair(offset - level.offset, 0U);
        if (level.plane != Plane::Whole) whole = leavePlane(level, whole->first);
        if (std::optional<TexelByte> found = whole ? texelInLevel(level, whole->first) : std::nullopt) {
            found->texel.level = index;
            found->byte += whole->second;
            return found;
        }
    }
    return std::nullopt;
}

Level sizedLevel(const Surface& surface, uint32_t index) {
    const auto elements = [&](uint32_t pixels, uint32_t block) {
        return alignUp(std::max(pixels >> index, 1U), block) / block;
    };
    // From GFX9 on, the descriptor of one cube may name only its first face.
    const uint32_t layers = surface.type == SurfaceType::Cube ? alignUp(surface.depth, 6) : surface.depth;
    const Extent size{elements(surface.width, surface.blockWidth), elements(surface.height, surface.blockHeight),
                      surface.type == SurfaceType::Volume ? elements(surface.depth, 1) : layers};
    return {.size = size, .padded = size, .samples = surface.samples, .bytesPerElement = surface.bytesPerElement};
}

void setStrides(Level& level, uint64_t blockBytes) {
    level.columnStride = blockBytes;
    level.rowStride = level.padded.width / level.block.width * blockBytes;
    level.splitStride = level.padded.height / level.block.height * level.rowStride;
    level.sliceStride = level.splitStride << level.split.size();
}

uint32_t basePitch(const Surface& surface, uint32_t width, uint32_t required, uint32_t preferred) {
    if (surface.pitch == 0) return alignUp(width, preferred);
    if (surface.pitch < width)
        throw std::runtime_error(
            fmt::format("the pitch, {}, is less than the width, {} elements", surface.pitch, width));
    if (surface.pitch % required)
        throw std::runtime_error(
            fmt::format("the pitch, {}, is no multiple of the tile's width, {} elements", surface.pitch, required));
    return surface.pitch;
}

void requireTileable(uint32_t bytesPerElement) {
    if (!std::has_single_bit(bytesPerElement))
        throw std::runtime_error(fmt::format("elements of {} bytes can only be linear", bytesPerElement));
}

Equation elementOrder(uint32_t bytesPerElement, std::string_view order) {
    requireTileable(bytesPerElement);
    Equation equation = parseEquation(order);
    equation.insert(equation.begin(), floorLog2(bytesPerElement), 0);
    return equation;
}

Layout layoutOf(const Chip& chip, const Surface& surface) {
    validate(surface);
    if (!chip.addressing.known)
        throw std::runtime_error(
            fmt::format("the memory configuration of {} is not known; give its {}", chip.name,
                        chip.generation >= Generation::Gfx6 ? "gb_addr_config" : "num_pipes and num_banks"));
    if (chip.generation >= Generation::Gfx6 &&
        BitRange{chip.generation >= Generation::Gfx9 ? 3U : 4U, 3}.of(chip.addressing.gbAddrConfig) > 1)
        throw std::runtime_error(
            fmt::format("GB_ADDR_CONFIG {:#x} has a pipe interleave above 512 bytes", chip.addressing.gbAddrConfig));
    if (surface.plane != Plane::Whole && chip.generation > Generation::R700)
        throw std::runtime_error("only R600 and R700 keep depth and stencil in one surface");
    return withRoomForEveryLevel(chip.generation >= Generation::Gfx9 ? swizzleModeLayout(chip, surface)
                                                                     : arrayModeLayout(chip, surface));
}

GpuAddress splitBaseSwizzle(const Chip& chip, Surface& surface, GpuAddress address) {
    const uint32_t inAddress = uint32_t(uint64_t(address) >> 8) & layoutOf(chip, surface).swizzleMask;
    surface.swizzle |= inAddress;
    return GpuAddress{uint64_t(address) ^ uint64_t{inAddress} << 8};
}

Layout layoutOf(const BlockTiling& tiling, const Surface& surface) {
    validate(surface);
    if (surface.levels > 1 || surface.samples > 1)
        throw std::runtime_error(fmt::format("the tiling {} describes one level of one sample", tiling.name));
    Level level = sizedLevel(surface, 0);
    level.mode = tiling.name;
    level.block = {tiling.blockWidth, tiling.blockHeight, 1};
    level.equation = tiling.equation;
    level.sliceXor = {tiling.constant};

    const uint64_t blockBytes = uint64_t{tiling.blockWidth} * tiling.blockHeight * surface.bytesPerElement;
    const bool linear = tiling.equation.empty() && level.block == Extent{} && tiling.constant == 0;
    if (!linear) {
        if (tiling.equation.size() > 30 || blockBytes != uint64_t{1} << tiling.equation.size() ||
            std::max(tiling.blockWidth, tiling.blockHeight) > kMaxDimension)
            throw std::runtime_error(
                fmt::format("an equation of {} bits does not fill a block of {}x{} elements of {} bytes",
                            tiling.equation.size(), tiling.blockWidth, tiling.blockHeight, surface.bytesPerElement));
        const unsigned elementBits = floorLog2(surface.bytesPerElement);
        bool sound = allTerms(std::span(tiling.equation).first(elementBits)) == 0 && tiling.constant < blockBytes &&
                     tiling.constant % surface.bytesPerElement == 0;
        for (size_t bit = elementBits; bit < tiling.equation.size(); ++bit)
            sound = sound && solve(tiling.equation, blockTerms(level), uint64_t{1} << bit);
        if (!sound)
            throw std::runtime_error(
                fmt::format("the equation of {} does not give each element of a block its own address", tiling.name));
    }
    level.padded.width = basePitch(surface, level.size.width, tiling.blockWidth, tiling.blockWidth);
    level.padded.height = alignUp(std::max(level.size.height, surface.paddedHeight), tiling.blockHeight);
    setStrides(level, blockBytes);
    return {.levels = {level}, .size = level.sliceStride * level.size.depth};
}

}  // namespace gpuscope::decode
