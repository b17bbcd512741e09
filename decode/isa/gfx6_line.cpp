#include "decode/isa/gfx6_line.h"

#include <fmt/core.h>

namespace gpuscope::decode {

uint32_t Gfx6Line::field(unsigned first, unsigned count) {
    const size_t word = first / 32;
    if (word >= words_.size()) return reject(), 0;
    length_ = std::max(length_, word + 1);
    return bits(words_[word], first % 32, count);
}

const Gfx6Opcode* Gfx6Line::begin(GcnEncoding encoding, uint32_t number, std::string_view suffix) {
    const Gfx6Opcode* opcode = findGfx6Opcode(generation_, encoding, number);
    if (!opcode) return reject(), nullptr;
    text_.reserve(48);
    text_.append(opcode->name).append(suffix);
    return opcode;
}

void Gfx6Line::operand(std::string_view text) {
    text_.append(hasOperand_ ? ", " : " ").append(text);
    hasOperand_ = true;
}

void Gfx6Line::source(uint32_t code, unsigned width, bool negate, bool absolute) {
    if (width == 0) return;
    std::string text = spell(code, width);
    const bool isConstant = code >= 128 && code < 248;
    if (absolute) text = '|' + text + '|';
    if (negate) text = isConstant && !absolute ? "neg(" + text + ')' : '-' + text;
    operand(text);
}

void Gfx6Line::scalarRegister(uint32_t code, unsigned width) {
    if (code >= 128 && width > 0) reject();
    source(code, width);
}

void Gfx6Line::append(std::string_view modifier) { text_.append(text_.empty() ? "" : " ").append(modifier); }

void Gfx6Line::flag(std::string_view name, unsigned bit) {
    if (field(bit, 1)) append(name);
}

void Gfx6Line::number(std::string_view name, uint32_t value) {
    if (value != 0) append(fmt::format("{}:{}", name, value));
}

std::string Gfx6Line::range(std::string_view file, uint32_t first, unsigned width, uint32_t limit) {
    if (first + width > limit || (file != "v" && first % std::min(width, 4u) != 0)) reject();
    if (width == 1) return std::string(file) + std::to_string(first);
    return fmt::format("{}[{}:{}]", file, first, first + width - 1);
}

// The ISA manual's table "Scalar operands".
std::string Gfx6Line::spell(uint32_t code, unsigned width) {
    constexpr const char* kPairs[] = {"flat_scratch", "vcc", "tba", "tma"};
    constexpr const char* kFloats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0"};
    constexpr const char* kStatus[] = {"src_vccz", "src_execz", "src_scc", "src_lds_direct"};
    if (code >= kFirstVgpr) return range("v", code - kFirstVgpr, width, 256);
    if (code < 104) return range("s", code, width, 104);
    if (code >= 112 && code < 124) return range("ttmp", code - 112, width, 12);
    if (code < 112 || code == 126 || code == 127) {
        if (width > 2 || (width == 2 && code % 2) || (code < kVcc && generation_ == Generation::Gfx6)) reject();
        const std::string name = code < 112 ? kPairs[(code - 104) / 2] : "exec";
        return width == 2 ? name : name + (code % 2 ? "_hi" : "_lo");
    }
    if (code == 124 && width == 1) return "m0";
    if (code >= 128 && code <= 208) return std::to_string(code <= 192 ? int(code) - 128 : 192 - int(code));
    if (code >= 240 && code < 248) return kFloats[code - 240];
    if (code >= 251 && code < kLiteral) return kStatus[code - 251];
    if (code != kLiteral || !literalAllowed_) reject();
    return fmt::format("{:#x}", field(32, 32));
}

}  // namespace gpuscope::decode
