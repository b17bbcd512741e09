#include "decode/texel/format.h"

#include <gpuscope/plugin.h>

#include <algorithm>
#include <cctype>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

// In the order of TexelNumber.
constexpr std::string_view kNumberNames[] = {"UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "FLOAT", "SRGB"};

struct BlockFamily {
    std::string_view prefix;
    uint32_t bytes;
    std::string_view numbers;
};

constexpr BlockFamily kBlockFamilies[] = {
    {"BC1_RGB_", 8, "UNORM SRGB"},     {"BC1_RGBA_", 8, "UNORM SRGB"},    {"BC2_", 16, "UNORM SRGB"},
    {"BC3_", 16, "UNORM SRGB"},        {"BC4_", 8, "UNORM SNORM"},        {"BC5_", 16, "UNORM SNORM"},
    {"BC6H_", 16, "UFLOAT SFLOAT"},    {"BC7_", 16, "UNORM SRGB"},        {"ETC2_RGB8_", 8, "UNORM SRGB"},
    {"ETC2_RGB8A1_", 8, "UNORM SRGB"}, {"ETC2_RGBA8_", 16, "UNORM SRGB"}, {"EAC_R11_", 8, "UNORM SNORM"},
    {"EAC_RG11_", 16, "UNORM SNORM"},
};

TexelFormat blocks(std::string name, uint32_t bytes, uint32_t width, uint32_t height,
                   Packing packing = Packing::Blocks) {
    const bool srgb = name.ends_with("_SRGB");
    return {.name = std::move(name),
            .bytesPerElement = bytes,
            .blockWidth = width,
            .blockHeight = height,
            .packing = packing,
            .srgb = srgb};
}

std::optional<TexelFormat> blockFormatNamed(std::string name) {
    std::string_view rest = name;
    for (const BlockFamily& family : kBlockFamilies)
        if (rest.starts_with(family.prefix) &&
            std::ranges::count(text::split(family.numbers, ' '), rest.substr(family.prefix.size())))
            return blocks(name, family.bytes, 4, 4);
    if (name == "R8G8_B8G8_UNORM") return blocks(name, 4, 2, 1, Packing::PairRgbg);
    if (name == "G8R8_G8B8_UNORM") return blocks(name, 4, 2, 1, Packing::PairGrgb);
    if (!text::consume(rest, "ASTC_")) return std::nullopt;
    const int64_t width = text::takeNumber(rest).value_or(0);
    const int64_t height = text::consume(rest, "X") ? text::takeNumber(rest).value_or(0) : 0;
    if (height < 4 || width < height || width > 12 || !text::isAnyOf(rest, {"_UNORM", "_SRGB", "_FLOAT"}))
        return std::nullopt;
    std::ranges::replace(name, 'X', 'x');
    return blocks(name, 16, uint32_t(width), uint32_t(height));
}

bool isValid(const TexelField& field) {
    if (field.number == TexelNumber::Float)
        return field.bits == 32 || field.bits == 16 || field.bits == 11 || field.bits == 10;
    return field.bits > 1 || field.number != TexelNumber::Snorm;
}

// Adds the fields of "R5G6B5".
bool addFields(TexelFormat& format, std::string_view letters, TexelNumber number, unsigned& count, unsigned& shift) {
    while (!letters.empty()) {
        const char letter = letters[0];
        letters.remove_prefix(1);
        const int64_t bits = text::takeNumber(letters).value_or(0);
        if (bits < 1 || bits > 32 || shift + bits > 128) return false;
        const TexelField field{uint8_t(shift), uint8_t(bits),
                               number == TexelNumber::Srgb && letter == 'A' ? TexelNumber::Unorm : number};
        shift += unsigned(bits);
        if (letter == 'X') continue;
        if (count == format.fields.size() || !isValid(field)) return false;
        const auto channel = Channel(count);
        format.fields[count++] = field;
        Swizzle& swizzle = format.swizzle;
        if (const size_t colour = std::string_view("RGBA").find(letter); colour < 4) {
            swizzle[colour] = channel;
        } else if (letter == 'L' || letter == 'I') {
            swizzle = {channel, channel, channel, letter == 'I' ? channel : swizzle[3]};
        } else if (letter == 'Z') {
            swizzle = {channel, swizzle[0], Channel::Zero, Channel::One};
            format.hasDepth = true;
        } else if (letter == 'S') {
            swizzle[format.hasDepth] = channel;
            format.hasStencil = true;
        } else {
            return false;
        }
    }
    return true;
}

}  // namespace

uint64_t TexelFormat::bytesOf(uint32_t width, uint32_t height) const {
    return (uint64_t{width} + blockWidth - 1) / blockWidth * ((uint64_t{height} + blockHeight - 1) / blockHeight) *
           bytesPerElement;
}

TexelFormat TexelFormat::swizzled(const Swizzle& view) const {
    TexelFormat result = *this;
    for (size_t i = 0; i < view.size(); ++i)
        result.swizzle[i] = view[i] <= Channel::W ? swizzle[size_t(view[i])] : view[i];
    return result;
}

TexelFormat TexelFormat::asSrgb(bool encoded) const {
    if (!encoded || packing != Packing::Plain || !name.ends_with("_UNORM")) return *this;
    return formatNamed(name.substr(0, name.rfind('_')) + "_SRGB").value();
}

std::optional<TexelFormat> formatNamed(std::string_view name) {
    TexelFormat format{.name = std::string(name),
                       .swizzle = {Channel::Zero, Channel::Zero, Channel::Zero, Channel::One}};
    std::ranges::transform(format.name, format.name.begin(), [](uint8_t c) { return std::toupper(c); });
    if (std::optional<TexelFormat> compressed = blockFormatNamed(format.name)) return compressed;
    if (format.name == "R9G9B9E5_FLOAT") return blocks(format.name, 4, 1, 1, Packing::SharedExponent);

    const std::vector<std::string_view> parts = text::split(format.name, '_');
    unsigned count = 0;
    unsigned shift = 0;
    for (size_t i = 0; i + 1 < parts.size(); i += 2) {
        const auto* number = std::ranges::find(kNumberNames, parts[i + 1]);
        if (number == std::end(kNumberNames) ||
            !addFields(format, parts[i], TexelNumber(number - kNumberNames), count, shift))
            return std::nullopt;
    }
    if (parts.size() % 2 || count == 0 || shift % 8) return std::nullopt;
    format.bytesPerElement = shift / 8;
    format.srgb = format.name.ends_with("_SRGB");
    return format;
}

TexelFormat pluginFormat(const GpuscopeTexelFormat& decoder) {
    TexelFormat format = blocks(decoder.name, decoder.block_bytes, decoder.block_width, decoder.block_height);
    format.decoder = &decoder;
    return format;
}

}  // namespace gpuscope::decode
