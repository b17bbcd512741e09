#include "vgpu/waves/launch_registers.h"

#include <fmt/core.h>

#include "decode/isa/bits.h"

namespace gpuscope::vgpu {

uint32_t initialMode(const decode::ShaderLaunch& shader) {
    using decode::bits;
    return bits(shader.rsrc1, 12, 8) | bits(shader.rsrc1, 21, 1) << 8 | bits(shader.rsrc1, 23, 1) << 9;
}

std::optional<Launch> launchOf(const decode::RegisterState& registers, const Triple& ends) {
    const auto field = [&](std::string_view name, std::string_view part) {
        return registers.field(name, part).value_or(0);
    };
    const auto value = [&](std::string_view name) { return uint64_t{registers.value(name).value_or(0)}; };
    const auto initiator = [&](std::string_view part) { return field("COMPUTE_DISPATCH_INITIATOR", part); };
    if (!initiator("COMPUTE_SHADER_EN")) return std::nullopt;
    if (initiator("USE_THREAD_DIMENSIONS")) throw std::runtime_error("USE_THREAD_DIMENSIONS is not implemented");
    const auto shaders = decode::shaderLaunches(registers, decode::LaunchKind::Dispatch);
    if (shaders.empty()) throw std::runtime_error("a dispatch was submitted before COMPUTE_PGM_LO was set");

    const auto resource = [&](std::string_view part) { return field("COMPUTE_PGM_RSRC2", part); };
    Launch launch{.shader = shaders[0],
                  .endGroup = ends,
                  .floatMode = initialMode(shaders[0]),
                  .borderColors = (value("TA_CS_BC_BASE_ADDR_HI") << 32 | value("TA_CS_BC_BASE_ADDR")) << 8,
                  .loadsGroupInfo = resource("TG_SIZE_EN") != 0,
                  .loadsScratchOffset = resource("SCRATCH_EN") != 0,
                  .scratchWaves = field("COMPUTE_TMPRING_SIZE", "WAVES")};
    for (size_t axis = 0; axis < 3; ++axis) {
        const char letter = "XYZ"[axis];
        launch.loadsGroupId[axis] = resource(fmt::format("TGID_{}_EN", letter));
        if (!initiator("FORCE_START_AT_000"))
            launch.firstGroup[axis] = uint32_t(value(fmt::format("COMPUTE_START_{}", letter)));
        const uint32_t partial = field(fmt::format("COMPUTE_NUM_THREAD_{}", letter), "NUM_THREAD_PARTIAL");
        launch.lastGroupSize[axis] = initiator("PARTIAL_TG_EN") && partial ? partial : launch.shader.groupSize[axis];
    }
    return launch;
}

}  // namespace gpuscope::vgpu
