#include "decode/tiling/parameters.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "decode/text.h"
#include "decode/tiling/array_modes.h"
#include "decode/tiling/swizzle_modes.h"

namespace gpuscope::decode {
namespace {

constexpr ParameterKey kKeys[] = {
    {"device", "The chip"},
    {"gb_addr_config", "From GFX6 on: the board's GB_ADDR_CONFIG, for a chip that is not one of the virtual ones"},
    {"mode", "The tiling by name: 2D_TILED_THIN1, 64KB_R_X, linear, or a plugin's name or DRM format modifier"},
    {"type", "2d (the default), 2d_array, cube or 3d"},
    {"bpe", "Bytes in an element: a pixel, or a block of a compressed format (default 4)"},
    {"texel_block", "Pixels along the side of an element (default 1)"},
    {"texel_block_height", "Its height, where that differs"},
    {"width", "Of level 0, in pixels"},
    {"height", "Of level 0, in pixels"},
    {"depth", "Slices or layers (default 1; 6 for a cube)"},
    {"mips", "Levels (default 1)"},
    {"samples", "Samples in a pixel (default 1)"},
    {"pitch", "Of level 0, in elements (default: the smallest)"},
    {"padded_height", "Of level 0, in elements (default: the smallest)"},
    {"usage", "R600 and R700: depth24 or stencil8 selects that plane of a Z24S8 surface"},
    {"array_mode", "R600 to Cayman: ARRAY_MODE"},
    {"non_disp", "R600 to Cayman: micro tiles in non-displayable order"},
    {"depth_sample_order", "R600 to Cayman: micro tiles in depth order"},
    {"num_pipes", "R600 to Cayman (default: the chip's)"},
    {"num_banks", "R600 to Cayman (default: the chip's)"},
    {"bank_width", "Evergreen and Cayman, in micro tiles (default 1)"},
    {"bank_height", "Evergreen and Cayman, in micro tiles (default 1)"},
    {"macro_aspect", "Evergreen and Cayman (default 1)"},
    {"tile_split", "Evergreen and Cayman, in bytes (default: a DRAM row)"},
    {"mip_offset", "R600 to Cayman: bytes from level 0 to level 1"},
    {"tile_index", "GFX6 to GFX8: the row of GB_TILE_MODE"},
    {"pipe_config", "GFX6 to GFX8: PIPE_CONFIG, to give array_mode and the bank figures in place of a tile index"},
    {"pow2_pad", "GFX6 to GFX8: level 0 is padded to powers of two (default: when there are mips)"},
    {"tile_swizzle", "Up to GFX8: the swizzle in the base address, in units of 256 bytes"},
    {"swizzle_mode", "From GFX9 on: SW_MODE"},
    {"pipe_bank_xor", "From GFX9 on: the swizzle in the base address, in units of 256 bytes"},
    {"epitch", "GFX9: the descriptor's PITCH field"},
    {"equation", "A tiling of its own: the terms of each offset bit, as in \"- - x0 y0 x1 y1^x2\""},
    {"block_width", "With an equation: of its block, in elements"},
    {"block_height", "With an equation: of its block, in elements"},
    {"constant", "With an equation: XORed into every offset"},
};

bool sameText(std::string_view a, std::string_view b) { return text::lowerCase(a) == text::lowerCase(b); }

class Reader {
public:
    explicit Reader(const Parameters& parameters) : parameters_(parameters) {}

    const std::string* text(std::string_view key) const {
        const auto found = parameters_.find(key);
        return found == parameters_.end() ? nullptr : &found->second;
    }

    template <class T>
    bool number(std::string_view key, T& value, uint64_t max = UINT32_MAX) const {
        const std::string* given = text(key);
        if (given) value = T(parseNumber(key, *given, max));
        return given;
    }

    bool truth(std::string_view key, bool otherwise) const {
        const std::string* given = text(key);
        if (!given) return otherwise;
        return choice(key, {"false", "true", "0", "1"}) % 2;
    }

