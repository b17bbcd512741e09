// What could make a shader fit its chip better, each with the evidence for it.
#pragma once

#include "decode/analysis/control_flow.h"
#include "decode/analysis/cost.h"
#include "decode/analysis/live_registers.h"
#include "decode/analysis/occupancy.h"
#include "decode/analysis/pointer_origins.h"

namespace gpuscope::decode {

struct Advice {
    std::string_view id;  // Stable, for scripts: "vgpr-step".
    std::string finding;  // What was seen, with its figures.
    std::string remedy;
    std::vector<uint32_t> instructions;
};

struct AdviceInput {
    const Chip& chip;
    const Program& program;
    const ControlFlow& flow;
    const LiveRegisters& live;
    const Cost& cost;
    const Allocation& allocation;
    const Occupancy& occupancy;
    const KernelArguments& arguments;
    const std::vector<PointerOrigin>& pointers;
    std::optional<Spills> spills;
    std::optional<uint64_t> launchItems;
    bool isGraphics = false;  // Its addresses are then mostly the driver's: rings and attributes.
};

std::vector<Advice> findAdvice(const AdviceInput& input);

// "a", or "a or b".
std::string describe(const PointerOrigin& origin, const KernelArguments& arguments);

}  // namespace gpuscope::decode
