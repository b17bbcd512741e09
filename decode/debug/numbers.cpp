#include "decode/debug/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

#include "decode/text.h"

namespace gpuscope::decode::debug {
namespace {

using enum Kind;

constexpr NumberFormat kFormats[] = {
    {"hex", Raw, 4, 8},
    {"float", Float, 4, 12},
    {"int", Signed, 4, 11},
    {"uint", Unsigned, 4, 10},
    {"half", Float, 2, 10},
    {"double", Float, 8, 23},
    {"long", Signed, 8, 20},
    {"ulong", Unsigned, 8, 20},
    {"short", Signed, 2, 6},
    {"ushort", Unsigned, 2, 5},
    {"char", Signed, 1, 4},
    {"uchar", Unsigned, 1, 3},
    {"hex8", Raw, 1, 2},
    {"hex16", Raw, 2, 4},
    {"hex64", Raw, 8, 16},
    {"binary", Raw, 4, 32, true},
    {"binary8", Raw, 1, 8, true},
    {"binary16", Raw, 2, 16, true},
    {"binary64", Raw, 8, 64, true},
};

const NumberFormat* findFormat(Kind kind, unsigned bytes, bool isBinary) {
    const auto* found = std::ranges::find_if(kFormats, [&](const NumberFormat& format) {
        return format.kind == kind && format.bytes == bytes && format.isBinary == isBinary;
    });
    return found == std::end(kFormats) ? nullptr : found;
}

}  // namespace

std::string Type::name() const {
    return fmt::format("{}{}{}{}", isPointer && space == Space::Lds ? "local " : "",
                       kind == Raw ? fmt::format("b{}", 8 * bytes) : std::string(findFormat(kind, bytes, false)->name),
                       components > 1 ? std::to_string(components) : "", isPointer ? "*" : "");
}

std::optional<Type> typeNamed(std::string_view name) {
    const std::string word = text::consume(name, "unsigned ") ? "u" + std::string(name) : std::string(name);
    for (const NumberFormat& format : kFormats) {
        std::string_view rest = word;
        if (format.kind != Raw && text::consume(rest, format.name) &&
            text::isAnyOf(rest, {"", "2", "3", "4", "8", "16"}))
            return Type{format.kind, format.bytes, uint8_t(text::leadingNumber(rest).value_or(1))};
    }
    return std::nullopt;
}

int64_t integerOf(const Type& type, uint64_t bits) {
    if (type.isPointer) return int64_t(bits);
    const unsigned spare = 64 - 8 * type.bytes;
    return type.kind == Signed ? int64_t(bits << spare) >> spare : int64_t(bits << spare >> spare);
}

double floatOf(const Type& type, uint64_t bits) {
    if (type.kind == Signed && !type.isPointer) return double(integerOf(type, bits));
    if (type.kind != Float || type.isPointer) return double(uint64_t(integerOf(type, bits)));
    if (type.bytes == 2) return double(std::bit_cast<_Float16>(uint16_t(bits)));
    return type.bytes == 4 ? std::bit_cast<float>(uint32_t(bits)) : std::bit_cast<double>(bits);
}

uint64_t bitsOfFloat(const Type& type, double value) {
    if (type.bytes == 2) return std::bit_cast<uint16_t>(_Float16(value));
    return type.bytes == 4 ? std::bit_cast<uint32_t>(float(value)) : std::bit_cast<uint64_t>(value);
}

std::string NumberFormat::text(uint64_t bits) const {
    const Type type{kind, bytes};
    const int64_t integer = integerOf(type, bits);
    switch (kind) {
    case Raw:
        return isBinary ? fmt::format("{:0{}b}", uint64_t(integer), columns)
                        : fmt::format("{:0{}x}", uint64_t(integer), columns);
    case Unsigned: return std::to_string(uint64_t(integer));
    case Signed: return std::to_string(integer);
    default:
        if (bytes == 2) return fmt::format("{:.5g}", floatOf(type, bits));
        return bytes == 4 ? fmt::format("{}", float(floatOf(type, bits))) : fmt::format("{}", floatOf(type, bits));
    }
}

std::string NumberFormat::textOfAll(uint64_t bits, unsigned size) const {
    std::string all = text(bits);
    for (unsigned at = bytes; at < size; at += bytes) all += ' ' + text(bits >> 8 * at);
    return all;
}

std::span<const NumberFormat> numberFormats() { return kFormats; }

const NumberFormat& formatOf(const Type& type) {
    return type.isPointer ? *findFormat(Raw, 8, false) : *findFormat(type.kind, type.bytes, false);
}

const NumberFormat& formatNamed(std::string_view name, const Type& type) {
    if (const auto* named = std::ranges::find(kFormats, name, &NumberFormat::name); named != std::end(kFormats))
        return *named;
    NumberFormat wanted = formatOf(type);
    for (const char letter : name) {
        if (const size_t size = std::string_view("bhwg").find(letter); size != name.npos) {
            wanted.bytes = uint8_t(1 << size);
        } else if (const size_t kind = std::string_view("xudft").find(letter); kind != name.npos) {
            wanted.kind = Kind(kind % 4);
            wanted.isBinary = letter == 't';
        } else {
            wanted.bytes = 0;
            break;
        }
    }
    if (const NumberFormat* found = findFormat(wanted.kind, wanted.bytes, wanted.isBinary)) return *found;
    std::string names;
    for (const NumberFormat& format : kFormats) names += fmt::format(", {}", format.name);
    throw std::runtime_error(
        fmt::format("there is no format '{}'; there are x, d, u, f and t with the sizes b, h, w and g{}", name, names));
}

}  // namespace gpuscope::decode::debug
