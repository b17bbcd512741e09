// Between the bytes of one element and the values of its fields X to W.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>

#include "decode/texel/format.h"

namespace gpuscope::decode {

// Doubles hold every 32-bit integer and float exactly.
using Rgba = std::array<double, 4>;

__extension__ using Element = unsigned __int128;

// With a constant size, which the common ones get here, a copy is one instruction.
inline void copyElement(void* to, const void* from, uint32_t size) {
    switch (size) {
    case 1: std::memcpy(to, from, 1); return;
    case 2: std::memcpy(to, from, 2); return;
    case 4: std::memcpy(to, from, 4); return;
    case 8: std::memcpy(to, from, 8); return;
    default: std::memcpy(to, from, size);
    }
}

inline Element elementAt(const std::byte* bytes, uint32_t size) {
    Element element = 0;
    copyElement(&element, bytes, size);
    return element;
}

inline void putElement(std::byte* bytes, Element element, uint32_t size) { copyElement(bytes, &element, size); }

inline Element maskOf(const TexelField& field) { return ((Element{1} << field.bits) - 1) << field.shift; }

inline uint32_t bitsIn(Element element, const TexelField& field) {
    return uint32_t(uint64_t(element >> field.shift) & ((uint64_t{1} << field.bits) - 1));
}

inline Rgba swizzled(const Rgba& fields, const Swizzle& swizzle) {
    const double choices[] = {fields[0], fields[1], fields[2], fields[3], 0, 1};
    return {choices[size_t(swizzle[0])], choices[size_t(swizzle[1])], choices[size_t(swizzle[2])],
            choices[size_t(swizzle[3])]};
}

// Fills `out` with the fields, as stored, of as many elements as it has room for. Each gives its pixels row by row.
void decodeElements(const TexelFormat& format, const std::byte* bytes, std::span<Rgba> out);

// From sRGB to linear and back, in the fields that the format encodes so.
Rgba linearised(const TexelFormat& format, Rgba fields);
Rgba srgbEncoded(const TexelFormat& format, Rgba fields);

// Of the pixel at x and y of a picture, which this element holds.
Rgba linearFields(const TexelFormat& format, const std::byte* element, uint32_t x, uint32_t y);

// The nearest element of one pixel. sRGB is already encoded.
Element packFields(const TexelFormat& format, const Rgba& fields);

}  // namespace gpuscope::decode
