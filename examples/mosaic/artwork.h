// The scene's texture and meshes, which are computed, and the little linear algebra that places them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace example {

struct Vector {
    float x = 0, y = 0, z = 0;
};

using Matrix = std::array<float, 16>;  // Column by column.

struct Vertex {
    Vector position, normal;
    float u = 0, v = 0;
};

struct Mesh {
    std::vector<Vertex> vertices;
    std::vector<uint16_t> indices;
};

// A rose of glazed stones that repeats without a seam. RGBA, 8 bits each.
std::vector<uint8_t> paintMosaic(int side);

Mesh makeFloor();
Mesh makeKnot();

Matrix turnAndLift(float angle, float height);
// The view from `eye` towards `target`, with its perspective.
Matrix camera(Vector eye, Vector target, float aspect);

}  // namespace example
