// How one 32-bit word of a register, packet or descriptor splits into named fields, and such a word decoded.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::decode {

struct EnumValue {
    uint32_t value;
    std::string_view name;
};

enum class FieldType : uint8_t {
    Number,
    Float,
    Address,  // Some bits of a GPU address.
};

struct Field {
    std::string_view name;
    uint8_t low = 0;
    uint8_t bits = 32;
    FieldType type = FieldType::Number;
    std::span<const EnumValue> values;

    uint32_t mask() const { return (~0U >> (32 - bits)) << low; }
    uint32_t extract(uint32_t word) const { return (word & mask()) >> low; }
    // Empty when the value has no name.
    std::string_view valueName(uint32_t value) const;
};

struct WordFormat {
    std::string name;
    std::span<const Field> fields;

    const Field* field(std::string_view fieldName) const;
};

// The views point into tables that live as long as the program.
struct DecodedField {
    const Field* format;
    uint32_t value;

    std::string_view name() const { return format->name; }
    // "FRAG_LESS (1)", "0.5", "0x12f00" or "7".
    std::string text() const;
};

struct DecodedWord {
    std::string name;
    uint32_t value = 0;
    std::optional<uint32_t> registerOffset;  // In bytes, where the word is a register's value.
    std::vector<DecodedField> fields;

    std::optional<uint32_t> field(std::string_view fieldName) const;
    // The fields on one line, "Z_ENABLE=1 ZFUNC=FRAG_LESS (1)", less those that are zero and have no named value.
    std::string summary() const;
};

DecodedWord decodeWord(const WordFormat& format, uint32_t value);

}  // namespace gpuscope::decode
