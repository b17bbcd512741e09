#include "decode/analysis/memory_operands.h"

#include <algorithm>

namespace gpuscope::decode {
namespace {

bool isVliw(const Instruction& instruction) { return instruction.opcode->name[0] <= 'Z'; }

// SQ_VTX_WORD1.DATA_FORMAT: the integer and float formats that compilers load with.
uint32_t fetchBytes(int64_t format) {
    constexpr uint8_t kBytes[] = {0, 1, 1, 1, 0, 2, 2, 2, 2, 2, 2, 2, 2, 4, 4, 4, 4,  4,
                                  4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 8, 8, 8, 8, 8, 0, 16, 16};
    return format == 47 || format == 48 ? 12 : uint64_t(format) < std::size(kBytes) ? kBytes[format] : 0;
}

}  // namespace

std::vector<const Operand*> addressOperands(const Instruction& instruction) {
    using enum AddressSpace;
    const AddressSpace space = instruction.opcode->space;
    std::vector<const Operand*> found;
    if (space == None || space == Image || space == Scratch || instruction.operands.empty()) return found;
    const bool dataComesFirst = space == Buffer || space == Constant;
    for (const Operand& operand : instruction.operands) {
        if (!operand.read || operand.textLength == 0) continue;
        if (dataComesFirst && operand.textBegin == instruction.operands[0].textBegin) continue;
        const bool isBase = !isVliw(instruction) && (dataComesFirst || operand.kind == OperandKind::Scalar);
        if (found.empty() || isBase) found.push_back(&operand);
    }
    return found;
}

uint32_t accessBytes(const Instruction& instruction) {
    const Opcode& opcode = *instruction.opcode;
    if (opcode.accessBytes || opcode.space == AddressSpace::Image || instruction.operands.empty())
        return opcode.accessBytes;
    if (!isVliw(instruction)) return instruction.operands[0].count * 4u;
    if (const uint32_t bytes = fetchBytes(instruction.numericModifier("format"))) return bytes;
    // MSKOR, which stores bytes and shorts, has its mask in a second channel.
    if (instruction.modifier("op") == "MSKOR") return 4;
    const auto isData = [&](const Operand& each) {
        return each.isRegister() && each.textBegin == instruction.operands[0].textBegin;
    };
    return uint32_t(std::ranges::count_if(instruction.operands, isData)) * 4;
}

}  // namespace gpuscope::decode
