#include "decode/registers/word_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace gpuscope::decode {

std::string_view Field::valueName(uint32_t value) const {
    const auto found = std::ranges::find(values, value, &EnumValue::value);
    return found == values.end() ? std::string_view{} : found->name;
}

const Field* WordFormat::field(std::string_view fieldName) const {
    const auto found = std::ranges::find(fields, fieldName, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

std::string DecodedField::text() const {
    if (const std::string_view named = format->valueName(value); !named.empty()) {
        return fmt::format("{} ({})", named, value);
    }
    if (format->type == FieldType::Float && format->bits == 32) return fmt::format("{}", std::bit_cast<float>(value));
    if (format->type == FieldType::Address || value > 0xffff) return fmt::format("{:#x}", value);
    return std::to_string(value);
}

std::optional<uint32_t> DecodedWord::field(std::string_view fieldName) const {
    const auto found = std::ranges::find(fields, fieldName, &DecodedField::name);
    return found == fields.end() ? std::nullopt : std::optional(found->value);
}

std::string DecodedWord::summary() const {
    if (fields.size() == 1 && (fields[0].format->bits == 32 || fields[0].name() == name)) return fields[0].text();
    std::string text;
    for (const DecodedField& each : fields) {
        if (each.value == 0 && each.format->valueName(0).empty()) continue;
        text += fmt::format("{}{}={}", text.empty() ? "" : " ", each.name(), each.text());
    }
    return text;
}

DecodedWord decodeWord(const WordFormat& format, uint32_t value) {
    DecodedWord word{.name = format.name, .value = value};
    word.fields.reserve(format.fields.size());
    for (const Field& field : format.fields) word.fields.push_back({&field, field.extract(value)});
    return word;
}

}  // namespace gpuscope::decode
