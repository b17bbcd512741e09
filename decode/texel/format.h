// Texel formats: which bits of an element are which channel, and what number they stand for.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "decode/chips/chip.h"

struct GpuscopeTexelFormat;

namespace gpuscope::decode {

// Where a shader's x, y, z or w comes from.
enum class Channel : uint8_t { X, Y, Z, W, Zero, One };

using Swizzle = std::array<Channel, 4>;

// A Float of 11 or 10 bits has no sign.
enum class TexelNumber : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float, Srgb };

struct TexelField {
    uint8_t shift = 0;  // From the lowest bit of the element, read as a little-endian number.
    uint8_t bits = 0;   // 0: the format has no such field.
    TexelNumber number = TexelNumber::Unorm;
};

enum class Packing : uint8_t {
    Plain,
    SharedExponent,  // Three mantissas, then their exponent.
    PairRgbg,        // Two pixels that share red and blue.
    PairGrgb,
    Blocks,  // Compressed, or otherwise a plugin's to decode.
};

struct TexelFormat {
    std::string name;
    uint32_t bytesPerElement = 0;
    uint32_t blockWidth = 1;
    uint32_t blockHeight = 1;
    Packing packing = Packing::Plain;
    std::array<TexelField, 4> fields;  // X, Y, Z and W.
    Swizzle swizzle{Channel::X, Channel::Y, Channel::Z, Channel::W};
    bool srgb = false;
    bool hasDepth = false;                         // In red.
    bool hasStencil = false;                       // In green beside depth, and otherwise in red.
    const GpuscopeTexelFormat* decoder = nullptr;  // For Blocks, once a plugin is found.

    bool isInteger() const { return fields[0].number == TexelNumber::Uint || fields[0].number == TexelNumber::Sint; }
    uint64_t bytesOf(uint32_t width, uint32_t height) const;
    // As a shader sees it through `view`, whose X to W are this format's red to alpha.
    TexelFormat swizzled(const Swizzle& view) const;
    // If `encoded`, its twin with sRGB colours, where there is one. OpenGL's pixel formats do not say so themselves.
    TexelFormat asSrgb(bool encoded) const;
};

// A name lists the fields from the lowest bits up: R8G8B8A8_SRGB, B5G6R5_UNORM, Z24_UNORM_S8_UINT, R9G9B9E5_FLOAT, with
// L for luminance, I for intensity and X for padding. Or it is that of a compressed format: BC7_UNORM, ASTC_6x5_SRGB.
std::optional<TexelFormat> formatNamed(std::string_view name);

TexelFormat pluginFormat(const GpuscopeTexelFormat& decoder);

// Pixels as glGetTexImage gives them.
std::optional<TexelFormat> glPixelFormat(uint32_t format, uint32_t type);
// Nothing for an internal format that is not compressed.
std::optional<TexelFormat> glCompressedFormat(uint32_t internalFormat);
bool isGlSrgb(uint32_t internalFormat);

std::optional<TexelFormat> clImageFormat(uint32_t channelOrder, uint32_t channelType);

// The format of an image descriptor, with X to W as red to alpha; apply DST_SEL with swizzled(). From GFX10 on,
// `dataFormat` is FORMAT. On every generation `numberFormat` is in the encoding of GFX6's NUM_FORMAT: 0 UNORM, 1 SNORM,
// 2 USCALED, 3 SSCALED, 4 UINT, 5 SINT, 7 FLOAT, 9 SRGB. It is ignored where the data format says it.
std::optional<TexelFormat> hardwareFormat(Generation generation, uint32_t dataFormat, uint32_t numberFormat);

}  // namespace gpuscope::decode
