#include "decode/isa/gcn_assembly.h"

#include <algorithm>
#include <bit>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

// "7" or "[4:7]", after the register file's letters.
bool readRange(std::string_view word, OperandKind kind, int64_t base, int64_t limit, Operand& operand) {
    const bool bracketed = consume(word, "[");
    if (word.empty() || !isDigit(word[0])) return false;
    const int64_t first = takeNumber(word).value_or(-1);
    const int64_t last = bracketed && consume(word, ":") ? takeNumber(word).value_or(-1) : first;
    if (first < 0 || last < first || last >= limit || last - first >= 32) return false;
    operand.kind = kind;
    operand.index = uint16_t(base + first);
    operand.count = uint8_t(last - first + 1);
    operand.partial = word.starts_with('.');  // v1.l, v1.h
    return true;
}

bool readNumber(std::string_view word, Operand& operand) {
    if (contains(word, ".")) {
        float value = 0;
        if (std::from_chars(word.data(), word.data() + word.size(), value).ec != std::errc{}) return false;
        operand.kind = OperandKind::Float;
        operand.value = std::bit_cast<uint32_t>(value);
        return true;
    }
    const std::optional<int64_t> value = takeNumber(word);
    if (!value || !word.empty()) return false;
    operand.kind = OperandKind::Integer;
    operand.value = uint32_t(*value);
    return true;
}

bool readNamedRegister(std::string_view word, Operand& operand) {
    const auto found = [&](int index, uint8_t count) {
        operand.kind = OperandKind::Scalar;
        operand.index = uint16_t(index);
        operand.count = count;
        return true;
    };
    if (word == "m0") return found(sgpr::kM0, 1);
    if (word == "src_scc") return found(sgpr::kScc, 1);
    if (consume(word, "ttmp")) return readRange(word, OperandKind::Scalar, sgpr::kTrapTemporary, 16, operand);
    for (const auto& [name, first] : sgpr::kPairs) {
        if (!consume(word, name)) continue;
        if (word.empty()) return found(first, 2);
        return (word == "_lo" || word == "_hi") && found(first + (word == "_hi"), 1);
    }
    return false;
}

// Returns whether the word can only be an operand, and not a modifier.
bool readOperand(std::string_view word, Operand& operand) {
    const auto unwrap = [&](std::string_view open) {
        if (word.size() <= open.size() + 1 || !consume(word, open)) return false;
        word.remove_suffix(1);
        return true;
    };
    if (word[0] == 'v' && readRange(word.substr(1), OperandKind::Vector, 0, 256, operand)) return true;
    if (word[0] == 's' && readRange(word.substr(1), OperandKind::Scalar, 0, sgpr::kGeneralCount, operand)) return true;
    if (isDigit(word[word[0] == '-' && word.size() > 1])) return readNumber(word, operand);
    if (unwrap("sext(")) {
        operand.signExtend = true;
    } else if (unwrap("neg(") || (word.size() > 1 && consume(word, "-"))) {
        operand.negate = true;
    } else if (unwrap("|")) {
        operand.absolute = true;
    } else {
        return readNamedRegister(word, operand);
    }
    return readOperand(word, operand);
}

// A word ends at a space or comma outside brackets. The brackets of an address list, [v0, v4], are skipped instead.
size_t wordLength(std::string_view text) {
    int depth = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (c == '(' || c == '[') ++depth;
        if (((c == ')' || c == ']') && --depth < 0) || ((c == ' ' || c == ',') && depth == 0)) return i;
    }
    return text.size();
}

bool keepsOtherLanes(const Instruction& instruction) {
    if (instruction.modifier("dst_unused") == "UNUSED_PRESERVE" && instruction.modifier("dst_sel") != "DWORD")
        return true;
    if (!instruction.modifier("row_mask")) return false;
    return instruction.numericModifier("row_mask") != 0xf || instruction.numericModifier("bank_mask") != 0xf ||
           !(instruction.modifier("bound_ctrl") || instruction.modifier("quad_perm"));
}

}  // namespace

void GcnAssemblyReader::read(Instruction& instruction) {
    operands_.clear();
    const std::string_view line = instruction.text;
    // Gfx11 issues two operations at once as "x :: y".
    const size_t divider = line.starts_with("v_dual") ? line.find(" :: ") : line.npos;
    instruction.opcode = &readOperation(instruction, line.substr(0, divider));
    if (divider != line.npos) readOperation(instruction, line.substr(divider + 4));
    addImplicit(*instruction.opcode);
    instruction.flow = instruction.opcode->flow;
    instruction.operands = operands_;
}

