// The arithmetic is that of OpenGL 4.6, section 8.14, with the hardware's eight bits of fraction in a texel's place.
#include "vgpu/images/sampling.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "vgpu/images/cube.h"

namespace gpuscope::vgpu {
namespace {

using decode::Extent;
using decode::Rgba;
using Wrap = Sampler::Wrap;

constexpr double kFractionSteps = 256;
constexpr double kFarthest = 1 << 30;

// Unlike std::clamp, it turns a NaN into `low`.
template <class T>
T within(T value, T low, T high) {
    return value > low ? std::max(std::min(value, high), low) : low;
}

double snapped(double value) { return std::nearbyint(value * kFractionSteps) / kFractionSteps; }

int32_t along(const Extent& size, size_t axis) {
    return int32_t(axis == 0 ? size.width : axis == 1 ? size.height : size.depth);
}

uint32_t faceIn(const Lookup& lookup) { return std::min(uint32_t(within(lookup.layer, 0.F, 65535.F)) % 8, 5U); }

// Nothing for the border.
std::optional<uint32_t> wrapped(int32_t index, int32_t size, Wrap wrap) {
    if (wrap == Wrap::Repeat) return (index % size + size) % size;
    if (wrap == Wrap::Mirror) {
        const int32_t inPair = (index % (2 * size) + 2 * size) % (2 * size);
        return inPair < size ? inPair : 2 * size - 1 - inPair;
    }
    if (index < 0 && (wrap == Wrap::MirrorOnceEdge || wrap == Wrap::MirrorOnceBorder)) index = -1 - index;
    if (wrap == Wrap::Edge || wrap == Wrap::MirrorOnceEdge) return std::clamp(index, 0, size - 1);
    return index >= 0 && index < size ? std::optional<uint32_t>(index) : std::nullopt;
}

// Adds up the texels of a filter. One of no weight is left out, so that an infinite neighbour does no harm.
class Reducer {
public:
    explicit Reducer(Sampler::Reduction reduction) : reduction_(reduction) {}

