// The colour block and the depth block: what becomes of a shaded pixel in each render target.
#pragma once

#include "vgpu/graphics/draw.h"
#include "vgpu/images/image.h"

namespace gpuscope::vgpu {

class RenderTarget {
public:
    // Refuses one that is multisampled, or may be compressed.
    RenderTarget(const Draw& draw, const decode::Descriptor& descriptor);

    const Image& image() const { return image_; }
    // Null outside the target. A layer past the last is the last.
    std::byte* at(uint32_t x, uint32_t y, uint32_t layer);
    // Replaces the bits in `mask`.
    void write(std::byte* element, decode::Element value, decode::Element mask) const;

private:
    Image image_;
    MemoryCursor memory_;
};

class ColorTarget {
public:
    // A fast clear that CMASK holds is written out here, before anything can read the pixels under it.
    ColorTarget(const Draw& draw, const decode::Descriptor& descriptor);

    // `second` is the other source of dual-source blending.
    void write(uint32_t x, uint32_t y, uint32_t layer, const Channels& color, const Channels& second);

private:
    struct Equation {
        uint32_t sourceFactor;
        uint32_t function;
        uint32_t destinationFactor;
    };

    void expandFastClear(const Draw& draw, const decode::Descriptor& descriptor);
    Channels blended(const Channels& color, const Channels& second, const std::byte* element) const;

    RenderTarget target_;
    decode::Element written_;
    uint32_t logic_;
    bool blends_;
    bool clamps_;
    bool isOpaque_;
    std::array<Equation, 2> equations_{};  // For colour, and for alpha.
    Channels constant_{};
    std::optional<std::pair<decode::Element, decode::Element>>
        last_;  // Registers and element: neighbours often have one colour.
};

class DepthStencil {
public:
    DepthStencil(const Draw& draw, std::span<const decode::Descriptor> targets);

    bool isOn() const { return depth_ || stencil_; }
    // Tests a pixel, and updates both targets. `exported` is a stencil reference from the shader.
    bool passes(uint32_t x, uint32_t y, uint32_t layer, bool isFront, float z, std::optional<uint8_t> exported);

private:
    struct Face {
        uint32_t relation;
        std::array<uint32_t, 3> operations;  // When stencil fails, when both pass, and when depth fails.
        uint8_t reference;
        uint8_t testMask;
        uint8_t writeMask;
        uint8_t operand;
    };

    std::optional<RenderTarget> depth_;
    std::optional<RenderTarget> stencil_;
    uint32_t relation_;
    bool writesDepth_;
    float nearest_;
    float farthest_;
    std::array<Face, 2> faces_{};  // Back and front.
};

}  // namespace gpuscope::vgpu
