// Machine code of any Radeon generation, decoded into instructions.
#pragma once

#include <span>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/gpu_memory.h"
#include "decode/isa/instruction.h"

namespace gpuscope::decode {

constexpr size_t kMaxCodeBytes = size_t{16} << 20;

struct Program {
    Generation generation = Generation::Gfx8;
    uint32_t waveSize = 64;
    std::vector<uint32_t> words;
    // GCN: in address order. VLIW: each control-flow instruction, and then the clause that it runs.
    std::vector<Instruction> instructions;
    bool truncated = false;  // The code was read from memory, which ended before it did.

    bool isVliw() const { return generation < Generation::Gfx6; }
    std::span<const uint32_t> wordsOf(const Instruction& instruction) const {
        return std::span(words).subspan(instruction.offset / 4, instruction.size / 4);
    }
};

// Decodes all of `words`; what is no instruction becomes data. Gfx8 and later need LLVM, and throw without it.
Program disassemble(const Chip& chip, std::span<const uint32_t> words, uint32_t waveSize = 64);

// Decodes the shader that starts at `address`, as far as its control flow reaches.
Program disassemble(const Chip& chip, const GpuMemory& memory, GpuAddress address, uint32_t waveSize = 64);

// The name that branches use for an instruction: "L_01a4".
std::string labelOf(const Instruction& instruction);

}  // namespace gpuscope::decode
