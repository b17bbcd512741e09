#include "app/cli/output/layout_output.h"

#include <fmt/core.h>

#include "decode/text.h"
#include "decode/tiling/array_modes.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

Json extentJson(const Extent& extent) { return {extent.width, extent.height, extent.depth}; }

std::string extentText(const Extent& extent) {
    return fmt::format("{}x{}{}", extent.width, extent.height,
                       extent.depth > 1 ? fmt::format("x{}", extent.depth) : "");
}

std::string bitsText(const BitRange& range) {
    return range.count == 1 ? fmt::format("bit {}", range.first)
                            : fmt::format("bits {}-{}", range.first, range.first + range.count - 1);
}

// The figures behind a tile index.
std::optional<TileParameters> indexedTile(const TiledSurface& described) {
    if (described.tiling || !described.surface.tileIndex || described.chip->generation < Generation::Gfx6 ||
        described.chip->generation > Generation::Gfx8)
        return std::nullopt;
    return resolveTileParameters(*described.chip, described.surface);
}

void printTiles(const Level& level, std::string_view indent) {
    if (level.equation.empty()) return;
    std::string tiles = fmt::format("{}: blocks of {} elements", level.mode, extentText(level.block));
    if (level.microTile != Extent{} && level.microTile != level.block)
        tiles += ", micro tiles of " + extentText(level.microTile);
    if (level.pipe.count) tiles += "; pipe in " + bitsText(level.pipe);
    if (level.bank.count) tiles += "; bank in " + bitsText(level.bank);
    fmt::print("{}{}\n{}  offset bits, from 0 up: {}\n", indent, tiles, indent, formatEquation(level.equation));
    if (!level.split.empty())
        fmt::print("{}  micro tiles are split by {} into parts {} bytes apart\n", indent, formatEquation(level.split),
                   level.splitStride << level.gap.count);
}

}  // namespace

Json parametersJson(const TiledSurface& described) {
    Json values = Json::object();
    for (const auto& [key, value] : parametersOf(described)) {
        const Json typed = Json::parse(value, nullptr, false);
        values[std::string(key)] = typed.is_number_unsigned() || typed.is_boolean() ? typed : Json(value);
    }
    return values;
}

std::string parametersText(const TiledSurface& described) {
    std::string line;
    for (const auto& [key, value] : parametersOf(described))
        if (key != "equation") line += fmt::format("{}{}={}", line.empty() ? "" : " ", key, value);
    return line;
}

Json layoutJson(const TiledSurface& described, const Layout& layout) {
    Json result{{"surface", parametersJson(described)}, {"size", layout.size}, {"levels", Json::array()}};
    if (const std::optional<TileParameters> tile = indexedTile(described)) {
        result["tile"] = {{"micro_mode", microModeName(tile->microMode)}};
        if (isMacroTiled(tile->arrayMode))
            result["tile"].update({{"pipe_config", tile->pipeConfig},
                                   {"num_pipes", tile->pipes},
                                   {"num_banks", tile->banks},
                                   {"bank_width", tile->bankWidth},
                                   {"bank_height", tile->bankHeight},
                                   {"macro_aspect", tile->macroAspect},
                                   {"tile_split", tile->tileSplit}});
    }
    for (const Level& level : layout.levels)
        result["levels"].push_back({{"mode", level.mode},
                                    {"width", level.size.width},
                                    {"height", level.size.height},
                                    {"depth", level.size.depth},
                                    {"offset", level.offset},
                                    {"pitch", level.padded.width},
                                    {"padded_height", level.padded.height},
                                    {"slice_size", level.sliceBytes()},
                                    {"in_tail", level.inTail},
                                    {"micro_tile", extentJson(level.microTile)},
                                    {"block", extentJson(level.block)},
                                    {"equation", formatEquation(level.equation)},
                                    {"split", formatEquation(level.split)}});
    return result;
}

