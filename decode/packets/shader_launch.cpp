#include "decode/packets/shader_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/packets/register_state.h"

namespace gpuscope::decode {
namespace {

using enum HardwareStage;
using enum ShaderRole;

struct StageUse {
    HardwareStage stage;
    std::vector<ShaderRole> roles;
};

std::vector<StageUse> drawStages(const RegisterState& state) {
    const Generation generation = state.generation();
    const auto enabled = [&](std::string_view field) { return state.field("VGT_SHADER_STAGES_EN", field).value_or(0); };
    constexpr uint32_t kFullGeometryShader = 3;
    const bool geometry =
        generation <= Generation::R700 ? state.field("VGT_GS_MODE", "MODE") == kFullGeometryShader : enabled("GS_EN");
    const bool tessellation = enabled("HS_EN"), merged = generation >= Generation::Gfx9;
    const bool primitiveShader = enabled("PRIMGEN_EN");
    const ShaderRole beforeGeometry = tessellation ? TessEvaluation : Vertex;

    std::vector<StageUse> stages;
    if (generation <= Generation::Cayman) stages.push_back({Fetch, {Vertex}});
    if (tessellation && merged) {
        stages.push_back({Hs, {Vertex, TessControl}});
    } else if (tessellation) {
        stages.push_back({Ls, {Vertex}});
        stages.push_back({Hs, {TessControl}});
    }
    if (geometry && merged) {
        stages.push_back({Gs, {beforeGeometry, Geometry}});
    } else if (geometry) {
        stages.push_back({Es, {beforeGeometry}});
        stages.push_back({Gs, {Geometry}});
    } else {
        stages.push_back({primitiveShader ? Gs : Vs, {beforeGeometry}});
    }
    if (geometry && !primitiveShader) stages.push_back({Vs, {GeometryCopy}});
    stages.push_back({Ps, {Fragment}});
    return stages;
}

std::optional<ShaderLaunch> vliwLaunch(const RegisterState& state, HardwareStage stage) {
    // Compute shaders run on the LS stage.
    const std::string_view name = stage == Cs ? "LS" : nameOf(stage);
    const auto start = state.value(fmt::format("SQ_PGM_START_{}", name));
    if (!start) return std::nullopt;
    const std::string resources = fmt::format("SQ_PGM_RESOURCES_{}", name);
    ShaderLaunch launch{.stage = stage, .code = GpuAddress{uint64_t{*start} << 8}};
    launch.rsrc1 = state.value(resources).value_or(0);
    launch.rsrc2 = state.value(fmt::format("SQ_PGM_RESOURCES_2_{}", name)).value_or(0);
    launch.vgprs = state.field(resources, "NUM_GPRS").value_or(0);
    launch.scratchBytesPerWave =
        4 * launch.waveSize * (state.value(fmt::format("SQ_{}TMP_RING_ITEMSIZE", name)).value_or(0) & 0x7fff);
    if (stage == Cs || stage == Ls || stage == Hs)
        launch.ldsBytes = 4 * state.field("SQ_LDS_ALLOC", "SIZE").value_or(0);
    if (stage == Ps) launch.interpolants = state.field("SPI_PS_IN_CONTROL_0", "NUM_INTERP").value_or(0);
    for (size_t axis = 0; stage == Cs && axis < 3; ++axis) {
        launch.groupSize[axis] = state.value(fmt::format("SPI_COMPUTE_NUM_THREAD_{}", "XYZ"[axis])).value_or(0);
    }
    return launch;
}

// The byte offsets of a stage's registers. The headers give some of them two names, so names would not do.
struct StageRegisters {
    HardwareStage stage;
    Generation from;
    uint32_t code;
    uint32_t userData;
    uint32_t firstPair = 0;  // Of a merged stage: what goes into s0 and s1.
};

// The last row that applies holds.
constexpr StageRegisters kStageRegisters[] = {
    {Ps, Generation::Gfx6, 0xb020, 0xb030},          {Vs, Generation::Gfx6, 0xb120, 0xb130},
    {Gs, Generation::Gfx6, 0xb220, 0xb230},          {Es, Generation::Gfx6, 0xb320, 0xb330},
    {Hs, Generation::Gfx6, 0xb420, 0xb430},          {Ls, Generation::Gfx6, 0xb520, 0xb530},
    {Cs, Generation::Gfx6, 0xb830, 0xb900},          {Gs, Generation::Gfx9, 0xb210, 0xb330, 0xb208},
    {Hs, Generation::Gfx9, 0xb410, 0xb430, 0xb408},  {Gs, Generation::Gfx10, 0xb320, 0xb230, 0xb208},
    {Hs, Generation::Gfx10, 0xb520, 0xb430, 0xb408}, {Gs, Generation::Gfx11, 0xb320, 0xb230, 0xb220},
    {Hs, Generation::Gfx11, 0xb520, 0xb430, 0xb420},
};
constexpr size_t kMergedSystemSgprs = 8;

bool isWave32(const RegisterState& state, HardwareStage stage) {
    const std::string_view holder = stage == Cs   ? "COMPUTE_DISPATCH_INITIATOR"
                                    : stage == Ps ? "SPI_PS_IN_CONTROL"
                                                  : "VGT_SHADER_STAGES_EN";
    return state.field(holder, fmt::format("{}_W32_EN", nameOf(stage))).value_or(0);
}

std::optional<ShaderLaunch> gcnLaunch(const RegisterState& state, HardwareStage stage) {
    const Generation generation = state.generation();
    StageRegisters place{};
    for (const StageRegisters& row : kStageRegisters) {
        if (row.stage == stage && row.from <= generation) place = row;
    }
    const auto low = state.value(place.code);
    if (!low) return std::nullopt;
    const uint64_t high = state.value(place.code + 4).value_or(0) & 0xff;
    ShaderLaunch launch{.stage = stage, .code = GpuAddress{high << 40 | uint64_t{*low} << 8}};

    const auto rsrc = [&](int number) {
        return stage == Cs ? fmt::format("COMPUTE_PGM_RSRC{}", number)
                           : fmt::format("SPI_SHADER_PGM_RSRC{}_{}", number, nameOf(stage));
    };
    const std::string rsrc1 = rsrc(1), rsrc2 = rsrc(2);
    const auto second = [&](std::string_view field) { return state.field(rsrc2, field).value_or(0); };
    launch.rsrc1 = state.value(rsrc1).value_or(0);
    launch.rsrc2 = state.value(rsrc2).value_or(0);
    launch.waveSize = isWave32(state, stage) ? 32 : 64;
    launch.vgprs = (state.field(rsrc1, "VGPRS").value_or(0) + 1) * (launch.waveSize == 32 ? 8 : 4);
    if (generation < Generation::Gfx10) launch.sgprs = (state.field(rsrc1, "SGPRS").value_or(0) + 1) * 8;

    const uint32_t ldsUnit = generation == Generation::Gfx6 ? 256 : 512;
    const uint32_t pixelLdsUnit = generation >= Generation::Gfx11 ? 1024 : ldsUnit;
    launch.ldsBytes = second("LDS_SIZE") * ldsUnit + second("EXTRA_LDS_SIZE") * pixelLdsUnit;
    if (second("SCRATCH_EN")) {
        const auto size = state.field(stage == Cs ? "COMPUTE_TMPRING_SIZE" : "SPI_TMPRING_SIZE", "WAVESIZE");
        launch.scratchBytesPerWave = size.value_or(0) * (generation >= Generation::Gfx11 ? 256 : 1024);
    }

    if (place.firstPair) {
        launch.userSgprs = {state.value(place.firstPair), state.value(place.firstPair + 4)};
        launch.userSgprs.resize(kMergedSystemSgprs);
    }
    const uint32_t most = stage == Cs || generation < Generation::Gfx9 ? 16 : 32;
    const uint32_t count = std::min(second("USER_SGPR") | second("USER_SGPR_MSB") << 5, most);
    for (uint32_t index = 0; index < count; ++index)
        launch.userSgprs.push_back(state.value(place.userData + 4 * index));

    if (stage == Ps) launch.interpolants = state.field("SPI_PS_IN_CONTROL", "NUM_INTERP").value_or(0);
    for (size_t axis = 0; stage == Cs && axis < 3; ++axis) {
        launch.groupSize[axis] =
            state.field(fmt::format("COMPUTE_NUM_THREAD_{}", "XYZ"[axis]), "NUM_THREAD_FULL").value_or(0);
    }
    return launch;
}

}  // namespace

std::string_view nameOf(HardwareStage stage) {
    constexpr std::string_view kNames[] = {"FS", "LS", "HS", "ES", "GS", "VS", "PS", "CS"};
    return kNames[size_t(stage)];
}

std::string_view nameOf(ShaderRole role) {
    constexpr std::string_view kNames[] = {"vertex",   "tessellation control", "tessellation evaluation",
                                           "geometry", "geometry copy",        "fragment",
                                           "compute"};
    return kNames[size_t(role)];
}

std::vector<ShaderLaunch> shaderLaunches(const RegisterState& state, LaunchKind kind) {
    std::vector<ShaderLaunch> launches;
    for (StageUse& use : kind == LaunchKind::Draw ? drawStages(state) : std::vector<StageUse>{{Cs, {Compute}}}) {
        auto launch =
            state.generation() <= Generation::Cayman ? vliwLaunch(state, use.stage) : gcnLaunch(state, use.stage);
        if (!launch) continue;
        launch->roles = std::move(use.roles);
        launches.push_back(std::move(*launch));
    }
    return launches;
}

}  // namespace gpuscope::decode
