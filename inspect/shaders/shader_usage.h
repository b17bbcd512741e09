// What a shader uses, what it costs, and what could be better.
#pragma once

#include "decode/analysis/advice.h"
#include "decode/nir/indexing.h"
#include "decode/nir/isa_links.h"
#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

struct LineCost {
    uint32_t file = 0;  // Index in Shader::sources.
    uint32_t line = 0;
    decode::Cost cost;
    std::vector<uint32_t> instructions;
};

struct StageUsage {
    // Found in the NIR as handed over, or where that was not printed, as compiled.
    std::vector<decode::IndirectAccess> indirectAccesses;
    std::vector<decode::IsaLink> links;  // To lines of the compiled NIR.
};

struct ShaderUsage {
    decode::ControlFlow flow;
    decode::LiveRegisters live;
    std::vector<decode::LiveValue> vectorsAtPeak;
    decode::Allocation allocation;
    bool allocationIsEstimated = false;  // From the highest registers that the code names.
    decode::Occupancy occupancy;
    // From gfx10 on: what the same registers would allow at the other wave size.
    std::optional<decode::Occupancy> atOtherWaveSize;
    decode::Cost cost;
    std::vector<LineCost> lines;  // By file and line.
    std::vector<decode::PointerOrigin> pointers;
    std::vector<StageUsage> stages;  // As Shader::stages.
    std::vector<decode::Advice> advice;
};

ShaderUsage usageOf(const Shader& shader);

// The figures that shaders are compared by, always the same ones in the same order.
struct Statistic {
    std::string_view name;
    int64_t value = 0;
};

std::vector<Statistic> statisticsOf(const Shader& shader, const ShaderUsage& usage);

// "v4", or up to Cayman "R1.x".
std::string vectorRegisterName(const Shader& shader, uint16_t index);

}  // namespace gpuscope::inspect
