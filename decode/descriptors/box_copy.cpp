#include "decode/descriptors/box_copy.h"

#include "decode/descriptors/surface_fields.h"

namespace gpuscope::decode {
namespace {

using enum Generation;

// The fields of one side. SDMA's names for them have the side's prefix, or none.
struct SideFields {
    const Packet& packet;
    std::string prefix;

    uint32_t operator[](std::string_view name) const {
        return packet.field(prefix + std::string(name)).value_or(packet.field(name).value_or(0));
    }
    CopySide side() const {
        const SideFields& own = *this;
        return {.address = packet.address(prefix + "ADDR").value_or(GpuAddress{}),
                .origin = {own["X"], own["Y"], own["Z"]}};
    }
};

CopySide linearSide(const SideFields& fields) {
    CopySide side = fields.side();
    side.pitch = fields["PITCH"] + 1;
    side.slicePitch = uint64_t{fields["SLICE_PITCH"]} + 1;
    return side;
}

CopySide tiledSide(const SideFields& fields, const BoxCopy& copy) {
    CopySide side = fields.side();
    Surface& surface = side.tiled.emplace(Surface{.bytesPerElement = copy.bytesPerElement});
    if (fields.packet.table->generation() >= Gfx9) {
        constexpr uint32_t kVolume = 2;
        if (fields["DIMENSION"] == kVolume) surface.type = SurfaceType::Volume;
        surface.width = fields["WIDTH"] + 1;
        surface.height = fields["HEIGHT"] + 1;
        surface.depth = fields["DEPTH"] + 1;
        surface.levels = fields["MIP_MAX"] + 1;
        surface.swizzleMode = fields["SWIZZLE_MODE"];
        side.origin.level = fields["MIP_ID"];
        return side;
    }
    setPaddedSize(surface, fields["PITCH_IN_TILE"], fields["SLICE_PITCH"]);
    surface.depth = side.origin.slice + copy.size.depth;
    surface.tile = {.arrayMode = ArrayMode(fields["ARRAY_MODE"]),
                    .microMode = MicroMode(fields["MIT_MODE"]),
                    .pipeConfig = fields["PIPE_CONFIG"],
                    .banks = 2U << fields["NUM_BANK"],
                    .bankWidth = 1U << fields["BANK_W"],
                    .bankHeight = 1U << fields["BANK_H"],
                    .macroAspect = 1U << fields["MAT_ASPT"],
                    .tileSplit = 64U << fields["TILESPLIT_SIZE"]};
    return side;
}

std::optional<BoxCopy> sdmaCopy(const Packet& packet) {
    const SideFields all{packet}, source{packet, "SRC_"}, destination{packet, "DST_"};
    if (!packet.field("RECT_X") || packet.format->name.ends_with("_BC") || all["DCC"]) return std::nullopt;
    const uint32_t bias = packet.table->generation() >= Gfx8 ? 1 : 0;
    BoxCopy copy{.bytesPerElement = 1U << (source["ELEMENT_SIZE"] | all["ELEMENTSIZE"]),
                 .size = {all["RECT_X"] + bias, all["RECT_Y"] + bias, all["RECT_Z"] + bias}};
    if (packet.is("COPY_TILED_SUBWIN")) {
        copy.source = linearSide({packet, "LINEAR_"});
        copy.destination = tiledSide({packet, "TILED_"}, copy);
        if (all["DETILE"]) std::swap(copy.source, copy.destination);
    } else {
        copy.source = packet.is("COPY_T2T") ? tiledSide(source, copy) : linearSide(source);
        copy.destination = packet.is("COPY_T2T") ? tiledSide(destination, copy) : linearSide(destination);
    }
    return copy;
}

// Up to GFX6 the linear side has the tiled one's pitch, and the count is of words.
std::optional<BoxCopy> dmaCopy(const Packet& packet) {
    if (!packet.is("COPY_TILED")) return std::nullopt;
    const SideFields fields{packet, "TILED_"};
    BoxCopy copy{.destination = fields.side(), .bytesPerElement = 1U << fields["LOG2_BYTES_PER_ELEMENT"]};
    Surface& surface = copy.destination.tiled.emplace(Surface{.bytesPerElement = copy.bytesPerElement});
    setPaddedSize(surface, fields["PITCH_TILE_MAX"], fields["SLICE_TILE_MAX"]);
    surface.depth = copy.destination.origin.slice + 1;
    surface.tile = tileParameters({.words = decodeWords(packet)});
    if (const auto mode = packet.field("MICRO_TILE_MODE")) surface.tile.microMode = MicroMode(*mode);

    const uint32_t bytes = 4 * fields["COUNT"], rowBytes = surface.pitch * copy.bytesPerElement;
    if (copy.destination.origin.x != 0 || bytes % rowBytes != 0) return std::nullopt;
    copy.size = {surface.pitch, bytes / rowBytes};
    copy.source = {.address = packet.address("LINEAR_ADDR").value_or(GpuAddress{}), .pitch = surface.pitch};
    if (fields["DETILE"]) std::swap(copy.source, copy.destination);
    return copy;
}

}  // namespace

std::optional<BoxCopy> boxCopyOf(const Packet& packet) {
    if (packet.type != PacketType::Dma || packet.fault != PacketFault::None) return std::nullopt;
    return packet.table->generation() >= Gfx7 ? sdmaCopy(packet) : dmaCopy(packet);
}

}  // namespace gpuscope::decode
