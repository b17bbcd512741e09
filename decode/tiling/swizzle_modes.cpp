// A block starts with a micro block in a fixed order, and grows by doubling each axis in turn. The _X and _T modes then
// fold higher bits into the pipe and bank bits. The facts are those of AMD's address library (MIT licence).
#include "decode/tiling/swizzle_modes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "decode/tiling/families.h"
#include "decode/tiling/pipe_aligned.h"

namespace gpuscope::decode {
namespace {

using Order = SwizzleMode::Order;
using Fold = SwizzleMode::Fold;

// For elements of 1, 2, 4, 8 and 16 bytes.
using Orders = std::array<std::string_view, 5>;
constexpr Orders kStandard = {"x0 x1 x2 x3 y0 y1 y2 y3", "x0 x1 x2 y0 y1 y2 x3", "x0 x1 y0 y1 y2 x2", "x0 y0 y1 x1 x2",
                              "y0 y1 x0 x1"};
constexpr Orders kDisplay = {"x0 x1 x2 y1 y0 y2 x3 y3", "x0 x1 x2 y0 y1 y2 x3", "x0 x1 y0 x2 y1 y2", "x0 y0 x1 x2 y1",
                             "x0 y0 x1 y1"};
constexpr Orders kMorton = {"x0 y0 x1 y1 x2 y2 x3 y3", "x0 y0 x1 y1 x2 y2 x3", "x0 y0 x1 y1 x2 y2", "x0 y0 x1 y1 x2",
                            "x0 y0 x1 y1"};
constexpr Orders kGfx9Depth = {"x0 y0 x1 y1 x2 y2", "x0 y0 x1 y1 x2", "x0 y0 x1 y1", "x0 y0 x1"};
constexpr Orders kGfx9Rotated = {"y0 y1 y2 x1 x0 x2 x3 y3", "y0 y1 y2 x0 x1 x2 x3", "y0 y1 x0 y2 x1 x2",
                                 "y0 x0 y1 x1 x2"};
constexpr Orders kGfx11Thin = {"x0 x1 y0 x2 y1 y2 x3 y3", kMorton[1], kMorton[2], kDisplay[3], kMorton[4]};
constexpr Orders kGfx9ThickDepth = {"x0 y0 x1 y1 z0 z1 x2 z2 y2 x3", "x0 y0 x1 y1 z0 z1 z2 y2 x2",
                                    "x0 y0 x1 z0 y1 z1 y2 x2", "x0 y0 z0 x1 z1 y1 x2", "x0 y0 z0 z1 y1 x1"};
constexpr Orders kGfx9ThickStandard = {"x0 x1 x2 x3 y0 y1 z0 z1 z2 y2", "x0 x1 x2 y0 y1 z0 z1 z2 y2",
                                       "x0 x1 y0 y1 z0 z1 y2 x2", "x0 y0 y1 z0 z1 x1 x2", "y0 y1 z0 z1 x0 x1"};
constexpr Orders kThickStandard = {"x0 x1 z0 y0 z1 y1 x2 z2", "x0 z0 y0 z1 y1 x1 z2", "x0 y0 z0 y1 x1 z1",
                                   "x0 z0 y0 x1 z1", "z0 y0 x0 z1"};
constexpr Orders kThickDisplay = {"x0 x1 z0 y0 y1 z1 x2 z2", "x0 z0 y0 x1 z1 y1 z2", "x0 y0 x1 z0 y1 z1",
                                  "x0 y0 z0 x1 z1", "x0 z0 y0 z1"};

std::string_view gfx9Order(Order order, unsigned size, bool volume) {
    if (volume && order == Order::R) return {};
    if (volume) return (order == Order::Z ? kGfx9ThickDepth : order == Order::S ? kGfx9ThickStandard : kStandard)[size];
    return std::array{kGfx9Depth, kStandard, kDisplay, kGfx9Rotated}[size_t(order)][size];
}

std::string_view microOrder(Generation generation, Order order, const Level& level, bool volume) {
    const unsigned size = floorLog2(level.bytesPerElement);
    if (generation == Generation::Gfx9) return gfx9Order(order, size, volume);
    if (volume && order == Order::S && generation < Generation::Gfx11) return kThickStandard[size];
    if (volume && (order == Order::S || order == Order::D)) return kThickDisplay[size];
    if (order == Order::S) return kStandard[size];
    if (generation == Generation::Gfx11) return (level.samples > 1 ? kMorton : kGfx11Thin)[size];
    if (order == Order::Z) return kMorton[size];
    if (size == 2) return generation == Generation::Gfx10 ? kStandard[size] : "x0 x1 y0 y1 x2 y2";
    return (size == 0 && order == Order::R && generation == Generation::Gfx10_3 ? kStandard : kDisplay)[size];
}

unsigned bitsOn(std::span<const Terms> bits, Axis axis) { return std::popcount(allTerms(bits) & axisTerms(axis)); }

Extent extentOf(std::span<const Terms> bits) {
    return {1U << bitsOn(bits, Axis::X), 1U << bitsOn(bits, Axis::Y), 1U << bitsOn(bits, Axis::Z)};
}

// The order of bits before any fold, continued above the block as far as a fold can reach.
Equation grown(Equation bits, bool thick) {
    constexpr size_t kReach = 40;
    while (bits.size() < kReach) {
        const Axis axis = thick ? std::array{Axis::X, Axis::Z, Axis::Y}[bits.size() % 3]
                                : std::array{Axis::Y, Axis::X}[bits.size() % 2];
        bits.push_back(term(axis, bitsOn(bits, axis)));
    }
    return bits;
}

// GFX9 only. Depth keeps a pixel's samples together; colour gives each sample a part of the block.
void addSamples(Equation& order, const Level& level, const SwizzleMode& mode) {
    const unsigned count = floorLog2(level.samples);
    for (unsigned s = 0; s < count; ++s) {
        const Terms sample = term(Axis::Sample, s);
        if (mode.order == Order::Z)
            order.insert(order.begin() + floorLog2(level.bytesPerElement) + s, sample);
        else if (Terms& bit = order[mode.blockBits - count + s]; mode.fold == Fold::Whole)
            bit ^= sample;
        else
            bit = sample;
    }
}

// Folds the bits that follow `range` onto it, the highest onto the lowest: one each in 2D, two each in 3D.
void fold(Equation& bits, const Equation& order, BitRange range, bool thick) {
    const unsigned partners = thick ? 2 : 1;
    const unsigned top = range.first + range.count * (partners + 1) - 1;
    for (unsigned i = 0; i < range.count * partners; ++i) bits[range.first + i / partners] ^= order[top - i];
}

Equation foldedEquation(const Chip& chip, Equation order, const Level& level, const SwizzleMode& mode) {
    const bool thick = level.block.depth > 1;
    addSamples(order, level, mode);
    if (mode.fold == Fold::InBlock) std::fill(order.begin() + mode.blockBits, order.end(), 0);
    Equation bits(order.begin(), order.begin() + mode.blockBits);
    if (mode.fold == Fold::None) return bits;
    // Slices go in too, the lowest onto the highest bit; but not onto a pipe bit that two pipes of one packer differ
    // in.
    const bool sharesPackers = chip.generation >= Generation::Gfx10_3 && pipeBits(chip) > packerBits(chip);
    unsigned slice = sharesPackers ? pipeBits(chip) - level.pipe.count : 0;
    for (const BitRange range : {level.pipe, chip.generation == Generation::Gfx9 ? level.bank : BitRange{}}) {
        fold(bits, order, range, thick);
        if (mode.fold == Fold::Whole && !thick && level.samples == 1)
            for (unsigned i = range.count; i-- > unsigned{sharesPackers};)
                bits[range.first + i] ^= term(Axis::Z, slice++);
    }
    return bits;
}

void setChannelBits(Level& level, const Chip& chip, unsigned blockBits) {
    const auto field = [&](unsigned first, unsigned count) {
        return BitRange{first, count}.of(chip.addressing.gbAddrConfig);
    };
    const auto clipped = [&](unsigned first, unsigned count) {
        return BitRange{first, first < blockBits ? std::min(count, blockBits - first) : 0};
    };
    const unsigned interleave = kMicroBlockBits + field(3, 3);
    if (chip.generation == Generation::Gfx9) {
        level.pipe = clipped(interleave, pipeBits(chip) + field(19, 2));  // Of all shader engines.
        level.bank = clipped(interleave + level.pipe.count, field(12, 3));
    } else {
        constexpr unsigned kColumnBits = 2;
        level.pipe = clipped(interleave, pipeBits(chip));
        level.bank = clipped(interleave + pipeBits(chip) + kColumnBits, 4);
    }
}

}  // namespace

std::vector<uint32_t> swizzleModesOf(Generation generation) {
    const uint32_t known = generation == Generation::Gfx9   ? 0x0fff0fff
                           : generation < Generation::Gfx11 ? 0x0f660667
                                                            : 0xff660665;
    std::vector<uint32_t> values;
    for (uint32_t rest = known; rest; rest &= rest - 1) values.push_back(std::countr_zero(rest));
    return values;
}

SwizzleMode swizzleModeOf(Generation generation, uint32_t value) {
    if (value == 0) return {};
    if (std::ranges::count(swizzleModesOf(generation), value) == 0)
        throw std::runtime_error(fmt::format("{} has no swizzle mode {}", generationName(generation), value));
    constexpr unsigned kBlockBits[] = {8, 12, 16, 0, 16, 12, 16, 18};
    return {kBlockBits[value / 4], Order(value % 4),
            value < 16   ? Fold::None
            : value < 20 ? Fold::InBlock
                         : Fold::Whole};
}

std::string swizzleModeName(const SwizzleMode& mode) {
    if (mode.blockBits == 0) return "LINEAR";
    constexpr std::string_view kSuffixes[] = {"", "_T", "_X"};
    const std::string size = mode.blockBits < 10 ? "256B" : fmt::format("{}KB", 1U << (mode.blockBits - 10));
    return fmt::format("{}_{}{}", size, "ZSDR"[size_t(mode.order)], kSuffixes[size_t(mode.fold)]);
}

uint32_t applySwizzleMode(Level& level, const Chip& chip, const Surface& surface, const SwizzleMode& mode) {
    level.mode = swizzleModeName(mode);
    const bool gfx9 = chip.generation == Generation::Gfx9;
    const bool volume = surface.type == SurfaceType::Volume;
    const bool pipeAligned =
        !gfx9 && (mode.order == Order::Z || mode.order == Order::R || (volume && mode.order == Order::D));
    const std::string_view micro = microOrder(chip.generation, mode.order, level, volume);
    const bool noVolume = mode.blockBits == kMicroBlockBits ||
                          (pipeAligned && mode.order == Order::D && (mode.blockBits != 16 || mode.fold != Fold::Whole));
    const bool noSamples = mode.blockBits == kMicroBlockBits || (!gfx9 && !pipeAligned) || level.samples > 8;
    if (micro.empty() || (volume && noVolume) || (level.samples > 1 && noSamples))
        throw std::runtime_error(fmt::format("{} is not known on {} for a {} of {}-byte elements with {} sample{}",
                                             level.mode, chip.name, volume ? "volume" : "2D surface",
                                             level.bytesPerElement, level.samples, level.samples > 1 ? "s" : ""));

    if (!gfx9 && pipeBits(chip) < 2)
        throw std::runtime_error(fmt::format("GB_ADDR_CONFIG {:#x} has fewer than four pipes, which no {} chip has",
                                             chip.addressing.gbAddrConfig, generationName(chip.generation)));

    const bool thick = micro.find('z') != micro.npos;
    const Equation order = grown(elementOrder(level.bytesPerElement, micro), thick);
    level.microTile = extentOf(std::span(order).first(kMicroBlockBits));
    level.block = extentOf(std::span(order).first(mode.blockBits));
    // Samples take their room from the width first.
    const unsigned sampleBits = floorLog2(level.samples);
    const unsigned areaBits = mode.blockBits - floorLog2(level.bytesPerElement) - sampleBits;
    if (sampleBits) {
        const unsigned widthBits = (areaBits + 1 - sampleBits % 2) / 2;
        level.block = {1U << widthBits, 1U << (areaBits - widthBits), 1};
    }

    setChannelBits(level, chip, mode.blockBits);
    level.equation = pipeAligned ? pipeAlignedEquation(chip, mode, level, std::span(order).first(kMicroBlockBits))
                                 : foldedEquation(chip, order, level, mode);
    if (sampleBits) level.microTile = extentOf(std::span(level.equation).first(kMicroBlockBits));
    if (mode.fold == Fold::None) return 0;
    const uint32_t mask = ((1U << level.pipe.count) - 1) << level.pipe.first | ((1U << level.bank.count) - 1)
                                                                                   << level.bank.first;
    level.sliceXor = {surface.swizzle << level.pipe.first & mask};
    return mask >> level.pipe.first;
}

}  // namespace gpuscope::decode
