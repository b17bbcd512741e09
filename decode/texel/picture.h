// The values of a picture's texels, for reading, for display, and in another format.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "decode/texel/element.h"

namespace gpuscope::decode {

// One slice in linear order, with no padding. Every function here throws if `bytes` is too short, or if the format is
// of blocks and has no decoder.
struct Picture {
    TexelFormat format;
    uint32_t width = 0;  // In pixels.
    uint32_t height = 0;
    std::span<const std::byte> bytes;
};

// As a shader reads it: swizzled, and sRGB made linear.
Rgba texelValue(const Picture& picture, uint32_t x, uint32_t y);
// The same for all, four floats a pixel.
std::vector<float> texelValues(const Picture& picture);

struct ValueRange {
    double low = 0;
    double high = 1;
};

// Of the finite values of red, green and blue, as stored.
ValueRange rangeOf(const Picture& picture);
// What shows a picture well: 0 to 1, or -1 to 1 when signed; for integers, depth and stencil, its own range.
ValueRange defaultRange(const Picture& picture);

struct DisplayOptions {
    ValueRange range;  // From black to white.
    // One colour channel alone, or alpha alone, is shown in grey. Without alpha the picture is opaque.
    std::array<bool, 4> channels{true, true, true, true};
};

// Four bytes a pixel, red first. sRGB stays encoded, as a screen expects, and depth and stencil are grey.
std::vector<uint8_t> displayPixels(const Picture& picture, const DisplayOptions& options = {});

struct Converted {
    std::vector<std::byte> bytes;
    // A bit for each byte of an element. The others hold a field that no channel selects, or that `picture` lacks.
    uint32_t knownBytes = 0;
};

// The elements of format `to` in which a shader would read what it reads in `picture`. sRGB counts as UNORM, as it
// does in an upload. Throws when `to` is compressed and `picture` is not the same.
Converted convert(const Picture& picture, const TexelFormat& to);

}  // namespace gpuscope::decode
