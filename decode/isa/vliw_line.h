// Builds one R600 to Cayman instruction: its text and its operands together.
#pragma once

#include "decode/isa/bits.h"
#include "decode/isa/program.h"
#include "decode/isa/vliw_opcodes.h"

namespace gpuscope::decode {

class VliwLine {
public:
    VliwLine(const Program& program, size_t at, size_t words);

    Generation generation() const { return generation_; }
    bool isEvergreen() const { return generation_ >= Generation::Evergreen; }
    // `first` counts across the instruction's words.
    uint32_t field(unsigned first, unsigned count) const { return bits(words_[first / 32], first % 32, count); }

    // Null for an unknown opcode, and the line is then data.
    const VliwOpcode* begin(VliwTable table, uint32_t number, std::string_view encoding);
    void operand(std::string_view text, Operand operand = {});
    // Prints one GPR with a selector for each channel (0 to 3 for x to w, then 0, 1 and none), as "R2.xy01".
    // A source reads the channels that are selected; a destination is written at each place that selects anything.
    void swizzled(uint32_t gpr, bool relative, std::span<const uint32_t> selectors, bool isDestination,
                  unsigned burst = 1);
    // The same, for `count` three-bit selectors from bit `first` on.
    void swizzled(uint32_t gpr, bool relative, unsigned first, unsigned count, bool isDestination, unsigned burst = 1);
    void append(std::string_view modifier);
    void flag(std::string_view name, unsigned bit);
    void number(std::string_view name, int64_t value);
    void numberUnlessZero(std::string_view name, int64_t value);

    Instruction instruction;

private:
    Generation generation_;
    std::span<const uint32_t> words_;
    bool hasOperand_ = false;
};

// "R3", "T0", "R[3+AR]".
std::string gprName(uint32_t gpr, bool relative, std::string_view index);

// One of the four windows on constant buffers that an ALU clause locks.
struct ConstantWindow {
    uint32_t buffer = 0;
    uint32_t firstConstant = 0;
    bool indexedBuffer = false;
    bool indexedConstant = false;
};

// Both append the instructions in words [begin, end) to the program.
void decodeAluClause(Program& program, size_t begin, size_t end, std::span<const ConstantWindow, 4> windows);
void decodeFetchClause(Program& program, size_t begin, size_t end);

}  // namespace gpuscope::decode