    size_t choice(std::string_view key, std::initializer_list<std::string_view> names) const {
        const std::string& given = *text(key);
        std::string all;
        for (const std::string_view& name : names) {
            if (sameText(name, given)) return size_t(&name - names.begin());
            all += fmt::format("{}{}", all.empty() ? "" : ", ", name);
        }
        throw std::runtime_error(fmt::format("{} is '{:.40}'; choose one of {}", key, given, all));
    }

private:
    const Parameters& parameters_;
};

// Makes known the memory of a board that has no row of its own.
void readAddressing(const Reader& read, Chip& chip) {
    Addressing& addressing = chip.addressing;
    if (chip.generation >= Generation::Gfx6) {
        if (!read.number("gb_addr_config", addressing.gbAddrConfig)) return;
        if (!addressing.known) addressing.tileModes = {};
        addressing.known = true;
    } else if (!addressing.known && read.text("num_pipes") && read.text("num_banks")) {
        addressing = {.known = true, .groupBytes = 256, .rowBytes = 2048, .sampleSplitBytes = 2048};
    }
}

void readShape(const Reader& read, Surface& surface) {
    if (read.text("type")) {
        const size_t type = read.choice("type", {"2d", "cube", "3d", "2d_array"});
        surface.type = SurfaceType(type % 3);
        if (surface.type == SurfaceType::Cube) surface.depth = 6;
    }
    read.number("bpe", surface.bytesPerElement);
    if (read.number("texel_block", surface.blockWidth)) surface.blockHeight = surface.blockWidth;
    read.number("texel_block_height", surface.blockHeight);
    read.number("width", surface.width);
    read.number("height", surface.height);
    read.number("depth", surface.depth);
    if (read.number("mips", surface.levels)) surface.pow2Pad = surface.levels > 1;
    read.number("samples", surface.samples);
    if (read.number("epitch", surface.pitch, UINT32_MAX - 1)) ++surface.pitch;
    read.number("pitch", surface.pitch);
    read.number("padded_height", surface.paddedHeight);
    if (read.text("usage")) {
        const size_t usage =
            read.choice("usage", {"depth24", "stencil8", "depth", "stencil", "color", "scanout", "sparse"});
        surface.plane = usage == 0 ? Plane::Depth24 : usage == 1 ? Plane::Stencil8 : Plane::Whole;
        if (usage < 4) surface.tile.microMode = MicroMode::Depth;
    }
}

// Returns whether any of them names a mode.
bool readTiling(const Reader& read, Surface& surface) {
    TileParameters& tile = surface.tile;
    if (read.text("non_disp") || read.text("depth_sample_order"))
        tile.microMode = read.truth("depth_sample_order", tile.microMode == MicroMode::Depth) ? MicroMode::Depth
                         : read.truth("non_disp", false)                                      ? MicroMode::Thin
                                                                                              : MicroMode::Display;
    read.number("num_pipes", tile.pipes);
    read.number("num_banks", tile.banks);
    read.number("bank_width", tile.bankWidth);
    read.number("bank_height", tile.bankHeight);
    read.number("macro_aspect", tile.macroAspect);
    read.number("tile_split", tile.tileSplit);
    read.number("pipe_config", tile.pipeConfig);
    if (uint64_t offset = 0; read.number("mip_offset", offset, UINT64_MAX) && offset) surface.mipOffset = offset;
    surface.pow2Pad = read.truth("pow2_pad", surface.pow2Pad);
    read.number("tile_swizzle", surface.swizzle);
    read.number("pipe_bank_xor", surface.swizzle);
    const bool byArrayMode = read.number("array_mode", tile.arrayMode, uint64_t(ArrayMode::PrtThick3d));
    const bool byIndex = read.number("tile_index", surface.tileIndex);
    return read.number("swizzle_mode", surface.swizzleMode) || byArrayMode || byIndex;
}

bool setModeByName(const Chip& chip, Surface& surface, std::string_view name) {
    if (chip.generation >= Generation::Gfx9) {
        for (const uint32_t value : swizzleModesOf(chip.generation)) {
            surface.swizzleMode = value;
            if (sameText(swizzleModeName(swizzleModeOf(chip.generation, value)), name)) return true;
        }
        return false;
    }
    if (sameText(name, "linear")) name = arrayModeName(ArrayMode::LinearAligned);
    for (unsigned value = 0; value <= unsigned(ArrayMode::PrtThick3d); ++value) {
        surface.tile.arrayMode = ArrayMode(value);
        if (sameText(arrayModeName(surface.tile.arrayMode), name)) return true;
    }
    return false;
}

// On GCN an array mode alone says too little, unless it is linear.
void requireTileIndex(const Chip& chip, const Surface& surface) {
    if (chip.generation < Generation::Gfx6 || chip.generation > Generation::Gfx8 || surface.tileIndex ||
        isLinear(surface.tile.arrayMode))
        return;
    std::string indices;
    Surface indexed;
    for (uint32_t index = 0; index < chip.addressing.tileModes.size(); ++index) {
        indexed.tileIndex = index;
        if (const TileParameters tile = lookUpTileIndex(chip, indexed); tile.arrayMode == surface.tile.arrayMode)
            indices += fmt::format("{}{} ({})", indices.empty() ? "" : ", ", index, microModeName(tile.microMode));
    }
    throw std::runtime_error(fmt::format("{} takes its tiling from a tile index; those of {} are: {}", chip.name,
                                         arrayModeName(surface.tile.arrayMode), indices.empty() ? "none" : indices));
}

}  // namespace

std::span<const ParameterKey> parameterKeys() { return kKeys; }

Layout TiledSurface::layout() const { return tiling ? layoutOf(*tiling, surface) : layoutOf(chip.value(), surface); }

uint64_t parseNumber(std::string_view what, std::string_view text, uint64_t max) {
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
    if (error != std::errc() || end != text.data() + text.size() || value > max)
        throw std::runtime_error(
            fmt::format("{} is '{:.40}'; it must be a whole number from 0 to {}", what, text, max));
    return value;
}

TiledSurface applyParameters(const Parameters& parameters, TiledSurface base, const TilingFinder& finder) {
    const Reader read(parameters);
    const bool described = base.chip || base.tiling;
    if (!described && (!read.text("width") || !read.text("height")))
        throw std::runtime_error("the surface needs a width and a height");
    if (const std::string* device = read.text("device")) base.chip = chipNamed(*device);
    if (base.chip) readAddressing(read, *base.chip);
    readShape(read, base.surface);
    bool hasMode = readTiling(read, base.surface) || described;

    const std::string* mode = read.text("mode");
    if (const std::string* equation = read.text("equation")) {
        BlockTiling& tiling =
            base.tiling.emplace(BlockTiling{.name = mode ? *mode : "equation", .equation = parseEquation(*equation)});
        if (!read.number("block_width", tiling.blockWidth) || !read.number("block_height", tiling.blockHeight))
            throw std::runtime_error("an equation needs block_width and block_height");
        read.number("constant", tiling.constant);
    } else if (mode && base.chip && setModeByName(*base.chip, base.surface, *mode)) {
        hasMode = true;
    } else if (mode) {
        base.tiling = sameText(*mode, "linear") ? BlockTiling{"LINEAR"}
                      : finder                  ? finder(*mode, base.surface.bytesPerElement)
                                                : std::nullopt;
        if (!base.tiling)
            throw std::runtime_error(fmt::format("neither {} nor a plugin has a tiling '{:.40}'",
                                                 base.chip ? base.chip->name : "a chip (none was named)", *mode));
    }
    if (base.tiling) return base;
    if (!base.chip) throw std::runtime_error("the surface needs a chip, or the name of a plugin's tiling");
    const Generation generation = base.chip->generation;
    const std::string_view key = generation >= Generation::Gfx9   ? "swizzle_mode"
                                 : generation >= Generation::Gfx6 ? "tile_index"
                                                                  : "array_mode";
    const bool explicitGcn = key == "tile_index" && read.text("array_mode");
    if (!hasMode || (!described && !mode && !read.text(key) && !explicitGcn))
        throw std::runtime_error(fmt::format("a surface of {} needs a mode or its {}", base.chip->name, key));
    if (!described && !read.text("pipe_config")) requireTileIndex(*base.chip, base.surface);
    return base;
}

std::vector<std::pair<std::string_view, std::string>> parametersOf(const TiledSurface& described) {
    std::vector<std::pair<std::string_view, std::string>> values;
    const auto add = [&](std::string_view key, const auto& value) {
        values.emplace_back(key, fmt::format("{}", value));
    };
    const auto addUnless = [&](std::string_view key, uint64_t value, uint64_t usual) {
        if (value != usual) add(key, value);
    };
    const Surface& surface = described.surface;
    if (!described.tiling) add("device", described.chip->name);
    if (const Chip* chip = described.tiling ? nullptr : &*described.chip;
        chip && chip->addressing.gbAddrConfig != chipNamed(chip->name).addressing.gbAddrConfig)
        add("gb_addr_config", fmt::format("{:#x}", chip->addressing.gbAddrConfig));
    add("mode", described.layout().levels[0].mode);
    if (surface.type != SurfaceType::Flat) add("type", surface.type == SurfaceType::Cube ? "cube" : "3d");
    add("bpe", surface.bytesPerElement);
    addUnless("texel_block", surface.blockWidth, 1);
    addUnless("texel_block_height", surface.blockHeight, surface.blockWidth);
    add("width", surface.width);
    add("height", surface.height);
    addUnless("depth", surface.depth, 1);
    addUnless("mips", surface.levels, 1);
    addUnless("samples", surface.samples, 1);
    addUnless("pitch", surface.pitch, 0);
    addUnless("padded_height", surface.paddedHeight, 0);
    if (described.tiling) {
        add("block_width", described.tiling->blockWidth);
        add("block_height", described.tiling->blockHeight);
        add("equation", formatEquation(described.tiling->equation));
        addUnless("constant", described.tiling->constant, 0);
        return values;
    }

    const Generation generation = described.chip->generation;
    if (generation >= Generation::Gfx9) {
        add("swizzle_mode", surface.swizzleMode);
        addUnless("pipe_bank_xor", surface.swizzle, 0);
        return values;
    }
    const TileParameters tile = resolveTileParameters(*described.chip, surface);
    if (generation >= Generation::Gfx6) add("pow2_pad", surface.pow2Pad);
    if (generation >= Generation::Gfx6 && surface.tileIndex) {
        add("tile_index", *surface.tileIndex);
    } else {
        if (surface.plane != Plane::Whole) add("usage", surface.plane == Plane::Depth24 ? "depth24" : "stencil8");
        add("array_mode", int(tile.arrayMode));
        add("non_disp", tile.microMode != MicroMode::Display);
        add("depth_sample_order", tile.microMode == MicroMode::Depth);
        if (generation >= Generation::Gfx6) add("pipe_config", tile.pipeConfig);
        if (isMacroTiled(tile.arrayMode)) {
            add("num_pipes", tile.pipes);
            add("num_banks", tile.banks);
        }
        if (isMacroTiled(tile.arrayMode) && generation >= Generation::Evergreen) {
            add("bank_width", tile.bankWidth);
            add("bank_height", tile.bankHeight);
            add("macro_aspect", tile.macroAspect);
            add("tile_split", tile.tileSplit);
        }
        addUnless("mip_offset", surface.mipOffset.value_or(0), 0);
    }
    addUnless("tile_swizzle", surface.swizzle, 0);
    return values;
}

}  // namespace gpuscope::decode
