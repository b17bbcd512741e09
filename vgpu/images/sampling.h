// What a texture unit makes of one lane's coordinates: the level of detail, wrapping, borders, comparison and
// filtering.
#pragma once

#include <functional>

#include "vgpu/images/image.h"

namespace gpuscope::vgpu {

// From 0 to 1 across the image, unless the sampler is unnormalised; from 1 to 2 across a cube's face.
using Coordinates = std::array<float, 3>;

struct Lookup {
    Coordinates at{};
    float layer = 0;                         // Of a cube: eight times the layer, plus the face.
    std::array<Coordinates, 2> gradients{};  // Along the screen's x and y. They count where there is no `lod`.
    std::optional<float> lod;
    float bias = 0;
    float minLod = 0;
    std::optional<float> reference;
    std::array<int32_t, 3> offset{};
};

class Sampling {
public:
    using Read = std::function<const std::byte*(uint64_t address, uint32_t size)>;

    // `borderColors` is the address of the table of them.
    Sampling(decode::Generation generation, const Image& image, const Sampler& sampler, uint64_t borderColors,
             Read read);

    Channels sample(const Lookup& lookup) const;
    // One channel of the four texels that a bilinear filter would blend.
    Channels gather(const Lookup& lookup, uint32_t channel) const;
    // Clamped to the levels that there are, and as computed.
    Channels levelOfDetail(const Lookup& lookup) const;

    // How far `to` lies from `from`, also across the edge of a cube's face.
    Coordinates distance(const Lookup& from, const Lookup& to) const;

private:
    using Place = std::array<int32_t, 3>;

    struct Footprint {
        float lod = 0;  // Before any clamp.
        uint32_t probes = 1;
        Coordinates longAxis{};
    };
    // Along one axis: the first texel, and the weight of the next.
    struct Taps {
        int32_t first = 0;
        double fraction = 0;
    };

    Footprint footprintOf(const Lookup& lookup) const;
    float clampedLod(const Lookup& lookup, float lod) const;
    float levelFor(float lod) const;
    Taps tapsOf(const Lookup& lookup, size_t axis, uint32_t level, bool isLinear) const;
    decode::Rgba filter(const Lookup& lookup, uint32_t level, bool isLinear) const;
    decode::Rgba texel(const Lookup& lookup, uint32_t level, Place place) const;
    decode::Rgba cubeTexel(const Lookup& lookup, uint32_t level, Place place) const;
    decode::Rgba fetch(const Lookup& lookup, const decode::Texel& pixel) const;
    decode::Rgba border() const;
    decode::Rgba compared(const Lookup& lookup, decode::Rgba fields) const;
    bool crossesFaces() const { return image_.isCube() && sampler_.isSeamless; }

    decode::Generation generation_;
    const Image& image_;
    const Sampler& sampler_;
    uint64_t borderColors_;
    Read read_;
};

}  // namespace gpuscope::vgpu
