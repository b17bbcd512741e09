// Clips and culls a primitive, and finds the pixels whose centres it covers.
#pragma once

#include "vgpu/graphics/vertex_stage.h"

namespace gpuscope::vgpu {

struct Pixel {
    uint32_t x = 0;
    uint32_t y = 0;
    bool isCovered = false;  // The others of a quad run only for the derivatives of those that are.
    float z = 0;
    float w = 0;
    // I and J, the weights of the primitive's second and third vertex. In a point they run across and down.
    std::array<float, 2> perspective{};
    std::array<float, 2> linear{};
};

// Two rows of two.
using Quad = std::array<Pixel, 4>;

class QuadSink {
public:
    virtual ~QuadSink() = default;

    virtual void begin(const Primitive& primitive, bool isFront, uint32_t layer) = 0;
    virtual void add(const Quad& quad) = 0;
    virtual void end() = 0;
};

class Rasteriser {
public:
    explicit Rasteriser(const Draw& draw);

    void draw(const Primitive& primitive, QuadSink& sink) const;

private:
    using Vector = std::array<double, 4>;
    // A place in the primitive, by the weights of its vertices in clip space.
    using Weights = std::array<double, 3>;
    struct Corner;

    std::vector<Weights> clipped(const Primitive& primitive) const;
    Corner project(const Primitive& primitive, const Weights& weights) const;
    std::array<Corner, 3> cornersOfPoint(const Primitive& primitive) const;
    void scan(const Primitive& primitive, std::array<Corner, 3> corners, QuadSink& sink) const;

    std::vector<Vector> planes_;     // In clip space. The inside is where the product with a position is not negative.
    std::vector<size_t> distances_;  // Where in a vertex its clip distances are, counted in words.
    std::vector<size_t> cullDistances_;
    std::array<double, 3> scale_{};
    std::array<double, 3> offset_{};
    std::array<bool, 3> divides_{};
    bool isReciprocalW_;
    int64_t subpixels_;
    std::array<int64_t, 2> scissorBegin_{0, 0};
    std::array<int64_t, 2> scissorEnd_{1 << 14, 1 << 14};
    bool clockwiseIsFront_;
    std::array<bool, 2> culls_;  // Back and front.
    bool hasLayer_;
    bool hasPointSize_;
    std::array<double, 2> pointRadius_;  // Across and down; or the least and the most, where vertices have a size.
};

}  // namespace gpuscope::vgpu
