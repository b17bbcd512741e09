// Image, sampler and buffer descriptors, decoded once and kept in the form that texel after texel needs.
#pragma once

#include <memory>

#include "vgpu/images/placed_surface.h"
#include "vgpu/images/texel_codec.h"

namespace gpuscope::vgpu {

// Levels and layers count from the view's first.
class Image {
public:
    Image(const decode::Chip& chip, const decode::Descriptor& descriptor);

    // In pixels; its depth counts slices or layers.
    const decode::Extent& sizeAt(uint32_t level) const { return sizes_[level]; }
    // Of the element that holds a pixel. Nothing outside the view.
    std::optional<uint64_t> addressOf(const decode::Texel& pixel) const {
        if (pixel.level >= levels || pixel.sample >= surface.samples) return std::nullopt;
        const decode::Extent& size = sizes_[pixel.level];
        if (pixel.x >= size.width || pixel.y >= size.height || pixel.slice >= size.depth) return std::nullopt;
        // The hardware's blocks are 2 or 4 pixels wide.
        return memory.addressOf({pixel.x >> std::countr_zero(surface.blockWidth),
                                 pixel.y >> std::countr_zero(surface.blockHeight), pixel.slice + firstLayer,
                                 pixel.level + firstLevel, pixel.sample});
    }

    TexelCodec codec;
    PlacedSurface memory;
    decode::Surface surface;
    uint32_t axes = 2;  // How many coordinates come before the layer or face.
    bool isArray = false;
    bool isMultisampled = false;
    uint32_t firstLevel = 0;
    uint32_t levels = 0;  // None in a null descriptor.
    uint32_t firstLayer = 0;
    uint32_t layers = 0;
    float minLod = 0;
    std::optional<decode::Swizzle> borderSwizzle;  // From Gfx9 on: the channel of a border colour that each field gets.

    bool isCube() const { return surface.type == decode::SurfaceType::Cube; }

private:
    void readType(const decode::Descriptor& descriptor);

    std::array<decode::Extent, 16> sizes_;
};

// `relation` is a depth, stencil or sampler function: a bit for each outcome that passes, from less to greater.
template <class T>
bool holds(uint32_t relation, T value, T stored) {
    return relation & (value < stored ? 1 : value == stored ? 2 : 4);
}

struct Sampler {
    // Each enumeration has the values of its field.
    enum class Wrap : uint8_t {
        Repeat,
        Mirror,
        Edge,
        MirrorOnceEdge,
        HalfBorder,
        MirrorOnceHalfBorder,
        Border,
        MirrorOnceBorder,
    };
    enum class Filter : uint8_t { None, Point, Linear };
    enum class Reduction : uint8_t { Blend, Min, Max };
    enum class Border : uint8_t { TransparentBlack, OpaqueBlack, OpaqueWhite, Table };

    explicit Sampler(const decode::Descriptor& descriptor);

    std::array<Wrap, 3> wrap;
    bool magnifiesLinearly;
    bool minifiesLinearly;
    uint32_t anisotropy;
    Filter depthFilter;  // None follows the other axes.
    Filter mipFilter;
    Reduction reduction;
    uint32_t relation;
    bool isUnnormalised;
    bool truncates;
    bool isSeamless;
    float minLod;
    float maxLod;
    float bias;
    Border border;
    uint32_t borderIndex;
};

// Any thread may ask. An image whose memory may be compressed is refused, since its bytes need not be its pixels.
std::shared_ptr<const Image> imageOf(const decode::Chip& chip, std::span<const uint32_t> words);
std::shared_ptr<const Sampler> samplerOf(const decode::Chip& chip, std::span<const uint32_t> words);
// From the last word of a buffer descriptor.
std::shared_ptr<const TexelCodec> bufferCodecOf(const decode::Chip& chip, uint32_t word);

}  // namespace gpuscope::vgpu
