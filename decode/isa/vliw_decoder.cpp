// The control-flow program: 64-bit instructions from address 0, which name their clauses by address.
#include "decode/isa/vliw_decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bitset>

#include "decode/isa/gcn_decoder.h"
#include "decode/isa/vliw_line.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

struct ControlWord {
    VliwTable table;
    uint32_t number;
    const VliwOpcode* opcode;
    size_t address = 0;      // In words: of the clause, or of the branch's target.
    size_t clauseWords = 0;  // 0 when it runs no clause.
    bool endsProgram = false;

    bool branches() const { return opcode && (opcode->flow == Flow::Branch || opcode->flow == Flow::Call); }
};

ControlWord readControlWord(Generation generation, uint32_t low, uint32_t high) {
    const bool evergreen = generation >= Generation::Evergreen;
    const bool isAlu = bits(high, 29, 1);
    ControlWord word{isAlu ? VliwTable::AluClause : VliwTable::ControlFlow, isAlu       ? bits(high, 26, 4)
                                                                            : evergreen ? bits(high, 22, 8)
                                                                                        : bits(high, 23, 7)};
    word.opcode = findVliwOpcode(generation, word.table, word.number);
    if (!word.opcode) return word;
    word.address = size_t{bits(low, 0, isAlu ? 22 : 24)} * 2;
    word.endsProgram = !isAlu && generation != Generation::Cayman && bits(high, 21, 1);
    if (isAlu && word.opcode->name != "ALU_EXT") {
        word.clauseWords = (size_t{bits(high, 18, 7)} + 1) * 2;
    } else if (text::startsWithAny(word.opcode->name, {"TEX", "VTX", "GDS"})) {
        const uint32_t fourthBit = generation == Generation::R700 ? bits(high, 19, 1) << 3 : 0;
        word.clauseWords = (size_t{evergreen ? bits(high, 10, 6) : bits(high, 10, 3) | fourthBit} + 1) * 4;
    }
    return word;
}

// ALU_EXT sets windows 2 and 3, and the index modes of all four, for the clause instruction that follows it.
void addWindows(VliwLine& line, std::array<ConstantWindow, 4>& windows) {
    const bool extended = line.instruction.opcode->name == "ALU_EXT";
    for (unsigned i = 0; extended && i < 4; ++i) windows[i].indexedBuffer = line.field(4 + 2 * i, 2) != 0;
    for (unsigned i = 0; i < 2; ++i) {
        const unsigned number = i + 2 * extended;
        ConstantWindow& window = windows[number];
        const uint32_t mode = line.field(30 + 2 * i, 2);
        window.buffer = line.field(22 + 4 * i, 4);
        window.firstConstant = line.field(34 + 8 * i, 8) * 16;
        window.indexedConstant = mode == 3;
        if (mode == 0) continue;
        line.append(fmt::format("kcache{}:CB{}[{}:{}]", number, window.buffer, window.firstConstant,
                                window.firstConstant + (mode == 1 ? 15 : 31)));
    }
}

unsigned burstOf(const VliwLine& line) { return line.field(line.isEvergreen() ? 48 : 49, 4) + 1; }

void addExport(VliwLine& line) {
    constexpr const char* kTargets[] = {"PIXEL", "POS", "PARAM", "TYPE3_"};
    constexpr uint32_t kFirstPosition = 60;
    const uint32_t type = line.field(13, 2);
    const uint32_t base = line.field(0, 13);
    line.instruction.encoding = "CF_EXPORT";
    line.operand(
        fmt::format("{}{}", kTargets[type], type == 1 && base >= kFirstPosition ? base - kFirstPosition : base));
    line.swizzled(line.field(15, 7), line.field(22, 1), 32, 4, false, burstOf(line));
}

void addMemoryWrite(VliwLine& line) {
    const bool isRat = line.instruction.opcode->name.starts_with("MEM_RAT");
    const uint32_t type = line.field(13, 2);
    // Before R700 the types with an acknowledgement were reads.
    const bool loads = line.generation() == Generation::R600 && type >= 2;
    line.instruction.encoding = isRat ? "CF_RAT" : "CF_MEM";
    uint32_t selectors[4];
    for (uint32_t i = 0; i < 4; ++i) selectors[i] = line.field(44 + i, 1) ? i : 7;
    line.swizzled(line.field(15, 7), line.field(22, 1), selectors, loads, burstOf(line));
    const VliwOpcode* operation = isRat ? findVliwOpcode(line.generation(), VliwTable::Rat, line.field(4, 6)) : nullptr;
    constexpr uint32_t kCoordinates[] = {0, 1, 2};
    const bool isTyped = operation && operation->name == "STORE_TYPED";
    if (type & 1) line.swizzled(line.field(23, 7), false, std::span(kCoordinates, isTyped ? 3 : 1), false);
    if (isRat) {
        line.append("op:" + (operation ? operation->name : std::to_string(line.field(4, 6))));
        line.number("rat", line.field(0, 4));
        if (const uint32_t mode = line.field(11, 2)) line.number("rat_index", mode - 1);
    } else {
        line.number("base", line.field(0, 13));
        line.number("size", line.field(32, 12));
    }
    line.number("element_words", line.field(30, 2) + 1);
    if (type >= 2 && !loads) line.append("ack");
}

void addControlFields(VliwLine& line, const ControlWord& word) {
    constexpr const char* kConditions[] = {"", "cond:false", "cond:bool", "cond:not_bool"};
    if (word.branches()) line.operand(labelOf({.offset = uint32_t(word.address * 4)}));
    line.numberUnlessZero("pop", line.field(32, 3));
    if (const uint32_t condition = line.field(40, 2)) line.append(kConditions[condition]);
    line.numberUnlessZero("const", line.field(35, 5));
    if (word.opcode->name.ends_with("_VERTEX")) line.numberUnlessZero("stream", line.field(42, 2));
}

