// The one instruction type: what every decoder makes, and what listings and analyses read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "decode/isa/opcode.h"

namespace gpuscope::decode {

// Scalar registers have one numbering on all generations: s0 to s105, and then these.
namespace sgpr {
constexpr uint16_t kGeneralCount = 106;
constexpr uint16_t kVcc = 106;
constexpr uint16_t kTrapTemporary = 108;
constexpr uint16_t kM0 = 124;
constexpr uint16_t kExec = 126;
constexpr uint16_t kScc = 128;
constexpr uint16_t kFlatScratch = 130;
constexpr uint16_t kXnackMask = 132;
constexpr uint16_t kTrapBase = 134;
constexpr uint16_t kTrapMemory = 136;
constexpr uint16_t kCount = 138;

constexpr std::pair<std::string_view, uint16_t> kPairs[] = {
    {"vcc", kVcc},      {"exec", kExec},      {"flat_scratch", kFlatScratch}, {"xnack_mask", kXnackMask},
    {"tba", kTrapBase}, {"tma", kTrapMemory},
};
}  // namespace sgpr

// Up to Cayman a vector register is one channel of a GPR, numbered 4 * GPR + channel.
constexpr uint16_t kVectorRegisterCount = 512;

enum class OperandKind : uint8_t {
    Scalar,    // `count` registers from `index`.
    Vector,    // Likewise.
    Integer,   // `value`: a literal's bits, or an inline integer.
    Float,     // An inline constant; `value` has its 32-bit form.
    Constant,  // Up to Cayman: word `value` of constant buffer `index`.
    Other,     // off, null, attr0.x, hwreg(...), PV.x: see its text.
};

struct Operand {
    OperandKind kind = OperandKind::Other;
    uint8_t count = 1;
    uint16_t index = 0;
    uint32_t value = 0;
    uint16_t textBegin = 0;  // Its place in Instruction::text.
    uint8_t textLength = 0;  // 0 for an implicit operand.
    bool read : 1 = false;
    bool written : 1 = false;
    bool partial : 1 = false;   // The write may leave some of the old value.
    bool relative : 1 = false;  // An index register is added to it at run time.
    bool inferred : 1 = false;  // The encoding gives no `count`: it comes from the code before.
    bool negate : 1 = false;
    bool absolute : 1 = false;
    bool signExtend : 1 = false;

    bool isRegister() const { return kind == OperandKind::Scalar || kind == OperandKind::Vector; }
    bool isScalar(uint16_t first) const { return kind == OperandKind::Scalar && index == first; }
};

constexpr uint32_t kNoInstruction = UINT32_MAX;

struct Instruction {
    const Opcode* opcode = nullptr;    // Never null once decoded; it lives as long as the process.
    std::string_view encoding;         // The manual's name: "VOP3", "CF_ALU".
    uint32_t offset = 0;               // Bytes from the start of the code.
    uint32_t target = kNoInstruction;  // Where a branch or call goes, as an index in the program.
    uint8_t size = 0;                  // Bytes.
    Flow flow = Flow::Next;
    bool labelled = false;         // Something branches here.
    bool bundledWithNext = false;  // VLIW: the next one issues with it, and both read before either writes.
    char slot = 0;                 // VLIW: x, y, z, w or t.
    std::string text;
    std::vector<Operand> operands;  // In the order of the text; implicit ones (EXEC, SCC, M0) follow.

    std::string_view textOf(const Operand& operand) const;
    // What follows "name:" in the text, or "" for a bare flag such as glc. Nothing when it is absent.
    std::optional<std::string_view> modifier(std::string_view name) const;
    int64_t numericModifier(std::string_view name, int64_t absent = 0) const;

    bool writesScalar(uint16_t index) const;
    bool readsScalar(uint16_t index) const;
};

// "s4", "vcc_lo", "m0".
std::string scalarRegisterName(uint16_t index);

}  // namespace gpuscope::decode
