#include "decode/isa/gcn_decoder.h"

#include <fmt/format.h>

#include "decode/isa/gcn_encoding.h"
#include "decode/isa/gfx6_printer.h"

namespace gpuscope::decode {

// ACO uses GFX11's v_swap_b16, which LLVM disassembles only from version 20 on. Bit 7 of a register names its half.
static size_t printSwapOfHalves(uint32_t word, std::string& text) {
    if ((word & 0xfe01ff00) != 0x7e00cd00) return 0;
    const auto half = [](uint32_t field) { return fmt::format("v{}.{}", field & 0x7f, field & 0x80 ? 'h' : 'l'); };
    text = fmt::format("v_swap_b16 {}, {}", half(word >> 17), half(word));
    return 1;
}

GcnDecoder::GcnDecoder(const Chip& chip, uint32_t waveSize)
    : generation_(chip.generation), reader_(chip.generation, waveSize) {
    if (generation_ >= Generation::Gfx8) llvm_.emplace(chip, waveSize);
}

Instruction GcnDecoder::decode(std::span<const uint32_t> words, size_t at) {
    Instruction instruction{.offset = uint32_t(at * 4)};
    const std::span rest = words.subspan(at);
    size_t length = llvm_ ? llvm_->print(rest, instruction.text) : printGfx6(generation_, rest, instruction.text);
    if (length == 0 && generation_ == Generation::Gfx11) length = printSwapOfHalves(rest[0], instruction.text);
    if (length == 0) return dataInstruction(words, at);
    instruction.size = uint8_t(length * 4);
    instruction.encoding = nameOf(gcnEncoding(generation_, rest[0]));
    reader_.read(instruction);
    return instruction;
}

Instruction dataInstruction(std::span<const uint32_t> words, size_t at, size_t count) {
    return {.opcode = &dataOpcode(),
            .offset = uint32_t(at * 4),
            .size = uint8_t(count * 4),
            .text = fmt::format(".long {:#010x}", fmt::join(words.subspan(at, count), ", "))};
}

std::optional<int64_t> gcnBranchDestination(const Program& program, size_t index) {
    const Instruction& branch = program.instructions[index];
    if (branch.flow == Flow::Next || branch.flow == Flow::End) return std::nullopt;
    if (branch.encoding != "SOP1") return branch.offset + 4 + 4 * int64_t{int16_t(program.wordsOf(branch)[0])};

    // Compilers reach far code with s_getpc_b64, an add of the distance to its low half, and then the jump.
    constexpr size_t kReach = 16;
    const Operand& address = branch.operands[branch.opcode->destinations];
    std::optional<int64_t> distance;
    for (size_t i = index; address.kind == OperandKind::Scalar && i-- > 0 && index - i < kReach;) {
        const Instruction& earlier = program.instructions[i];
        if (!earlier.writesScalar(address.index)) continue;
        const std::string& name = earlier.opcode->name;
        if (name == "s_getpc_b64" && distance) return earlier.offset + 4 + *distance;
        if (distance || (name != "s_add_u32" && name != "s_sub_u32")) break;
        if (!earlier.operands[1].isScalar(address.index) || earlier.operands[2].kind != OperandKind::Integer) break;
        distance = int64_t{int32_t(earlier.operands[2].value)} * (name == "s_add_u32" ? 1 : -1);
    }
    return std::nullopt;
}

}  // namespace gpuscope::decode
