#include "inspect/shaders/shader_usage.h"

#include <fmt/core.h>

namespace gpuscope::inspect {
namespace {

using namespace decode;

std::vector<LineCost> costByLine(const Shader& shader) {
    std::map<std::pair<uint32_t, uint32_t>, LineCost> byPlace;
    for (uint32_t i = 0; !shader.sourceRows.empty() && i < shader.program.instructions.size(); ++i) {
        const SourceRow* row = shader.sourceOf(i);
        if (!row) continue;
        LineCost& line = byPlace.try_emplace({row->file, row->line}, LineCost{row->file, row->line}).first->second;
        line.cost.add(shader.program.instructions[i]);
        line.instructions.push_back(i);
    }
    std::vector<LineCost> lines;
    for (auto& [place, line] : byPlace) lines.push_back(std::move(line));
    return lines;
}

StageUsage usageOfStage(const Shader& shader, const ShaderStage& stage, bool hasScratch) {
    if (!stage.compiled) return {};
    StageUsage usage{findIndirectAccesses(stage.handedOver ? *stage.handedOver : *stage.compiled),
                     inferIsaLinks(*stage.compiled, shader.program, stage.begin, stage.end)};
    inferLowering(usage.indirectAccesses, &*stage.compiled,
                  shader.program.instructions.empty() ? nullptr : &shader.program, hasScratch);
    return usage;
}

}  // namespace

ShaderUsage usageOf(const Shader& shader) {
    const Program& program = shader.program;
    if (program.instructions.empty()) {
        ShaderUsage usage{.allocation = shader.allocation.value_or(Allocation{})};
        for (const ShaderStage& stage : shader.stages) usage.stages.push_back(usageOfStage(shader, stage, false));
        return usage;
    }
    const bool isCompute = shader.hardwareStage == "CS" ||
                           shader.arguments.access != KernelArguments::Access::Unknown ||
                           (!shader.stages.empty() && shader.stages[0].name == "compute");
    const bool isGraphics = !isCompute && !(shader.hardwareStage.empty() && shader.stages.empty());
    ShaderUsage usage{findControlFlow(program), findLiveRegisters(program, isCompute)};
    usage.vectorsAtPeak = liveValuesAt(program, usage.live.vector, usage.live.vector.peakInstruction);
    const uint32_t vcc = program.isVliw() ? 0 : 2;
    usage.allocation =
        shader.allocation.value_or(Allocation{program.waveSize, usage.live.vector.used, usage.live.scalar.used + vcc});
    usage.allocationIsEstimated = !shader.allocation;
    usage.occupancy = findOccupancy(shader.chip, usage.allocation);
    if (program.generation >= Generation::Gfx10) {
        Allocation other = usage.allocation;
        other.waveSize = program.waveSize == 32 ? 64 : 32;
        usage.atOtherWaveSize = findOccupancy(shader.chip, other);
    }
    usage.cost = costOf(program);
    usage.lines = costByLine(shader);
    usage.pointers = findPointerOrigins(program, shader.arguments);
    for (const ShaderStage& stage : shader.stages)
        usage.stages.push_back(usageOfStage(shader, stage, usage.allocation.scratchBytesPerWave > 0));
    usage.advice =
        findAdvice({shader.chip, program, usage.flow, usage.live, usage.cost, usage.allocation, usage.occupancy,
                    shader.arguments, usage.pointers, shader.spills, shader.launchItems, isGraphics});
    return usage;
}

std::vector<Statistic> statisticsOf(const Shader& shader, const ShaderUsage& usage) {
    using enum InstructionClass;
    const Cost& cost = usage.cost;
    const Spills spills = shader.spills.value_or(Spills{});
    int64_t nir = 0;
    for (const ShaderStage& stage : shader.stages)
        nir += stage.compiled ? int64_t(stage.compiled->instructionCount()) : 0;
    return {{"instructions", cost.instructions},
            {"code bytes", cost.bytes},
            {"VGPRs", usage.allocation.vgprs},
            {"live VGPRs", usage.live.vector.peak},
            {"SGPRs", usage.allocation.sgprs},
            {"waves", usage.occupancy.waves},
            {"LDS bytes", usage.allocation.ldsBytes},
            {"scratch bytes", usage.allocation.scratchBytesPerWave / usage.allocation.waveSize},
            {"spills", int64_t{spills.vgprs} + spills.sgprs},
            {"vector ALU", cost.count(VectorAlu)},
            {"scalar ALU", cost.count(ScalarAlu)},
            {"loads", cost.laneAccesses(MemoryOperation::Load)},
            {"stores", cost.laneAccesses(MemoryOperation::Store)},
            {"samples", cost.laneAccesses(MemoryOperation::Sample)},
            {"branches", cost.count(Branch)},
            {"loops", int64_t(usage.flow.loops.size())},
            {"bundles", cost.bundles},
            {"NIR instructions", nir}};
}

std::string vectorRegisterName(const Shader& shader, uint16_t index) {
    return shader.program.isVliw() ? fmt::format("R{}.{}", index / 4, "xyzw"[index % 4]) : fmt::format("v{}", index);
}

}  // namespace gpuscope::inspect
