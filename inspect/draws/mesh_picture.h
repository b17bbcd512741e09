// Draws a mesh without a GPU, and tells what lies under a pointer.
#pragma once

#include "inspect/draws/mesh_scene.h"

namespace gpuscope::inspect {

struct MeshStyle {
    uint32_t face = 0, edge = 0;  // As 0xAARRGGBB.
    bool isSolid = true;
};

struct MeshPicture {
    static constexpr uint32_t kNothing = UINT32_MAX;

    struct Pick {
        size_t primitive = 0, row = 0;
    };

    // The primitive at a pixel or near it, and the row of its nearest corner.
    std::optional<Pick> pick(const MeshScene& scene, int x, int y) const;

    MeshProjection projection;
    std::vector<uint32_t> colours;  // From the top row down; 0 where nothing is.
    std::vector<uint32_t> primitives;
};

// It heeds cancellation.
MeshPicture drawMesh(const MeshScene& scene, const MeshProjection& projection, const MeshStyle& style);

}  // namespace gpuscope::inspect
