// Fetches a draw's indices, runs its vertex shader, and assembles the primitives.
#pragma once

#include "vgpu/graphics/stage_wave.h"
#include "vgpu/images/texel_codec.h"

namespace gpuscope::vgpu {

// What the shader exported: four position vectors, then the parameters.
using Vertex = std::span<const Channels>;

constexpr size_t kPositionVectors = 4;

struct Primitive {
    // A rectangle names three of its corners, and a point its one vertex three times.
    enum class Shape : uint8_t { Point, Triangle, Rectangle };

    Shape shape;
    std::array<Vertex, 3> vertices;
    Vertex provoking;
};

class VertexStage {
public:
    explicit VertexStage(const Draw& draw);

    // The result is valid until the next call.
    const std::vector<Primitive>& run(uint32_t instance);

private:
    void readIndices();
    void shade(uint32_t instance, size_t first, size_t count);
    void assemble(size_t first, size_t count);

    const Draw& draw_;
    StageWave wave_;
    uint32_t topology_;
    size_t stride_;
    std::vector<uint32_t> indices_;
    std::vector<size_t> ends_;        // Of each run of indices between restarts.
    std::vector<uint32_t> provoked_;  // For each vertex, the ID of the primitive that it provokes.
    uint32_t primitiveId_ = 0;
    std::vector<Channels> outputs_;
    std::vector<Primitive> primitives_;
};

}  // namespace gpuscope::vgpu