    template <class Value>
    void add(double weight, Value value) {
        if (weight == 0) return;
        const Rgba fields = value();
        for (size_t f = 0; f < 4; ++f) {
            if (reduction_ == Sampler::Reduction::Blend) {
                total_[f] = isEmpty_ ? weight * fields[f] : total_[f] + weight * fields[f];
            } else if (isEmpty_ || (fields[f] < total_[f]) == (reduction_ == Sampler::Reduction::Min)) {
                total_[f] = fields[f];
            }
        }
        isEmpty_ = false;
    }
    const Rgba& total() const { return total_; }

private:
    Sampler::Reduction reduction_;
    Rgba total_{};
    bool isEmpty_ = true;
};

}  // namespace

Sampling::Sampling(decode::Generation generation, const Image& image, const Sampler& sampler, uint64_t borderColors,
                   Read read)
    : generation_(generation), image_(image), sampler_(sampler), borderColors_(borderColors), read_(std::move(read)) {}

Coordinates Sampling::distance(const Lookup& from, const Lookup& to) const {
    Coordinates end = to.at;
    if (image_.isCube() && faceIn(from) != faceIn(to)) {
        const OnFace seen = projectOn(faceIn(from), directionOf(faceIn(to), 2 * end[0] - 3, 2 * end[1] - 3));
        end = {seen.s / std::abs(seen.major) / 2 + 1.5F, seen.t / std::abs(seen.major) / 2 + 1.5F};
    }
    return {end[0] - from.at[0], end[1] - from.at[1], end[2] - from.at[2]};
}

Sampling::Footprint Sampling::footprintOf(const Lookup& lookup) const {
    if (lookup.lod) return {*lookup.lod + sampler_.bias};
    const Extent size = sampler_.isUnnormalised ? Extent{} : image_.sizeAt(0);
    std::array<double, 2> lengths{};
    for (size_t way = 0; way < 2; ++way) {
        for (size_t axis = 0; axis < image_.axes; ++axis)
            lengths[way] += std::pow(double{lookup.gradients[way][axis]} * along(size, axis), 2);
        lengths[way] = std::sqrt(lengths[way]);
    }
    const size_t longer = lengths[1] > lengths[0];
    const double ratio = std::min(lengths[longer] / lengths[1 - longer], lengths[longer]);
    const auto probes = uint32_t(within<double>(std::nearbyint(ratio), 1, sampler_.anisotropy));
    return {float(std::log2(lengths[longer] / probes)) + sampler_.bias + lookup.bias, probes, lookup.gradients[longer]};
}

float Sampling::clampedLod(const Lookup& lookup, float lod) const {
    const float least = std::max(lookup.minLod, image_.minLod);
    return float(snapped(std::max(within(lod, sampler_.minLod, sampler_.maxLod), least)));
}

// With a fraction where two levels are blended.
float Sampling::levelFor(float lod) const {
    if (sampler_.mipFilter == Sampler::Filter::None) return 0;
    const float level = sampler_.mipFilter == Sampler::Filter::Point ? std::ceil(lod + 0.5F) - 1 : lod;
    return within(level, 0.F, float(image_.levels - 1));
}

Sampling::Taps Sampling::tapsOf(const Lookup& lookup, size_t axis, uint32_t level, bool isLinear) const {
    const double size = along(image_.sizeAt(level), axis);
    double place = lookup.at[axis] - (image_.isCube() ? 1.0 : 0.0);
    place = within(place * (sampler_.isUnnormalised ? 1 : size) + lookup.offset[axis], -kFarthest, kFarthest);
    if (isLinear || !sampler_.truncates) place = snapped(place);
    const Wrap wrap = sampler_.wrap[axis];
    if (crossesFaces() || wrap == Wrap::HalfBorder || wrap == Wrap::MirrorOnceHalfBorder) {
        if (wrap == Wrap::MirrorOnceHalfBorder) place = std::abs(place);
        place = std::clamp(place, 0.0, isLinear ? size : size - 1);
    }
    if (!isLinear) return {int32_t(std::floor(place))};
    const double first = std::floor(place - 0.5);
    return {int32_t(first), place - 0.5 - first};
}

Rgba Sampling::border() const {
    const double alpha = sampler_.border != Sampler::Border::TransparentBlack;
    const double grey = sampler_.border == Sampler::Border::OpaqueWhite;
    Rgba color{grey, grey, grey, alpha};
    if (sampler_.border == Sampler::Border::Table) {
        Channels words{};
        std::memcpy(words.data(), read_(borderColors_ + sizeof words * sampler_.borderIndex, sizeof words),
                    sizeof words);
        color = image_.codec.valuesOf(words);
    }
    const TexelCodec& codec = image_.codec;
    return codec.clamped(image_.borderSwizzle ? decode::swizzled(color, *image_.borderSwizzle)
                                              : codec.fieldsFor(color));
}

Rgba Sampling::compared(const Lookup& lookup, Rgba fields) const {
    if (!lookup.reference) return fields;
    const auto reference = float(image_.codec.clamped({*lookup.reference})[0]), depth = float(fields[0]);
    fields[0] = holds(sampler_.relation, reference, depth);
    return fields;
}

Rgba Sampling::fetch(const Lookup& lookup, const decode::Texel& pixel) const {
    const auto address = image_.addressOf(pixel);
    const std::byte* element = address ? read_(*address, image_.codec.bytes()) : nullptr;
    return compared(lookup, image_.codec.fieldsAt(element, pixel.x, pixel.y));
}

// place[2] is the face's layer in the image. Past an edge lies the next face, and a corner is the mean of three texels.
Rgba Sampling::cubeTexel(const Lookup& lookup, uint32_t level, Place place) const {
    const int32_t size = along(image_.sizeAt(level), 0);
    const auto inside = [&](int32_t index) { return std::clamp(index, 0, size - 1); };
    auto [x, y, layer] = place;
    if (x != inside(x) && y != inside(y)) {
        Reducer mean(Sampler::Reduction::Blend);
        for (const Place& near : {Place{inside(x), y, layer}, {x, inside(y), layer}, {inside(x), inside(y), layer}})
            mean.add(1.0 / 3, [&] { return cubeTexel(lookup, level, near); });
        return mean.total();
    }
    if (x != inside(x) || y != inside(y)) {
        const auto centre = [&](int32_t index) { return float(2 * index + 1) / float(size) - 1; };
        const Direction way = directionOf(layer % 6, centre(x), centre(y));
        const uint32_t face = faceOf(way);
        const OnFace seen = projectOn(face, way);
        const auto indexOf = [&](float at) { return inside(int32_t((at / seen.major + 1) / 2 * float(size))); };
        x = indexOf(seen.s);
        y = indexOf(seen.t);
        layer += int32_t(face) - layer % 6;
    }
    return fetch(lookup, {uint32_t(x), uint32_t(y), uint32_t(layer), level});
}

Rgba Sampling::texel(const Lookup& lookup, uint32_t level, Place place) const {
    const Extent size = image_.sizeAt(level);
    if (image_.isCube()) {
        const auto cube = uint32_t(within(lookup.layer / 8, 0.F, float(std::max(image_.layers / 6, 1U) - 1)));
        place[2] = int32_t(6 * cube + faceIn(lookup));
    } else if (image_.axes < 3) {
        place[2] = int32_t(within(lookup.layer, 0.F, float(size.depth) - 1));
    }
    if (crossesFaces()) return cubeTexel(lookup, level, place);
    for (size_t axis = 0; axis < image_.axes; ++axis) {
        const auto index = wrapped(place[axis], along(size, axis), sampler_.wrap[axis]);
        if (!index) return compared(lookup, border());
        place[axis] = int32_t(*index);
    }
    return fetch(lookup, {uint32_t(place[0]), uint32_t(place[1]), uint32_t(place[2]), level});
}

Rgba Sampling::filter(const Lookup& lookup, uint32_t level, bool isLinear) const {
    std::array<Taps, 3> taps{};
    for (size_t axis = 0; axis < image_.axes; ++axis) {
        const bool hasOwn = axis == 2 && sampler_.depthFilter != Sampler::Filter::None;
        const bool blends = hasOwn ? sampler_.depthFilter == Sampler::Filter::Linear : isLinear;
        taps[axis] = tapsOf(lookup, axis, level, blends && !image_.codec.isInteger());
    }
    Reducer reducer(sampler_.reduction);
    for (uint32_t corner = 0; corner < (isLinear || image_.axes == 3 ? 1U << image_.axes : 1); ++corner) {
        Place place{};
        double weight = 1;
        for (size_t axis = 0; axis < 3; ++axis) {
            const bool isNext = corner >> axis & 1;
            place[axis] = taps[axis].first + isNext;
            weight *= isNext ? taps[axis].fraction : 1 - taps[axis].fraction;
        }
        reducer.add(weight, [&] { return texel(lookup, level, place); });
    }
    return reducer.total();
}

Channels Sampling::sample(const Lookup& lookup) const {
    const TexelCodec& codec = image_.codec;
    if (image_.levels == 0) return codec.load(nullptr);
    const Footprint footprint = footprintOf(lookup);
    const float lod = clampedLod(lookup, footprint.lod), level = levelFor(lod);
    const bool isLinear = lod > 0 ? sampler_.minifiesLinearly : sampler_.magnifiesLinearly;
    const auto first = uint32_t(level);
    if (codec.isInteger()) return codec.registersOf(codec.selected(filter(lookup, first, false)));

    Reducer reducer(sampler_.reduction);
    for (uint32_t probe = 0; probe < footprint.probes; ++probe) {
        Lookup moved = lookup;
        for (size_t axis = 0; footprint.probes > 1 && axis < 3; ++axis)
            moved.at[axis] += footprint.longAxis[axis] * ((float(probe) + 0.5F) / float(footprint.probes) - 0.5F);
        const double next = level - float(first);
        reducer.add((1 - next) / footprint.probes, [&] { return filter(moved, first, isLinear); });
        reducer.add(next / footprint.probes, [&] { return filter(moved, first + 1, isLinear); });
    }
    return codec.registersOf(codec.selected(reducer.total()));
}

Channels Sampling::gather(const Lookup& lookup, uint32_t channel) const {
    const TexelCodec& codec = image_.codec;
    Rgba values{};
    values.fill(codec.selected({})[channel]);
    if (image_.levels == 0) return codec.registersOf(values);
    const auto level = uint32_t(levelFor(clampedLod(lookup, footprintOf(lookup).lod)));
    // Up to Gfx8 integers are addressed as by a point filter, half a texel off. Compilers make up for it.
    const bool isLinear = !codec.isInteger() || generation_ >= decode::Generation::Gfx9;
    const int32_t x = tapsOf(lookup, 0, level, isLinear).first, y = tapsOf(lookup, 1, level, isLinear).first;
    const Place places[] = {{x, y + 1}, {x + 1, y + 1}, {x + 1, y}, {x, y}};
    for (size_t i = 0; i < 4; ++i) values[i] = codec.selected(texel(lookup, level, places[i]))[channel];
    return codec.registersOf(values);
}

Channels Sampling::levelOfDetail(const Lookup& lookup) const {
    if (image_.levels == 0) return {};
    const float lod = footprintOf(lookup).lod;
    return {std::bit_cast<uint32_t>(levelFor(clampedLod(lookup, lod))), std::bit_cast<uint32_t>(lod)};
}

}  // namespace gpuscope::vgpu
