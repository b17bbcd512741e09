#include "decode/descriptors/surface_fields.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuscope::decode {
namespace {

std::string tilingName(const Descriptor& descriptor, Generation generation, const Surface& surface) {
    if (generation >= Generation::Gfx9) {
        return valueName(descriptor, descriptor.field("SW_MODE") ? "SW_MODE" : "COLOR_SW_MODE");
    }
    if (surface.tileIndex) return fmt::format("tile index {}", *surface.tileIndex);
    return valueName(descriptor, descriptor.field("ARRAY_MODE") ? "ARRAY_MODE" : "TILE_MODE");
}

}  // namespace

std::string valueName(const Descriptor& descriptor, std::string_view field) {
    for (const DecodedWord& word : descriptor.words) {
        const auto found = std::ranges::find(word.fields, field, &DecodedField::name);
        if (found == word.fields.end()) continue;
        const std::string_view name = found->format->valueName(found->value);
        return name.empty() ? fmt::format("{} {}", field, found->value) : std::string(name);
    }
    return {};
}

TileParameters tileParameters(const Descriptor& descriptor) {
    TileParameters tile;
    tile.arrayMode = ArrayMode(descriptor.field("ARRAY_MODE").value_or(descriptor["TILE_MODE"]));
    if (descriptor["NON_DISP_TILING_ORDER"] || descriptor["TILE_TYPE"]) tile.microMode = MicroMode::Thin;
    if (descriptor["DEPTH_SAMPLE_ORDER"]) tile.microMode = MicroMode::Depth;
    if (!descriptor.field("NUM_BANKS")) return tile;
    tile.pipeConfig = descriptor["PIPE_CONFIG"];
    tile.banks = 2U << descriptor["NUM_BANKS"];
    tile.bankWidth = 1U << descriptor["BANK_WIDTH"];
    tile.bankHeight = 1U << descriptor["BANK_HEIGHT"];
    tile.macroAspect = 1U << descriptor["MACRO_TILE_ASPECT"];
    tile.tileSplit = 64U << descriptor["TILE_SPLIT"];
    return tile;
}

void setPaddedSize(Surface& surface, uint32_t pitchTileMax, uint32_t sliceTileMax) {
    surface.width = surface.pitch = (pitchTileMax + 1) * 8;
    surface.height = surface.paddedHeight = std::max(1U, uint32_t((uint64_t{sliceTileMax} + 1) * 64 / surface.pitch));
}

void completeSurface(Descriptor& descriptor, Generation generation, Surface surface, std::string_view shape) {
    const auto format = hardwareFormat(generation, descriptor.dataFormat, descriptor.numberFormat);
    std::string& text = descriptor.summary;
    text = fmt::format("{} {}x{}", shape, surface.width, surface.height);
    if (surface.depth > 1) text += fmt::format("x{}", surface.depth);
    text +=
        " " + (format ? format->name : valueName(descriptor, descriptor.field("FORMAT") ? "FORMAT" : "DATA_FORMAT"));
    if (surface.levels > 1) text += fmt::format(", {} levels", surface.levels);
    if (surface.samples > 1) text += fmt::format(", {} samples", surface.samples);
    text += ", " + tilingName(descriptor, generation, surface);
    const SurfaceMetadata& metadata = surface.metadata;
    for (const auto& [on, name] : {std::pair{metadata.dcc, "DCC"}, std::pair{metadata.cmask, "CMASK"},
                                   std::pair{metadata.fmask, "FMASK"}, std::pair{metadata.htile, "HTILE"}}) {
        if (on) text += fmt::format(", {}", name);
    }
    text += fmt::format(", at {:#x}", uint64_t(descriptor.address));
    if (!format) return;
    surface.bytesPerElement = format->bytesPerElement;
    surface.blockWidth = format->blockWidth;
    surface.blockHeight = format->blockHeight;
    if (generation < Generation::Gfx9) surface.pitch /= format->blockWidth;
    descriptor.surface = surface;
}

}  // namespace gpuscope::decode
