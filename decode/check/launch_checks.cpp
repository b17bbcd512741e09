#include "decode/check/launch_checks.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuscope::decode {
namespace {

using enum Generation;

// Compute shaders run on the LS stage up to Cayman.
std::string_view vliwStage(HardwareStage stage) { return stage == HardwareStage::Cs ? "LS" : nameOf(stage); }

void checkPresence(const Chip& chip, const HardwareDraw& draw, Findings& findings) {
    const bool isDraw = draw.kind == LaunchKind::Draw;
    const auto starts = [&](const ShaderLaunch& launch) {
        return launch.stage != HardwareStage::Fetch &&
               launch.roles.at(0) == (isDraw ? ShaderRole::Vertex : ShaderRole::Compute);
    };
    if (std::ranges::any_of(draw.shaders, starts)) return;
    // GFX11 has no VS stage.
    const HardwareStage vertexStage = chip.generation >= Gfx11 ? HardwareStage::Gs : HardwareStage::Vs;
    findings.push_back({Rule::MissingShader, codeRegister(chip.generation, isDraw ? vertexStage : HardwareStage::Cs),
                        fmt::format("no packet has set the address of the {} shader", isDraw ? "vertex" : "compute"),
                        "set it before this packet, in the same context"});
}

// R600 to Evergreen divide the register file among the stages beforehand. A wave that needs more waits for ever.
void checkStagePool(const RegisterState& state, const ShaderLaunch& launch, Findings& findings) {
    const bool isDynamic = state.value("SQ_DYN_GPR_CNTL_PS_FLUSH_REQ").value_or(0) >> 8 & 1;
    if (launch.stage == HardwareStage::Fetch || isDynamic) return;
    const std::string field = fmt::format("NUM_{}_GPRS", vliwStage(launch.stage));
    for (const char* holder : {"SQ_GPR_RESOURCE_MGMT_1", "SQ_GPR_RESOURCE_MGMT_2", "SQ_GPR_RESOURCE_MGMT_3"}) {
        const auto pool = state.field(holder, field);
        if (!pool || launch.vgprs <= *pool) continue;
        findings.push_back(
            {Rule::RegisterBudget, fmt::format("{}.{}", holder, field),
             fmt::format("the {} shader declares {} GPRs, but its stage has only {}, so no wave can start",
                         nameOf(launch.stage), launch.vgprs, *pool),
             "move GPRs to this stage from the others"});
    }
}

void checkGroup(const Chip& chip, const ShaderLaunch& launch, bool stateIsWhole, Findings& findings) {
    const auto [x, y, z] = launch.groupSize;
    const uint64_t threads = uint64_t{x} * y * z;
    if (threads == 0 && !stateIsWhole) return;
    constexpr uint32_t kLargestGroup = 1024;
    if (threads == 0 || threads > kLargestGroup) {
        findings.push_back({Rule::GroupSize, chip.usesAmdgpu() ? "COMPUTE_NUM_THREAD_X" : "SPI_COMPUTE_NUM_THREAD_X",
                            fmt::format("a work-group of {}x{}x{} has {} threads", x, y, z, threads),
                            fmt::format("keep the product of the three from 1 to {}", kLargestGroup)});
        return;
    }
    if (chip.generation < Gfx6) return;
    // A group runs on one compute unit, or from GFX10 on at most on a pair: four SIMDs either way.
    constexpr uint32_t kSimds = 4;
    const uint64_t wavesPerSimd = ((threads + launch.waveSize - 1) / launch.waveSize + kSimds - 1) / kSimds;
    const uint64_t available = uint64_t{chip.cores.vgprsPerSimd} * 64 / launch.waveSize / wavesPerSimd;
    if (launch.vgprs <= available) return;
    findings.push_back({Rule::RegisterBudget, "COMPUTE_PGM_RSRC1.VGPRS",
                        fmt::format("a work-group of {} threads puts {} waves on a SIMD, which leaves each {} VGPRs; "
                                    "the shader declares {}, so the group never starts",
                                    threads, wavesPerSimd, available, launch.vgprs),
                        "use a smaller work-group, or compile the kernel for this size"});
}

void checkLds(const Chip& chip, const ShaderLaunch& launch, Findings& findings) {
    const uint32_t most = chip.generation >= Gfx7 ? 65536 : 32768;
    if (launch.ldsBytes <= most) return;
    findings.push_back({Rule::LdsSize, chip.usesAmdgpu() ? "LDS_SIZE" : "SQ_LDS_ALLOC.SIZE",
                        fmt::format("the {} shader asks for {} bytes of LDS, and a work-group can have {}",
                                    nameOf(launch.stage), launch.ldsBytes, most),
                        "use less local memory"});
}

void checkScratch(const RegisterState& state, const ShaderLaunch& launch, bool stateIsWhole, Findings& findings) {
    constexpr uint32_t kScratchEnable = 1;  // The same bit of every stage's RSRC2.
    const char* ring = launch.stage == HardwareStage::Cs ? "COMPUTE_TMPRING_SIZE" : "SPI_TMPRING_SIZE";
    if (!stateIsWhole && !state.value(ring)) return;
    if (!(launch.rsrc2 & kScratchEnable) || (launch.scratchBytesPerWave && state.field(ring, "WAVES").value_or(0)))
        return;
    findings.push_back(
        {Rule::Scratch, ring,
         fmt::format("the {} shader has SCRATCH_EN, but the scratch ring has no room for a wave", nameOf(launch.stage)),
         "set WAVES and WAVESIZE, and give the shader a scratch buffer of their product"});
}

void checkPixelInputs(const RegisterState& state, Findings& findings) {
    constexpr uint32_t kInterpolators = 0x7f;  // PERSP_* and LINEAR_*.
    constexpr uint32_t kLineStipple = 0x80;
    const auto inputs = state.value("SPI_PS_INPUT_ENA");
    if (!inputs || *inputs & (kInterpolators | kLineStipple)) return;
    findings.push_back({Rule::PixelInputs, "SPI_PS_INPUT_ENA",
                        "no PERSP_* or LINEAR_* input is enabled, which hangs the GPU",
                        "enable one, such as LINEAR_CENTER_ENA, even if the shader does not use it"});
}

}  // namespace

