// Reads one line of GCN or RDNA assembly, in LLVM's syntax, into an opcode and operands.
//
// Both GCN decoders produce text, and this gives it meaning. LLVM's text is stable from release to release, while its
// operand tables are private to it.
#pragma once

#include <unordered_map>

#include "decode/chips/chip.h"
#include "decode/isa/instruction.h"

namespace gpuscope::decode {

class GcnAssemblyReader {
public:
    GcnAssemblyReader(Generation generation, uint32_t waveSize) : generation_(generation), waveSize_(waveSize) {}

    // Fills in the opcode, flow and operands from `instruction.text`.
    void read(Instruction& instruction);

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    const Opcode& readOperation(const Instruction& instruction, std::string_view part);
    void markAccess(const Instruction& instruction, const Opcode& opcode, size_t first);
    void addImplicit(const Opcode& opcode);

    Generation generation_;
    uint32_t waveSize_;
    std::unordered_map<std::string, const Opcode*, Hash, std::equal_to<>> opcodes_;  // Spares gcnOpcode's lock.
    std::vector<Operand> operands_;
};

}  // namespace gpuscope::decode
