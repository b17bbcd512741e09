// Between an element in memory and the four registers that a shader sees it as.
#pragma once

#include "decode/descriptors/descriptor.h"
#include "decode/texel/element.h"

namespace gpuscope::vgpu {

// Red to alpha: the bits of floats, or integers.
using Channels = std::array<uint32_t, 4>;

class TexelCodec {
public:
    // Throws for a format that is neither known nor INVALID. The latter has no bytes, and its fields are zero.
    TexelCodec(decode::Generation generation, const decode::Descriptor& descriptor);

    const decode::TexelFormat& format() const { return format_; }
    uint32_t bytes() const { return format_.bytesPerElement; }
    bool isInteger() const { return isInteger_; }

    // sRGB is made linear, and a null element gives zeros. x and y pick a pixel of a compressed block.
    decode::Rgba fieldsAt(const std::byte* element, uint32_t x = 0, uint32_t y = 0) const {
        return element ? decode::linearFields(format_, element, x, y) : decode::Rgba{};
    }
    decode::Rgba selected(const decode::Rgba& fields) const { return decode::swizzled(fields, select_); }
    // The reverse: each field gets the first channel that selects it.
    decode::Rgba fieldsFor(const decode::Rgba& channels) const { return decode::swizzled(channels, unselect_); }
    // The nearest values that the fields can hold.
    decode::Rgba clamped(decode::Rgba fields) const;

    Channels registersOf(const decode::Rgba& channels) const;
    decode::Rgba valuesOf(const Channels& registers) const;

    Channels load(const std::byte* element, uint32_t x = 0, uint32_t y = 0) const;
    decode::Element pack(const Channels& registers) const;
    // The bits of an element that hold the channels in `mask`.
    decode::Element bitsFor(uint32_t mask) const;

private:
    decode::TexelFormat format_;
    decode::Swizzle select_;
    decode::Swizzle unselect_{};
    bool isInteger_;
    bool keepsBits_ = false;  // Every field is its register's bits, as in copies.
};

}  // namespace gpuscope::vgpu
