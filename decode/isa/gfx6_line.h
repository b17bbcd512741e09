// One gfx6 or gfx7 instruction as it is being printed: its words, and the spelling of its operands.
#pragma once

#include <span>
#include <string>

#include "decode/isa/bits.h"
#include "decode/isa/gfx6_opcodes.h"

namespace gpuscope::decode {

class Gfx6Line {
public:
    static constexpr uint32_t kVcc = 106;
    static constexpr uint32_t kLiteral = 255;
    static constexpr uint32_t kFirstVgpr = 256;

    Gfx6Line(Generation generation, std::span<const uint32_t> words, std::string& text)
        : generation_(generation), words_(words), text_(text) {}

    Generation generation() const { return generation_; }
    // Bits 32 and up are in the second word, which the instruction then includes.
    uint32_t field(unsigned first, unsigned count);
    // Words used, or 0 if anything was invalid.
    size_t length() const { return valid_ ? length_ : 0; }
    void reject() { valid_ = false; }
    // Only one-word encodings can be followed by a literal.
    void forbidLiteral() { literalAllowed_ = false; }

    // Starts the text. Null, and the line is rejected, for an unknown opcode.
    const Gfx6Opcode* begin(GcnEncoding encoding, uint32_t number, std::string_view suffix = "");
    void operand(std::string_view text);
    // `code` is the 9-bit source field. A width of 0 prints nothing.
    void source(uint32_t code, unsigned width, bool negate = false, bool absolute = false);
    void scalarRegister(uint32_t code, unsigned width);
    void vgpr(uint32_t index, unsigned width) { source(kFirstVgpr + index, width); }
    void append(std::string_view modifier);
    void flag(std::string_view name, unsigned bit);
    // Left out when it is zero.
    void number(std::string_view name, uint32_t value);

private:
    std::string spell(uint32_t code, unsigned width);
    std::string range(std::string_view file, uint32_t first, unsigned width, uint32_t limit);

    Generation generation_;
    std::span<const uint32_t> words_;
    std::string& text_;
    size_t length_ = 1;
    bool valid_ = true;
    bool literalAllowed_ = true;
    bool hasOperand_ = false;
};

}  // namespace gpuscope::decode
