#include "decode/isa/instruction.h"

#include <fmt/core.h>

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::decode {

std::string_view Instruction::textOf(const Operand& operand) const {
    return std::string_view(text).substr(operand.textBegin, operand.textLength);
}

std::optional<std::string_view> Instruction::modifier(std::string_view name) const {
    for (size_t at = text.find(name, 1); at != text.npos; at = text.find(name, at + 1)) {
        if (text[at - 1] != ' ') continue;
        std::string_view rest = std::string_view(text).substr(at + name.size());
        if (rest.empty() || rest[0] == ' ' || text::consume(rest, ":")) return text::takeUntil(rest, ' ');
    }
    return std::nullopt;
}

int64_t Instruction::numericModifier(std::string_view name, int64_t absent) const {
    return text::leadingNumber(modifier(name).value_or("")).value_or(absent);
}

static bool covers(const Operand& operand, uint16_t index) {
    return operand.kind == OperandKind::Scalar && index >= operand.index && index < operand.index + operand.count;
}

bool Instruction::writesScalar(uint16_t index) const {
    return std::ranges::any_of(operands, [&](const Operand& each) { return each.written && covers(each, index); });
}

bool Instruction::readsScalar(uint16_t index) const {
    return std::ranges::any_of(operands, [&](const Operand& each) { return each.read && covers(each, index); });
}

std::string scalarRegisterName(uint16_t index) {
    if (index < sgpr::kGeneralCount) return fmt::format("s{}", index);
    if (index >= sgpr::kTrapTemporary && index < sgpr::kM0) return fmt::format("ttmp{}", index - sgpr::kTrapTemporary);
    if (index == sgpr::kM0) return "m0";
    if (index == sgpr::kScc) return "scc";
    for (const auto& [name, first] : sgpr::kPairs)
        if (first == (index & ~1)) return fmt::format("{}_{}", name, index & 1 ? "hi" : "lo");
    return "null";
}

}  // namespace gpuscope::decode
