#include "decode/packets/hardware_draw.h"

#include <fmt/core.h>

namespace gpuscope::decode {
namespace {

std::optional<GpuAddress> argumentsOf(const Packet& packet, const RegisterState& state) {
    if (packet.is("DISPATCH_INDIRECT")) {
        if (state.generation() <= Generation::Cayman) return packet.address("ADDRESS");
        if (packet.field("INITIATOR")) return joinAddress(packet.words[1], packet.words[2]);
    }
    const auto offset = packet.field("DATA_OFFSET");
    return offset ? std::optional(state.argumentBase().value_or(GpuAddress{}) + *offset) : std::nullopt;
}

std::optional<IndexBuffer> indicesOf(const Packet& packet, const RegisterState& state) {
    constexpr uint32_t kFromMemory = 0;
    const auto low = state.value("VGT_DMA_BASE");
    if (state.field("VGT_DRAW_INITIATOR", "SOURCE_SELECT") != kFromMemory || !low) return std::nullopt;
    const std::string_view holder = state.generation() >= Generation::Gfx9 ? "VGT_INDEX_TYPE" : "VGT_DMA_INDEX_TYPE";
    constexpr uint32_t kBytes[] = {2, 4, 1, 1};
    const uint32_t bytes = kBytes[state.value(holder).value_or(0) & 3];
    const uint64_t skipped = uint64_t{bytes} * packet.field("INDEX_OFFSET").value_or(0);
    return IndexBuffer{joinAddress(*low, state.value("VGT_DMA_BASE_HI").value_or(0)) + skipped, bytes};
}

}  // namespace

std::optional<LaunchKind> launchKind(const Packet& packet) {
    if (packet.type != PacketType::Type3 || packet.fault != PacketFault::None) return std::nullopt;
    if (packet.format->words.size() == 1) return std::nullopt;  // It is known by name alone.
    if (packet.format->work == PacketWork::Dispatch) return LaunchKind::Dispatch;
    if (packet.format->work == PacketWork::Draw) return LaunchKind::Draw;
    return std::nullopt;
}

HardwareDraw hardwareDraw(const Packet& packet, LaunchKind kind, const RegisterState& state) {
    HardwareDraw draw{kind, state, shaderLaunches(state, kind), argumentsOf(packet, state)};
    if (packet.is("DISPATCH_DIRECT")) draw.groups = {packet.words[1], packet.words[2], packet.words[3]};
    if (kind == LaunchKind::Dispatch) return draw;

    if (!draw.arguments) {
        if (!packet.is("DRAW_INDEX_MULTI_AUTO")) draw.vertices = state.value("VGT_NUM_INDICES");
        draw.instances = state.value("VGT_NUM_INSTANCES");
    }
    if (const auto type = state.field("VGT_PRIMITIVE_TYPE", "PRIM_TYPE")) {
        draw.primitive = state.table().named("VGT_PRIMITIVE_TYPE")->field("PRIM_TYPE")->valueName(*type);
    }
    draw.indices = indicesOf(packet, state);
    return draw;
}

std::string HardwareDraw::summary() const {
    const auto size = [](const std::array<uint32_t, 3>& axes) {
        return fmt::format("{}x{}x{}", axes[0], axes[1], axes[2]);
    };
    std::string text = arguments ? "indirect " : "";
    if (kind == LaunchKind::Dispatch) {
        text += groups ? fmt::format("dispatch of {} groups", size(*groups)) : "dispatch of groups";
        return shaders.empty() ? text : fmt::format("{} of {}", text, size(shaders[0].groupSize));
    }
    text += "draw";
    if (vertices) text += fmt::format(" of {} {}", *vertices, indices ? "indices" : "vertices");
    if (instances > 1U) text += fmt::format(", {} instances", *instances);
    return primitive.empty() ? text : fmt::format("{}, {}", text, primitive);
}

}  // namespace gpuscope::decode
