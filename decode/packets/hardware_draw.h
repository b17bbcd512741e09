// A packet that starts shaders, with the state that it starts them in.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decode/packets/register_state.h"
#include "decode/packets/shader_launch.h"

namespace gpuscope::decode {

struct IndexBuffer {
    GpuAddress address{};
    uint32_t bytesPerIndex = 2;
};

struct HardwareDraw {
    LaunchKind kind;
    RegisterState registers;
    std::vector<ShaderLaunch> shaders;

    // The counts of an indirect packet are in memory, at this address, and absent below.
    std::optional<GpuAddress> arguments;
    std::optional<uint32_t> vertices;
    std::optional<uint32_t> instances;
    std::string_view primitive;  // "DI_PT_TRILIST", or empty.
    std::optional<IndexBuffer> indices;
    std::optional<std::array<uint32_t, 3>> groups;

    // "draw of 3 vertices, DI_PT_TRILIST" or "dispatch of 4x1x1 groups of 64x1x1".
    std::string summary() const;
};

// Absent for a packet that neither draws nor dispatches.
std::optional<LaunchKind> launchKind(const Packet& packet);

// `state` is the state after the packet has been applied.
HardwareDraw hardwareDraw(const Packet& packet, LaunchKind kind, const RegisterState& state);

}  // namespace gpuscope::decode