std::string resourceRegister(Generation generation, HardwareStage stage) {
    if (generation <= Cayman) return fmt::format("SQ_PGM_RESOURCES_{}", vliwStage(stage));
    return stage == HardwareStage::Cs ? "COMPUTE_PGM_RSRC1" : fmt::format("SPI_SHADER_PGM_RSRC1_{}", nameOf(stage));
}

std::string codeRegister(Generation generation, HardwareStage stage) {
    if (generation <= Cayman) return fmt::format("SQ_PGM_START_{}", vliwStage(stage));
    // A merged stage starts at the address of the stage that it took in.
    if (generation >= Gfx9 && stage == HardwareStage::Gs) stage = HardwareStage::Es;
    if (generation >= Gfx9 && stage == HardwareStage::Hs) stage = HardwareStage::Ls;
    return stage == HardwareStage::Cs ? "COMPUTE_PGM_LO" : fmt::format("SPI_SHADER_PGM_LO_{}", nameOf(stage));
}

void checkLaunches(const Chip& chip, const HardwareDraw& draw, bool stateIsWhole, Findings& findings) {
    if (stateIsWhole) checkPresence(chip, draw, findings);
    for (const ShaderLaunch& launch : draw.shaders) {
        if (launch.stage == HardwareStage::Cs) checkGroup(chip, launch, stateIsWhole, findings);
        checkLds(chip, launch, findings);
        if (chip.generation <= Evergreen) checkStagePool(draw.registers, launch, findings);
        if (chip.generation < Gfx6) continue;
        checkScratch(draw.registers, launch, stateIsWhole, findings);
        if (launch.stage == HardwareStage::Ps) checkPixelInputs(draw.registers, findings);
    }
}

}  // namespace gpuscope::decode