void printLayout(const TiledSurface& described, const Layout& layout, std::string_view indent) {
    fmt::print("{}{}\n", indent, parametersText(described));
    if (const std::optional<TileParameters> tile = indexedTile(described); tile && !isLinear(tile->arrayMode)) {
        fmt::print("{}tile index {}: {} order", indent, *described.surface.tileIndex, microModeName(tile->microMode));
        if (isMacroTiled(tile->arrayMode))
            fmt::print(", {} pipes, {} banks, bank width {}, bank height {}, macro aspect {}, tile split {}",
                       tile->pipes, tile->banks, tile->bankWidth, tile->bankHeight, tile->macroAspect, tile->tileSplit);
        fmt::print("\n");
    }
    for (size_t index = 0; index < layout.levels.size(); ++index)
        if (index == 0 || layout.levels[index].mode != layout.levels[index - 1].mode)
            printTiles(layout.levels[index], indent);
    constexpr std::string_view kRow = "{}{:>5}  {:<16}{:<14}{:>10} {:>11}  {}{}\n";
    fmt::print(kRow, indent, "level", "elements", "padded", "offset", "slice bytes", "mode", "");
    for (size_t index = 0; index < layout.levels.size(); ++index) {
        const Level& level = layout.levels[index];
        fmt::print(kRow, indent, index, extentText(level.size), extentText({level.padded.width, level.padded.height}),
                   level.offset, level.sliceBytes(), level.mode, level.inTail ? ", in the tail" : "");
    }
    fmt::print("{}{} bytes in all\n", indent, layout.size);
}

Json explanationJson(const Explanation& explained) {
    const auto place = [](const TilePlace& tile) { return Json{tile.column, tile.row, tile.layer}; };
    const Texel& texel = explained.texel;
    Json bits = Json::array();
    for (const AddressBit& bit : explained.bits)
        bits.push_back({{"bit", bit.bit},
                        {"role", bit.role},
                        {"terms", bit.terms},
                        {"inverted", bit.inverted},
                        {"value", int{bit.value}}});
    return {{"x", texel.x},
            {"y", texel.y},
            {"slice", texel.slice},
            {"mip", texel.level},
            {"sample", texel.sample},
            {"offset", explained.offset},
            {"block_offset", explained.blockOffset},
            {"micro_tile", place(explained.microTile)},
            {"macro_tile", place(explained.macroTile)},
            {"split_part", explained.splitPart},
            {"pipe", explained.pipe},
            {"bank", explained.bank},
            {"bits", bits}};
}

void printExplanation(const Explanation& explained, std::string_view indent) {
    const Texel& texel = explained.texel;
    fmt::print("{}x {}, y {}, slice {}, level {}, sample {}: offset {} ({:#x})\n", indent, texel.x, texel.y,
               texel.slice, texel.level, texel.sample, explained.offset, explained.offset);
    if (explained.bits.empty()) return;
    const auto place = [](const TilePlace& tile) { return fmt::format("{},{},{}", tile.column, tile.row, tile.layer); };
    std::string line = fmt::format("micro tile {}; macro tile {} at {:#x}", place(explained.microTile),
                                   place(explained.macroTile), explained.blockOffset);
    if (explained.splitPart) line += fmt::format("; split part {}", *explained.splitPart);
    if (explained.pipe) line += fmt::format("; pipe {}", *explained.pipe);
    if (explained.bank) line += fmt::format("; bank {}", *explained.bank);
    fmt::print("{}  {}\n", indent, line);
    for (const AddressBit& bit : explained.bits)
        fmt::print("{}  bit {:>2} = {}  {:<18}{}\n", indent, bit.bit, int{bit.value},
                   bit.terms + (bit.inverted ? "^1" : ""), bit.role);
}

Json offsetReport(const Layout& layout, uint64_t offset, bool prints, std::string_view indent,
                  const std::function<Json(const Texel&)>& describe) {
    const std::optional<TexelByte> found = layout.texelAt(offset);
    const bool inside = offset < layout.size;
    if (prints)
        fmt::print("{}offset {} is {}\n", indent, offset,
                   found    ? fmt::format("byte {} of this texel:", found->byte)
                   : inside ? "padding"
                            : "outside the surface");
    Json result{{"offset", offset}, {"is", found ? "texel" : inside ? "padding" : "outside"}};
    if (found) result.update({{"byte", found->byte}, {"texel", describe(found->texel)}});
    return result;
}

Texel parseTexel(std::string_view given) {
    const std::vector<std::string_view> parts = text::split(given, ',');
    if (parts.size() < 2 || parts.size() > 5)
        throw std::runtime_error(fmt::format("'{:.40}' is no texel; write X,Y[,SLICE[,LEVEL[,SAMPLE]]]", given));
    const auto part = [&](size_t i) { return i < parts.size() ? uint32_t(parseNumber("a coordinate", parts[i])) : 0; };
    return {part(0), part(1), part(2), part(3), part(4)};
}

}  // namespace gpuscope::cli