Instruction decodeControl(const Program& program, size_t at, const ControlWord& word,
                          std::array<ConstantWindow, 4>& windows) {
    VliwLine line(program, at, 2);
    const bool isAlu = word.table == VliwTable::AluClause;
    if (!line.begin(word.table, word.number, isAlu ? "CF_ALU" : "CF")) return line.instruction;
    if (word.clauseWords != 0) {
        line.append(fmt::format("addr:{:#x}", word.address * 4));
        line.number("count", int64_t(word.clauseWords / (isAlu ? 2 : 4)));
    }
    if (isAlu) {
        addWindows(line, windows);
    } else if (word.opcode->type == InstructionClass::Export) {
        addExport(line);
    } else if (word.opcode->memory != MemoryOperation::None) {
        addMemoryWrite(line);
    } else {
        addControlFields(line, word);
    }
    if (!isAlu) line.flag("valid_pixel", line.isEvergreen() ? 52 : 54);
    if (!line.field(63, 1)) line.append("no_barrier");
    if (word.endsProgram) line.append("end_of_program");
    return line.instruction;
}

// An indexed GPR is the first of an array whose length no field gives. It is taken to reach the last register of the
// same channel that was written and never read by its own name.
void inferArrays(Program& program) {
    std::bitset<kVectorRegisterCount> written, unread;
    for (Instruction& instruction : program.instructions) {
        for (size_t i = 0, count = instruction.operands.size(); i < count; ++i) {
            const Operand operand = instruction.operands[i];
            if (operand.kind != OperandKind::Vector || !operand.read) continue;
            if (!operand.relative) unread.reset(operand.index);
            size_t last = 0;
            for (size_t next = operand.index + 4; operand.relative && next < written.size() && written[next]; next += 4)
                if (unread[next]) last = next;
            for (uint16_t next = operand.index + 4; next <= last; next += 4)
                instruction.operands.push_back({.kind = operand.kind, .index = next, .read = true, .inferred = true});
        }
        for (const Operand& operand : instruction.operands)
            if (operand.kind == OperandKind::Vector && operand.written)
                written[operand.index] = unread[operand.index] = true;
    }
}

}  // namespace

VliwExtent measureVliw(Generation generation, std::span<const uint32_t> words) {
    VliwExtent extent;
    size_t furthestTarget = 0;
    size_t firstClause = SIZE_MAX;
    size_t& at = extent.controlFlowWords;
    // Zeros are NOPs, but this many in a row are memory that holds no program.
    constexpr size_t kMostNops = 32;
    for (size_t nops = 0; !extent.complete && at + 2 <= words.size() && nops < kMostNops;) {
        nops = words[at] == 0 && words[at + 1] == 0 ? nops + 1 : 0;
        const ControlWord word = readControlWord(generation, words[at], words[at + 1]);
        if (word.branches()) furthestTarget = std::max(furthestTarget, word.address);
        if (word.clauseWords != 0 && word.address > at) firstClause = std::min(firstClause, word.address);
        if (word.clauseWords != 0) extent.words = std::max(extent.words, word.address + word.clauseWords);
        const bool ends = word.endsProgram || (word.opcode && text::isAnyOf(word.opcode->name, {"RET", "CF_END"}));
        extent.complete = (ends && furthestTarget <= at) || at + 2 >= firstClause;
        at += 2;
    }
    // LLVM adds a second end after a store that ends the program.
    if (at + 2 <= std::min(firstClause, words.size()) && firstClause != SIZE_MAX && words[at + 1] != 0) at += 2;
    extent.words = std::max(extent.words, at);
    extent.complete &= extent.words <= words.size();
    return extent;
}

void decodeVliw(Program& program) {
    const std::vector<uint32_t>& words = program.words;
    std::vector<Instruction>& all = program.instructions;
    const size_t controlWords = measureVliw(program.generation, words).controlFlowWords;
    std::vector<bool> decoded(controlWords, true);
    decoded.resize(words.size());
    std::vector<uint32_t> indexOfControl;
    std::vector<std::pair<uint32_t, size_t>> branches;
    std::array<ConstantWindow, 4> windows;
    for (size_t at = 0; at < controlWords; at += 2) {
        const ControlWord word = readControlWord(program.generation, words[at], words[at + 1]);
        indexOfControl.push_back(uint32_t(all.size()));
        if (word.branches()) branches.emplace_back(all.size(), word.address / 2);
        all.push_back(decodeControl(program, at, word, windows));
        if (word.clauseWords != 0) {
            const size_t step = word.table == VliwTable::AluClause ? 2 : 4;
            size_t end = word.address;
            // A word belongs to one clause only, which bounds what corrupt code can expand to.
            for (; end < word.address + word.clauseWords && end + step <= words.size() && !decoded[end]; end += step)
                std::fill_n(decoded.begin() + ptrdiff_t(end), step, true);
            step == 2 ? decodeAluClause(program, word.address, end, windows)
                      : decodeFetchClause(program, word.address, end);
            windows = {};
        }
        if (word.endsProgram) all.back().flow = Flow::End;
    }
    for (const auto& [branch, control] : branches) {
        if (control >= indexOfControl.size()) continue;
        all[branch].target = indexOfControl[control];
        all[indexOfControl[control]].labelled = true;
    }
    // Zeros pad clauses to their alignment.
    for (size_t at = 0; at < words.size(); ++at)
        if (!decoded[at] && words[at] != 0) all.push_back(dataInstruction(words, at));
    inferArrays(program);
}

}  // namespace gpuscope::decode
