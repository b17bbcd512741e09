// Which registers hold a value that is still needed, at each instruction.
//
// A register is live at an instruction that reads or writes it, and wherever a later one may read it. For a VGPR this
// is asked of each lane, so a write under a partial EXEC does not end the value that the parked lanes hold.
#pragma once

#include <vector>

#include "decode/isa/program.h"

namespace gpuscope::decode {

// Instructions `first` to `last`, both included, in program order.
struct LiveRange {
    uint32_t first = 0;
    uint32_t last = 0;

    bool operator==(const LiveRange&) const = default;
};

struct LiveFile {
    // For each instruction. Up to Cayman: the GPRs with a live channel, less the clause temporaries.
    std::vector<uint16_t> counts;
    // For each register, up to the last that is used. Up to Cayman: for each channel, at 4 * GPR + channel.
    std::vector<std::vector<LiveRange>> ranges;
    uint32_t peak = 0;
    uint32_t peakInstruction = 0;  // The first that reaches it.
    uint32_t used = 0;             // One more than the highest register, or GPR.

    std::vector<uint16_t> liveAt(uint32_t instruction) const;
};

struct LiveRegisters {
    LiveFile vector;
    LiveFile scalar;  // s0 to s105: not VCC, EXEC or M0.
};

// A compute shader starts with only its ids in vector registers. For any other, the inputs are inferred from the code.
LiveRegisters findLiveRegisters(const Program& program, bool isCompute = false);

// Registers that are live at one instruction and got their values together.
struct LiveValue {
    // The nearest above it in the listing, or for a value that a loop carries, below. None for the shader's inputs.
    uint32_t writer = kNoInstruction;
    std::vector<uint16_t> registers;
};

// What makes up the pressure at an instruction, oldest first.
std::vector<LiveValue> liveValuesAt(const Program& program, const LiveFile& vectors, uint32_t instruction);

}  // namespace gpuscope::decode
