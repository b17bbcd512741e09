// The facts are those of AMD's address library (MIT licence). For R600 and R700 they are those of decaf-emu's
// reconstruction of it, and of Mesa's span code of 2011.
#include "decode/tiling/array_modes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "decode/tiling/families.h"

namespace gpuscope::decode {
namespace {

// How pipe and bank change from one slice to the next.
enum class Rotation : uint8_t { None, Banks, PipesThenBanks };

struct ArrayModeFacts {
    std::string_view name;
    uint32_t thickness = 1;
    Rotation rotation = Rotation::None;
    bool selfContained = false;  // Every macro tile is alike, so that a sparse texture can map each anywhere.
};

constexpr ArrayModeFacts kArrayModes[] = {
    {"LINEAR_GENERAL"},
    {"LINEAR_ALIGNED"},
    {"1D_TILED_THIN1"},
    {"1D_TILED_THICK", 4},
    {"2D_TILED_THIN1", 1, Rotation::Banks},
    {"PRT_TILED_THIN1", 1, Rotation::None, true},
    {"PRT_2D_TILED_THIN1"},
    {"2D_TILED_THICK", 4, Rotation::Banks},
    {"2D_TILED_XTHICK", 8, Rotation::Banks},
    {"PRT_TILED_THICK", 4, Rotation::None, true},
    {"PRT_2D_TILED_THICK", 4},
    {"PRT_3D_TILED_THIN1"},
    {"3D_TILED_THIN1", 1, Rotation::PipesThenBanks},
    {"3D_TILED_THICK", 4, Rotation::PipesThenBanks},
    {"3D_TILED_XTHICK", 8, Rotation::PipesThenBanks},
    {"PRT_3D_TILED_THICK", 4},
};

// The order of a micro tile's elements, for elements of 1, 2, 4, 8 and 16 bytes.
using Orders = std::array<std::string_view, 5>;
constexpr Orders kDisplayOrders = {"x0 x1 x2 y1 y0 y2", "x0 x1 x2 y0 y1 y2", "x0 x1 y0 x2 y1 y2", "x0 y0 x1 x2 y1 y2",
                                   "y0 x0 x1 x2 y1 y2"};
constexpr Orders kRotatedOrders = {"y0 y1 y2 x1 x0 x2", "y0 y1 y2 x0 x1 x2", "y0 y1 x0 y2 x1 x2", "y0 x0 y1 x1 x2 y2"};
constexpr Orders kThickOrders = {"x0 y0 x1 y1 z0 z1 x2 y2", "x0 y0 x1 y1 z0 z1 x2 y2", "x0 y0 x1 z0 y1 z1 x2 y2",
                                 "x0 y0 z0 x1 y1 z1 x2 y2", "x0 y0 z0 x1 y1 z1 x2 y2"};
constexpr std::string_view kThinOrder = "x0 y0 x1 y1 x2 y2";

struct PipeConfig {
    uint32_t value;
    std::string_view bits;
    bool widensBankBit = false;  // With a bank width of 1, its lowest bank bit also takes x4 and x5.
};

constexpr uint32_t kP2 = 0;
constexpr uint32_t kP4Of8x16 = 4;
constexpr uint32_t kP8Of32x32And8x16 = 10;
constexpr PipeConfig kPipeConfigs[] = {
    {kP2, "x3^y3"},
    {kP4Of8x16, "x4^y3 x3^y4"},
    {5, "x3^x4^y3 x4^y4"},
    {6, "x3^x4^y3 x4^y5"},
    {7, "x3^x5^y3 x5^y5", true},
    {9, "x4^x5^y3 x3^y4 x4^y5"},
    {kP8Of32x32And8x16, "x4^x5^y3 x3^y4 x5^y5"},
    {11, "x3^x4^y3 x5^y4 x4^y5"},
    {12, "x3^x4^y3 x4^y4 x5^y5"},
    {13, "x3^x4^y3 x4^y6 x5^y5"},
    {14, "x3^x5^y3 x6^y5 x5^y6", true},
    {16, "x4^y3 x3^y4 x5^y6 x6^y5"},
    {17, "x3^x4^y3 x4^y4 x5^y6 x6^y5"},
};

const PipeConfig& pipeConfigOf(uint32_t value) {
    const auto* found = std::ranges::find(kPipeConfigs, value, &PipeConfig::value);
    if (found == std::end(kPipeConfigs)) throw std::runtime_error(fmt::format("PIPE_CONFIG {} is not known", value));
    return *found;
}

// Bit i pairs the i-th bit of one axis with the other axis's counted from the top. With three bits or more, bit 1 takes
// the other axis's top bit too.
Equation crossedBits(unsigned count, Axis rising, unsigned risingFirst, Axis falling, unsigned fallingFirst) {
    Equation bits;
    for (unsigned i = 0; i < count; ++i)
        bits.push_back(term(rising, risingFirst + i) ^ term(falling, fallingFirst + count - 1 - i));
    if (count > 2) bits[1] ^= term(falling, fallingFirst + count - 1);
    return bits;
}

Equation pipeEquation(const Chip& chip, const TileParameters& tile) {
    if (chip.generation <= Generation::R700) return crossedBits(floorLog2(tile.pipes), Axis::Y, 3, Axis::X, 3);
    if (chip.generation >= Generation::Gfx6) return parseEquation(pipeConfigOf(tile.pipeConfig).bits);
    if (tile.pipes == 1) return {};
    return parseEquation(pipeConfigOf(tile.pipes == 2 ? kP2 : tile.pipes == 4 ? kP4Of8x16 : kP8Of32x32And8x16).bits);
}

Equation microTileBits(const Level& level, const TileParameters& tile) {
    const uint32_t thickness = thicknessOf(tile.arrayMode);
    const unsigned size = floorLog2(level.bytesPerElement);
    std::string_view order = kThinOrder;
    if (tile.microMode == MicroMode::Display) order = kDisplayOrders[size];
    if (tile.microMode == MicroMode::Rotated) order = kRotatedOrders[size];
    if (tile.microMode == MicroMode::Thick && thickness > 1) order = kThickOrders[size];
    if (order.empty()) throw std::runtime_error("elements of 16 bytes have no rotated order");

    Equation bits = elementOrder(level.bytesPerElement, order);
    for (unsigned z = 0; z < floorLog2(thickness); ++z)
        if (!(allTerms(bits) & term(Axis::Z, z))) bits.push_back(term(Axis::Z, z));
    // Depth keeps a pixel's samples together; colour keeps a whole tile of each sample together.
    for (unsigned s = 0; s < floorLog2(level.samples); ++s)
        bits.insert(tile.microMode == MicroMode::Depth ? bits.begin() + size + s : bits.end(), term(Axis::Sample, s));
    return bits;
}

std::vector<uint32_t> sliceRotations(const Level& level, const TileParameters& tile, uint32_t swizzle) {
    const Rotation rotation = kArrayModes[size_t(tile.arrayMode)].rotation;
    const uint32_t period =
        rotation == Rotation::None ? 1 : tile.banks * (rotation == Rotation::Banks ? 1 : tile.pipes);
    const uint32_t pipeStep = rotation == Rotation::PipesThenBanks ? std::max(tile.pipes / 2, 2U) - 1 : 0;
    std::vector<uint32_t> values;
    for (uint32_t slab = 0; slab < period; ++slab) {
        const uint32_t turns = rotation == Rotation::Banks ? (tile.banks / 2 - 1) * slab : pipeStep * slab / tile.pipes;
        const uint32_t pipe = (level.pipe.of(uint64_t{swizzle} << 8) + pipeStep * slab) % tile.pipes;
        const uint32_t bank = (level.bank.of(uint64_t{swizzle} << 8) + turns) % tile.banks;
        values.push_back(pipe << level.pipe.first | bank << level.bank.first);
    }
    return values;
}

uint64_t applyMacroTile(Level& level, const Chip& chip, const TileParameters& tile, uint32_t swizzle) {
    const bool r600 = chip.generation <= Generation::R700;
    const ArrayModeFacts& facts = kArrayModes[size_t(tile.arrayMode)];
    Equation& bits = level.equation;  // One channel's bits at first; pipe and bank go in last.
    const unsigned splitAt = floorLog2(tile.tileSplit);
    if (bits.size() > splitAt && facts.thickness == 1 && (!r600 || level.samples > 1)) {
        level.split.assign(bits.begin() + splitAt, bits.end());
        bits.resize(splitAt);
    }

    const unsigned pipes = floorLog2(tile.pipes);
    const unsigned banks = floorLog2(tile.banks);
    const unsigned bankWidth = floorLog2(tile.bankWidth);
    const unsigned bankHeight = floorLog2(tile.bankHeight);
    Equation channel = pipeEquation(chip, tile);
    Equation bank;
    if (r600) {
        level.block = {kMicroTileSide * tile.banks, kMicroTileSide * tile.pipes, 1};
        bank = crossedBits(banks, Axis::X, 3, Axis::Y, 3 + pipes);
    } else {
        level.block = {kMicroTileSide * tile.bankWidth * tile.pipes * tile.macroAspect,
                       kMicroTileSide * tile.bankHeight * tile.banks / tile.macroAspect, facts.thickness};
        for (unsigned i = 0; i < bankWidth; ++i) bits.push_back(termX(3 + pipes + i));
        for (unsigned i = 0; i < bankHeight; ++i) bits.push_back(termY(3 + i));
        bank = crossedBits(banks, Axis::X, 3 + pipes + bankWidth, Axis::Y, 3 + bankHeight);
        if (chip.generation >= Generation::Gfx6 && pipeConfigOf(tile.pipeConfig).widensBankBit && bankWidth == 0)
            bank[0] ^= termX(4) ^ termX(5);
    }
    // Each part of a split tile turns the bank by banks / 2 + 1, which modulo the banks is a sum without carries.
    if (!level.split.empty() && !facts.selfContained) {
        for (size_t i = 0; i < std::min(level.split.size(), bank.size()); ++i) bank[i] ^= level.split[i];
        bank.back() ^= level.split[0];
    }
    channel.insert(channel.end(), bank.begin(), bank.end());
    if (facts.selfContained)
        for (Terms& terms : channel)
            terms &= coordinateTerms(Axis::X, level.block.width - 1) | coordinateTerms(Axis::Y, level.block.height - 1);

    const unsigned group = floorLog2(groupBytes(chip));
    level.pipe = {group, pipes};
    level.bank = {group + pipes, banks};
    level.sliceXor = sliceRotations(level, tile, swizzle);
    const uint64_t channelBytes = uint64_t{1} << bits.size();
    if (bits.size() < group) {
        level.gap = {group, pipes + banks};
        bits.resize(group);
    }
    bits.insert(bits.begin() + group, channel.begin(), channel.end());
    return level.gap.count ? channelBytes : channelBytes << channel.size();
}

constexpr uint32_t field(uint32_t word, unsigned first, unsigned count) { return BitRange{first, count}.of(word); }

// The same four fields are in GB_TILE_MODE on GFX6, and in GB_MACROTILE_MODE later.
void setBankFields(TileParameters& tile, uint32_t fields) {
    tile.bankWidth = 1U << field(fields, 0, 2);
    tile.bankHeight = 1U << field(fields, 2, 2);
    tile.macroAspect = 1U << field(fields, 4, 2);
    tile.banks = 2U << field(fields, 6, 2);
}

uint32_t dramRowBytes(const Chip& chip) {
    if (chip.generation < Generation::Gfx6) return chip.addressing.rowBytes;
    return 1024U << field(chip.addressing.gbAddrConfig, 28, 2);
}

void requirePowerOfTwo(std::string_view what, uint32_t value, uint32_t low, uint32_t high) {
    if (!std::has_single_bit(value) || value < low || value > high)
        throw std::runtime_error(
            fmt::format("{} is {}; it must be a power of two from {} to {}", what, value, low, high));
}

}  // namespace

std::string_view arrayModeName(ArrayMode mode) { return kArrayModes[size_t(mode)].name; }

std::string_view microModeName(MicroMode mode) {
    constexpr std::string_view kNames[] = {"display", "thin", "depth", "rotated", "thick"};
    return kNames[size_t(mode)];
}

uint32_t thicknessOf(ArrayMode mode) { return kArrayModes[size_t(mode)].thickness; }

uint32_t groupBytes(const Chip& chip) {
    if (chip.generation < Generation::Gfx6) return chip.addressing.groupBytes;
    return 256U << field(chip.addressing.gbAddrConfig, 4, 3);
}

TileParameters lookUpTileIndex(const Chip& chip, const Surface& surface) {
    if (*surface.tileIndex >= chip.addressing.tileModes.size())
        throw std::runtime_error(fmt::format("the tile index is {}; the last is 31", *surface.tileIndex));
    if (chip.addressing.tileModes[0] == 0)
        throw std::runtime_error(fmt::format(
            "the tile mode table of {} is not known; give array_mode, pipe_config and the bank figures", chip.name));
    const uint32_t word = chip.addressing.tileModes[*surface.tileIndex];
    TileParameters tile{.arrayMode = ArrayMode(field(word, 2, 4)),
                        .microMode = MicroMode(field(word, 0, 2)),
                        .pipeConfig = field(word, 6, 5),
                        .tileSplit = 64U << field(word, 11, 3)};
    if (chip.generation == Generation::Gfx6) {
        setBankFields(tile, word >> 14);
        return tile;
    }
    tile.microMode = MicroMode(std::min(field(word, 22, 3), uint32_t(MicroMode::Thick)));
    const uint32_t sampleBytes = 64 * thicknessOf(tile.arrayMode) * surface.bytesPerElement;
    if (tile.microMode != MicroMode::Depth) tile.tileSplit = std::max(256U, sampleBytes << field(word, 25, 2));
    tile.tileSplit = std::min(tile.tileSplit, dramRowBytes(chip));
    // GB_MACROTILE_MODE has a row for each size of tile, and eight more for the sparse modes.
    const bool sparse = arrayModeName(tile.arrayMode).starts_with("PRT");
    const unsigned row = floorLog2(std::min(tile.tileSplit, sampleBytes * surface.samples) / 64) + (sparse ? 8 : 0);
    setBankFields(tile, chip.addressing.macrotileModes[row]);
    return tile;
}

TileParameters resolveTileParameters(const Chip& chip, const Surface& surface) {
    const bool gcn = chip.generation >= Generation::Gfx6;
    const bool r600 = chip.generation <= Generation::R700;
    TileParameters tile = gcn && surface.tileIndex ? lookUpTileIndex(chip, surface) : surface.tile;
    if (size_t(tile.arrayMode) >= std::size(kArrayModes) ||
        (!gcn && (tile.arrayMode > ArrayMode::Thin2d || tile.arrayMode == ArrayMode::Thick1d)))
        throw std::runtime_error(fmt::format("array mode {} is not known on {}", int(tile.arrayMode), chip.name));
    if (surface.samples > 1 && (isLinear(tile.arrayMode) || thicknessOf(tile.arrayMode) > 1))
        throw std::runtime_error(fmt::format("{} cannot be multisampled", arrayModeName(tile.arrayMode)));
    if (!isMacroTiled(tile.arrayMode)) return tile;
    requireTileable(surface.bytesPerElement);

    if (gcn) tile.pipes = 1U << parseEquation(pipeConfigOf(tile.pipeConfig).bits).size();
    if (!tile.pipes) tile.pipes = chip.addressing.pipes;
    if (!tile.banks) tile.banks = chip.addressing.banks;
    if (!tile.tileSplit) tile.tileSplit = r600 ? chip.addressing.sampleSplitBytes : dramRowBytes(chip);
    requirePowerOfTwo("the number of pipes", tile.pipes, 1, gcn ? 16 : 8);
    requirePowerOfTwo("the number of banks", tile.banks, r600 ? 4 : 2, r600 ? 8 : 16);
    requirePowerOfTwo("the bank width", tile.bankWidth, 1, 8);
    requirePowerOfTwo("the bank height", tile.bankHeight, 1, 8);
    requirePowerOfTwo("the macro tile aspect", tile.macroAspect, 1, std::min(8U, tile.banks));
    requirePowerOfTwo("the tile split", tile.tileSplit, 64, 4096);
    return tile;
}

uint64_t applyArrayMode(Level& level, const Chip& chip, const TileParameters& tile, uint32_t swizzle) {
    level.mode = arrayModeName(tile.arrayMode);
    if (isLinear(tile.arrayMode)) return level.bytesPerElement;
    level.block = level.microTile = {kMicroTileSide, kMicroTileSide, thicknessOf(tile.arrayMode)};
    level.equation = microTileBits(level, tile);
    if (isMacroTiled(tile.arrayMode)) return applyMacroTile(level, chip, tile, swizzle);
    return uint64_t{1} << level.equation.size();
}

}  // namespace gpuscope::decode
