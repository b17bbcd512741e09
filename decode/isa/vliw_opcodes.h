// The opcodes of R600 to Cayman.
#pragma once

#include "decode/chips/chip.h"
#include "decode/isa/opcode.h"

namespace gpuscope::decode {

enum class VliwTable : uint8_t { ControlFlow, AluClause, Alu2, Alu3, Lds, Gds, Fetch, MemoryRead, Rat };

struct VliwOpcode : Opcode {
    uint8_t sources = 0;
    bool transcendental = false;  // Only the t slot can run it, where there is one.
};

// Null for a number that the generation does not use.
const VliwOpcode* findVliwOpcode(Generation generation, VliwTable table, uint32_t number);

}  // namespace gpuscope::decode
