// Decodes R600 to Cayman programs: control flow, and the ALU and fetch clauses that it runs.
#pragma once

#include "decode/isa/program.h"

namespace gpuscope::decode {

// Drivers reserve the last four GPRs as temporaries that last for one clause and belong to no wave.
constexpr uint16_t kFirstClauseTemporary = 124;

struct VliwExtent {
    size_t words = 0;
    size_t controlFlowWords = 0;
    bool complete = false;  // The program's end and all of its clauses are in the words given.
};

VliwExtent measureVliw(Generation generation, std::span<const uint32_t> words);

// Makes the program's instructions from its words.
void decodeVliw(Program& program);

}  // namespace gpuscope::decode
