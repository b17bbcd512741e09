// Decodes GCN and RDNA machine code: with our own printer for gfx6 and gfx7, and with LLVM's from gfx8 on.
#pragma once

#include <optional>

#include "decode/isa/gcn_assembly.h"
#include "decode/isa/llvm_printer.h"
#include "decode/isa/program.h"

namespace gpuscope::decode {

constexpr size_t kLongestGcnInstruction = 5;  // Words.

// One for each thread.
class GcnDecoder {
public:
    GcnDecoder(const Chip& chip, uint32_t waveSize);

    // The instruction that starts at word `at`, or that one word as data.
    Instruction decode(std::span<const uint32_t> words, size_t at);

private:
    Generation generation_;
    std::optional<LlvmPrinter> llvm_;
    GcnAssemblyReader reader_;
};

Instruction dataInstruction(std::span<const uint32_t> words, size_t at, size_t count = 1);

// The byte offset that a branch, a call, or a jump built from s_getpc_b64 leads to.
std::optional<int64_t> gcnBranchDestination(const Program& program, size_t index);

struct OperandLength {
    unsigned least;
    unsigned likely;  // Taken when the registers hold anything at all.
    unsigned most;
};

OperandLength imageAddressLength(std::string_view opcode, bool isArray);

// Sets the length of the vector operands whose encoding gives only their first register.
void inferOperandLengths(Program& program);

}  // namespace gpuscope::decode
