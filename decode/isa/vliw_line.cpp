#include "decode/isa/vliw_line.h"

#include <fmt/core.h>

#include "decode/isa/gcn_decoder.h"
#include "decode/isa/vliw_decoder.h"

namespace gpuscope::decode {

VliwLine::VliwLine(const Program& program, size_t at, size_t words)
    : instruction{.offset = uint32_t(at * 4), .size = uint8_t(words * 4)},
      generation_(program.generation),
      words_(std::span(program.words).subspan(at, words)) {}

const VliwOpcode* VliwLine::begin(VliwTable table, uint32_t number, std::string_view encoding) {
    const VliwOpcode* opcode = findVliwOpcode(generation_, table, number);
    if (!opcode) {
        const uint32_t offset = instruction.offset;
        instruction = dataInstruction(words_, 0, words_.size());
        instruction.offset = offset;
        return nullptr;
    }
    instruction.opcode = opcode;
    instruction.encoding = encoding;
    instruction.flow = opcode->flow;
    instruction.text = opcode->name;
    return opcode;
}

void VliwLine::operand(std::string_view text, Operand operand) {
    instruction.text += hasOperand_ ? ", " : " ";
    hasOperand_ = true;
    operand.textBegin = uint16_t(instruction.text.size());
    operand.textLength = uint8_t(text.size());
    instruction.text += text;
    instruction.operands.push_back(operand);
}

void VliwLine::swizzled(uint32_t gpr, bool relative, std::span<const uint32_t> selectors, bool isDestination,
                        unsigned burst) {
    std::string text = burst == 1 ? gprName(gpr, relative, "aL") : fmt::format("R[{}:{}]", gpr, gpr + burst - 1);
    text += '.';
    unsigned channels = 0;
    for (size_t i = 0; i < selectors.size(); ++i) {
        text += "xyzw01?_"[selectors[i]];
        if (isDestination ? selectors[i] != 7 : selectors[i] < 4) channels |= 1u << (isDestination ? i : selectors[i]);
    }
    operand(text);
    if (channels == 0) return;
    // One operand for each channel, all with the same text.
    Operand each = instruction.operands.back();
    instruction.operands.pop_back();
    each.kind = OperandKind::Vector;
    each.read = !isDestination;
    each.written = isDestination;
    each.relative = relative;
    each.partial = relative && isDestination;
    for (uint32_t index = gpr * 4; index < std::min<uint32_t>((gpr + burst) * 4, kVectorRegisterCount); ++index) {
        each.index = uint16_t(index);
        if (channels >> index % 4 & 1) instruction.operands.push_back(each);
    }
}

void VliwLine::swizzled(uint32_t gpr, bool relative, unsigned first, unsigned count, bool isDestination,
                        unsigned burst) {
    uint32_t selectors[4];
    for (unsigned i = 0; i < count; ++i) selectors[i] = field(first + 3 * i, 3);
    swizzled(gpr, relative, std::span(selectors, count), isDestination, burst);
}

void VliwLine::append(std::string_view modifier) { instruction.text.append(" ").append(modifier); }

void VliwLine::flag(std::string_view name, unsigned bit) {
    if (field(bit, 1)) append(name);
}

void VliwLine::number(std::string_view name, int64_t value) { append(fmt::format("{}:{}", name, value)); }

void VliwLine::numberUnlessZero(std::string_view name, int64_t value) {
    if (value != 0) number(name, value);
}

std::string gprName(uint32_t gpr, bool relative, std::string_view index) {
    if (relative) return fmt::format("R[{}+{}]", gpr, index);
    return gpr >= kFirstClauseTemporary ? fmt::format("T{}", 127 - gpr) : fmt::format("R{}", gpr);
}

}  // namespace gpuscope::decode