const Opcode& GcnAssemblyReader::readOperation(const Instruction& instruction, std::string_view part) {
    const std::string_view mnemonic = takeUntil(part, ' ');
    auto known = opcodes_.find(mnemonic);
    if (known == opcodes_.end()) known = opcodes_.emplace(mnemonic, &gcnOpcode(mnemonic)).first;
    const Opcode& opcode = *known->second;

    const size_t first = operands_.size();
    bool afterComma = false;
    while (!part.empty()) {
        const size_t length = part[0] == '[' ? 0 : wordLength(part);
        if (length == 0) {
            afterComma |= part[0] == ',';
            part.remove_prefix(1);
            continue;
        }
        Operand operand{.textBegin = uint16_t(part.data() - instruction.text.data()), .textLength = uint8_t(length)};
        const bool certain = readOperand(part.substr(0, length), operand);
        part.remove_prefix(length);
        const bool isExportTarget = opcode.type == InstructionClass::Export && operands_.empty();
        if (certain || afterComma || isExportTarget || part.starts_with(',')) operands_.push_back(operand);
        afterComma = false;
    }
    markAccess(instruction, opcode, first);
    if (opcode.name == "v_dual_cndmask_b32")
        operands_.push_back({.kind = OperandKind::Scalar, .index = sgpr::kVcc, .read = true});
    return opcode;
}

void GcnAssemblyReader::markAccess(const Instruction& instruction, const Opcode& opcode, size_t first) {
    const std::span operands = std::span(operands_).subspan(first);
    size_t destinations = opcode.destinations;
    bool accumulates = opcode.accumulates;
    bool partial = opcode.partial;
    if (opcode.type == InstructionClass::VectorAlu) {
        // From gfx10 v_cmpx writes only EXEC. Before gfx9 a carry shows in the operands and not in the name.
        if (opcode.writesExec && operands.size() == 2) destinations = 0;
        const bool mayCarry =
            startsWithAny(opcode.name, {"v_add_", "v_sub_", "v_subrev_"}) && !contains(opcode.name, "lshl");
        if (operands.size() == 4 && mayCarry) destinations = 2;
        partial |= contains(instruction.text, ":") && keepsOtherLanes(instruction);
    } else if (opcode.type == InstructionClass::Interpolation && generation_ >= Generation::Gfx11) {
        accumulates = false;
    } else if (opcode.memory == MemoryOperation::Atomic && opcode.space != AddressSpace::Lds) {
        destinations = instruction.modifier("glc").has_value();
        accumulates = opcode.space != AddressSpace::Flat && opcode.space != AddressSpace::Global;
    } else if (opcode.type == InstructionClass::VectorMemory && instruction.modifier("lds")) {
        destinations = 0;
    } else if (opcode.type == InstructionClass::Image) {
        // The result is preset when a fetch may fail and leave it unwritten.
        partial = instruction.modifier("tfe") || instruction.modifier("lwe");
    }
    for (size_t i = 0; i < operands.size(); ++i) {
        Operand& operand = operands[i];
        operand.written = i < destinations && operand.isRegister();
        operand.read = i >= destinations || accumulates;
        operand.partial = operand.written && (operand.partial || (partial && i == 0));
    }
}

void GcnAssemblyReader::addImplicit(const Opcode& opcode) {
    const auto add = [&](uint16_t index, uint32_t count, bool read, bool written) {
        if (!read && !written) return;
        operands_.push_back(
            {.kind = OperandKind::Scalar, .count = uint8_t(count), .index = index, .read = read, .written = written});
    };
    const bool boundsLds = opcode.space == AddressSpace::Lds && generation_ < Generation::Gfx9;
    const bool interpolatesInRegisters = generation_ >= Generation::Gfx11 && opcode.name.starts_with("v_interp");
    add(sgpr::kExec, waveSize_ / 32, opcode.readsExec, opcode.writesExec);
    add(sgpr::kVcc, waveSize_ / 32, opcode.readsVcc, false);
    add(sgpr::kScc, 1, opcode.readsScc, opcode.writesScc);
    add(sgpr::kM0, 1, (opcode.readsM0 && !interpolatesInRegisters) || boundsLds, false);
}

}  // namespace gpuscope::decode
