#include "decode/texel/element.h"

#include <fmt/core.h>
#include <gpuscope/plugin.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "decode/texel/numbers.h"

namespace gpuscope::decode {
namespace {

bool isSrgb(const TexelFormat& format, size_t field) {
    return format.packing == Packing::Plain ? format.fields[field].number == TexelNumber::Srgb : field < 3;
}

}  // namespace

void decodeElements(const TexelFormat& format, const std::byte* bytes, std::span<Rgba> out) {
    const size_t count = out.size() / (format.blockWidth * format.blockHeight);
    if (format.packing == Packing::Blocks) {
        if (!format.decoder) throw std::runtime_error(fmt::format("no plugin that is loaded decodes {}", format.name));
        std::vector<float> values(out.size() * 4);
        if (!format.decoder->decode(format.decoder, reinterpret_cast<const uint8_t*>(bytes), count, values.data()))
            throw std::runtime_error(fmt::format("the plugin for {} failed", format.name));
        for (size_t i = 0; i < out.size(); ++i) std::copy_n(&values[i * 4], 4, out[i].begin());
        return;
    }
    for (size_t i = 0; i < count; ++i) {
        const Element element = elementAt(bytes + i * format.bytesPerElement, format.bytesPerElement);
        if (format.packing == Packing::Plain) {
            for (size_t f = 0; f < 4; ++f)
                out[i][f] =
                    format.fields[f].bits ? numberOf(format.fields[f], bitsIn(element, format.fields[f])) : f == 3;
        } else if (format.packing == Packing::SharedExponent) {
            const auto [red, green, blue] = sharedExponentValues(uint32_t(element));
            out[i] = {red, green, blue, 1};
        } else {
            const auto byte = [&](unsigned index) {
                return uint8_t(element >> 8 * (index ^ (format.packing == Packing::PairGrgb))) / 255.0;
            };
            out[2 * i] = {byte(0), byte(1), byte(2), 1};
            out[2 * i + 1] = {byte(0), byte(3), byte(2), 1};
        }
    }
}

Rgba linearised(const TexelFormat& format, Rgba fields) {
    for (size_t f = 0; format.srgb && f < 4; ++f)
        if (isSrgb(format, f)) fields[f] = srgbToLinear(fields[f]);
    return fields;
}

Rgba srgbEncoded(const TexelFormat& format, Rgba fields) {
    for (size_t f = 0; format.srgb && f < 4; ++f)
        if (isSrgb(format, f)) fields[f] = linearToSrgb(fields[f]);
    return fields;
}

Rgba linearFields(const TexelFormat& format, const std::byte* element, uint32_t x, uint32_t y) {
    if (format.blockWidth * format.blockHeight == 1) {
        Rgba fields{};
        decodeElements(format, element, {&fields, 1});
        return linearised(format, fields);
    }
    std::vector<Rgba> block(size_t{format.blockWidth} * format.blockHeight);
    decodeElements(format, element, block);
    return linearised(format, block[y % format.blockHeight * format.blockWidth + x % format.blockWidth]);
}

Element packFields(const TexelFormat& format, const Rgba& fields) {
    if (format.packing == Packing::SharedExponent) return sharedExponentBits({fields[0], fields[1], fields[2]});
    Element element = 0;
    for (size_t f = 0; f < 4; ++f)
        if (format.fields[f].bits) element |= Element{bitsOf(format.fields[f], fields[f])} << format.fields[f].shift;
    return element;
}

}  // namespace gpuscope::decode
