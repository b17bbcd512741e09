// Arrays and matrices that a shader indexes at run time, and what the compiler made of each.
#pragma once

#include "decode/isa/program.h"
#include "decode/nir/nir.h"

namespace gpuscope::decode {

enum class IndexLowering : uint8_t {
    Pending,  // Still an indexed variable, and there is no later form to look at.
    Selects,  // Comparisons of the index, that choose among all the elements.
    RelativeAddressing,
    Scratch,
    ComputedAddress,  // A load or store in a buffer, the constants or LDS.
};

struct IndirectAccess {
    std::string variable;  // Empty where the text no longer names it.
    std::string type;
    std::string index;  // The value that indexes it: "ssa_9".
    IndexLowering lowering = IndexLowering::Pending;
    std::vector<uint32_t> lines;
};

std::vector<IndirectAccess> findIndirectAccesses(const NirShader& shader);

// Settles those that are pending, from the same shader's later NIR and its machine code; either may be null. Machine
// code names no variables, so this is inferred from what the whole shader uses.
void inferLowering(std::span<IndirectAccess> accesses, const NirShader* compiled, const Program* program,
                   bool hasScratch);

std::string_view nameOf(IndexLowering lowering);

}  // namespace gpuscope::decode
