// Compares shaders line by line, whatever numbers their registers, labels and SSA values were given.
#pragma once

#include "inspect/alignment.h"
#include "inspect/shaders/shader_usage.h"

namespace gpuscope::inspect {

// Indexes of instructions.
std::vector<AlignedLine> alignIsa(const decode::Program& before, const decode::Program& after);
// Indexes of lines. Those that only number things (blocks, edges, hashes) and constants, which are compared where they
// are used, are left out.
std::vector<AlignedLine> alignNir(const decode::NirShader& before, const decode::NirShader& after);

struct StatisticChange {
    std::string_view name;
    int64_t before = 0;
    int64_t after = 0;
};

struct ShaderChange {
    const Shader* before = nullptr;  // Null for a shader that only one side has.
    const Shader* after = nullptr;
    std::vector<StatisticChange> statistics;
    std::vector<std::pair<const ShaderStage*, const ShaderStage*>> stages;  // Those that both have.
    bool codeDiffers = false;
    bool nirDiffers = false;

    bool differs() const;
};

// Pairs shaders by name, in order; or when each side has one, those two. The worst changes come first: waves lost, then
// spills, then growth in proportion. It points into both lists.
std::vector<ShaderChange> compareShaders(std::span<const Shader> before, std::span<const Shader> after);

}  // namespace gpuscope::inspect
