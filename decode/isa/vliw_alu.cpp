// ALU clauses: bundles of up to five operations, each bundle followed by its literals (ISA manual, "ALU clauses").
#include <fmt/core.h>

#include <bit>

#include "decode/isa/vliw_line.h"

namespace gpuscope::decode {
namespace {

constexpr uint32_t kLiteral = 253;
constexpr uint32_t kLdsOperation = 0x11;
constexpr unsigned kSourceFields[] = {0, 13, 32};

struct Bundle {
    std::span<const ConstantWindow, 4> windows;
    std::span<const uint32_t> literals;  // All the words that could be.
    size_t literalsUsed = 0;
    unsigned slotsTaken = 0;
};

std::string_view indexName(const VliwLine& line) {
    constexpr std::string_view kNames[] = {"AR", "AR.y", "AR.z", "AR.w", "aL", "global", "global+AR", "?"};
    return kNames[line.field(26, 3)];
}

std::string constantSource(const VliwLine& line, const ConstantWindow& window, uint32_t constant, uint32_t channel,
                           Operand& operand) {
    constant += window.firstConstant;
    const std::string index = operand.relative         ? fmt::format("+{}", indexName(line))
                              : window.indexedConstant ? "+aL"
                                                       : "";
    operand.kind = OperandKind::Constant;
    operand.index = uint16_t(window.buffer);
    operand.value = constant * 4 + channel;
    operand.relative = !index.empty();
    return fmt::format("CB{}{}[{}{}].{}", window.buffer, window.indexedBuffer ? "+IDX" : "", constant, index,
                       "xyzw"[channel]);
}

std::string specialSource(uint32_t selector, uint32_t channel, Bundle& bundle, Operand& operand) {
    constexpr std::string_view kNames[] = {"LDS_OQ_A",
                                           "LDS_OQ_B",
                                           "LDS_OQ_A_POP",
                                           "LDS_OQ_B_POP",
                                           "LDS_DIRECT_A",
                                           "LDS_DIRECT_B",
                                           "",
                                           "",
                                           "TIME_HI",
                                           "TIME_LO",
                                           "MASK_HI",
                                           "MASK_LO",
                                           "HW_WAVE_ID",
                                           "SIMD_ID",
                                           "SE_ID",
                                           "HW_THREADGRP_ID",
                                           "WAVE_ID_IN_GRP",
                                           "NUM_THREADGRP_WAVES",
                                           "HW_ALU_ODD",
                                           "LOOP_IDX",
                                           "",
                                           "PARAM_BASE_ADDR",
                                           "NEW_PRIM_MASK",
                                           "PRIM_MASK_HI",
                                           "PRIM_MASK_LO",
                                           "1_DBL_L",
                                           "1_DBL_M",
                                           "0_5_DBL_L",
                                           "0_5_DBL_M"};
    constexpr uint32_t kFirstNamed = 219;
    const auto constant = [&](OperandKind kind, uint32_t value, std::string text) {
        operand.kind = kind;
        operand.value = value;
        return text;
    };
    switch (selector) {
    case 248: return constant(OperandKind::Integer, 0, "0");
    case 249: return constant(OperandKind::Float, std::bit_cast<uint32_t>(1.0f), "1.0");
    case 250: return constant(OperandKind::Integer, 1, "1");
    case 251: return constant(OperandKind::Integer, UINT32_MAX, "-1");
    case 252: return constant(OperandKind::Float, std::bit_cast<uint32_t>(0.5f), "0.5");
    case kLiteral:
        bundle.literalsUsed = std::max<size_t>(bundle.literalsUsed, channel + 1);
        if (channel >= bundle.literals.size()) return "missing_literal";
        return constant(OperandKind::Integer, bundle.literals[channel],
                        fmt::format("{:#010x}", bundle.literals[channel]));
    case 254: return fmt::format("PV.{}", "xyzw"[channel]);
    case 255: return "PS";
    }
    const bool named = selector - kFirstNamed < std::size(kNames) && !kNames[selector - kFirstNamed].empty();
    return named ? std::string(kNames[selector - kFirstNamed]) : fmt::format("SRC{}", selector);
}

void addSource(VliwLine& line, Bundle& bundle, unsigned number, bool mayNegate, bool absolute) {
    const unsigned at = kSourceFields[number];
    const uint32_t selector = line.field(at, 9);
    const uint32_t channel = line.field(at + 10, 2);
    Operand operand{.read = true,
                    .relative = line.field(at + 9, 1) != 0,
                    .negate = mayNegate && line.field(at + 12, 1),
                    .absolute = absolute};
    std::string text;
    if (selector < 128) {
        operand.kind = OperandKind::Vector;
        operand.index = uint16_t(selector * 4 + channel);
        text = fmt::format("{}.{}", gprName(selector, operand.relative, indexName(line)), "xyzw"[channel]);
    } else if (selector < 192 || (line.isEvergreen() && selector >= 256 && selector < 320)) {
        const size_t window = selector < 192 ? (selector - 128) / 32 : 2 + (selector - 256) / 32;
        text = constantSource(line, bundle.windows[window], selector % 32, channel, operand);
    } else if (selector >= 256 && !line.isEvergreen()) {
        text = fmt::format("C{}.{}", selector - 256, "xyzw"[channel]);
    } else if (selector >= 448) {
        text = fmt::format("Param{}.{}", selector - 448, "xyzw"[channel]);
    } else {
        text = specialSource(selector, channel, bundle, operand);
    }
    line.operand(fmt::format("{0}{1}{2}{1}", operand.negate ? "-" : "", absolute ? "|" : "", text), operand);
}

void addDestination(VliwLine& line, const VliwOpcode& opcode, bool writes) {
    const uint32_t gpr = line.field(53, 7);
    const uint32_t channel = line.field(61, 2);
    const bool relative = line.field(60, 1);
    if (opcode.name == "MOVA_INT" && line.generation() == Generation::Cayman && gpr != 0)
        return line.operand(gpr == 2 || gpr == 3 ? fmt::format("CF_IDX{}", gpr - 2) : fmt::format("MOVA_DST{}", gpr));
    if (!writes) return line.operand(opcode.name.starts_with("MOVA") ? "AR" : "____");
    line.operand(fmt::format("{}.{}", gprName(gpr, relative, indexName(line)), "xyzw"[channel]),
                 {.kind = OperandKind::Vector,
                  .index = uint16_t(gpr * 4 + channel),
                  .written = true,
                  .partial = relative || line.field(29, 2) != 0,
                  .relative = relative});
}

// An operation runs in its destination channel's slot, unless that is taken or only the t slot can run it.
char takeSlot(const VliwLine& line, const VliwOpcode& opcode, Bundle& bundle) {
    const uint32_t channel = line.field(61, 2);
    if (line.generation() != Generation::Cayman && (opcode.transcendental || bundle.slotsTaken >> channel)) return 't';
    bundle.slotsTaken |= 1u << channel;
    return "xyzw"[channel];
}

void decodeOperation(VliwLine& line, Bundle& bundle) {
    constexpr const char* kScales[] = {"", "mul:2", "mul:4", "div:2"};
    const bool threeSources = line.field(47, 3) != 0;
    const bool isLds = threeSources && line.isEvergreen() && line.field(45, 5) == kLdsOperation;
    const unsigned shift = line.generation() == Generation::R600;  // R600 has FOG_MERGE before OMOD.
    const VliwOpcode* opcode = isLds ? line.begin(VliwTable::Lds, line.field(53, 6), "ALU_LDS")
                               : threeSources
                                   ? line.begin(VliwTable::Alu3, line.field(45, 5), "ALU_OP3")
                                   : line.begin(VliwTable::Alu2, line.field(39 + shift, 11 - shift), "ALU_OP2");
    if (!opcode) return;
    line.instruction.slot = takeSlot(line, *opcode, bundle);
    if (!isLds && opcode->sources > 0) addDestination(line, *opcode, threeSources || line.field(36, 1));
    for (unsigned i = 0; i < opcode->sources; ++i)
        addSource(line, bundle, i, !isLds, !threeSources && line.field(32 + i, 1));
    if (isLds) {
        uint32_t offset = 0;
        for (unsigned bit : {25u, 12u, 63u, 60u, 44u, 59u}) offset = offset << 1 | line.field(bit, 1);
        line.numberUnlessZero("offset", offset);
    } else {
        line.flag("clamp", 63);
    }
    if (!threeSources) {
        if (const uint32_t scale = line.field(37 + shift, 2)) line.append(kScales[scale]);
        line.flag("update_exec", 34);
        line.flag("update_pred", 35);
    }
    if (line.field(30, 1)) line.number("pred", line.field(29, 1));
    line.numberUnlessZero("bank_swizzle", line.field(50, 3));
}

}  // namespace

void decodeAluClause(Program& program, size_t begin, size_t end, std::span<const ConstantWindow, 4> windows) {
    while (begin < end) {
        size_t last = begin;
        while (last + 2 < end && !bits(program.words[last], 31, 1)) last += 2;
        Bundle bundle{windows, std::span(program.words).subspan(last + 2, end - last - 2)};
        for (size_t at = begin; at <= last; at += 2) {
            VliwLine line(program, at, 2);
            decodeOperation(line, bundle);
            line.instruction.bundledWithNext = at != last;
            program.instructions.push_back(std::move(line.instruction));
        }
        // Literals come in pairs, and count as part of the bundle's last instruction.
        const size_t literals = std::min((bundle.literalsUsed + 1) / 2 * 2, bundle.literals.size());
        program.instructions.back().size += uint8_t(literals * 4);
        begin = last + 2 + literals;
    }
}

}  // namespace gpuscope::decode
