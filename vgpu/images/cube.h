// The faces of a cube map: +X, -X, +Y, -Y, +Z, -Z. OpenGL 4.6, table 8.19.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace gpuscope::vgpu {

using Direction = std::array<float, 3>;

// s and t run from -major to major across the face.
struct OnFace {
    float s;
    float t;
    float major;
};

// Of equal lengths, Z wins over Y, and Y over X.
inline uint32_t faceOf(const Direction& way) {
    const float x = std::abs(way[0]), y = std::abs(way[1]), z = std::abs(way[2]);
    const uint32_t axis = z >= x && z >= y ? 2 : y >= x ? 1 : 0;
    return 2 * axis + (way[axis] < 0);
}

inline OnFace projectOn(uint32_t face, const Direction& way) {
    const auto [x, y, z] = way;
    const OnFace faces[] = {{-z, -y, x}, {z, -y, -x}, {x, z, y}, {x, -z, -y}, {x, -y, z}, {-x, -y, -z}};
    return faces[face];
}

inline Direction directionOf(uint32_t face, float s, float t) {
    const Direction faces[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
    return faces[face];
}

}  // namespace gpuscope::vgpu
