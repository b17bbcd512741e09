#include "examples/mosaic/artwork.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace example {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr int kStonesPerSide = 48;

Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vector operator*(Vector a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
Vector operator-(Vector a, Vector b) { return a + b * -1; }
float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vector cross(Vector a, Vector b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
Vector unit(Vector a) { return a * (1 / std::sqrt(dot(a, a))); }

// Three numbers in [0, 1) for a stone.
Vector noise(int column, int row) {
    uint32_t bits =
        uint32_t((row + kStonesPerSide) % kStonesPerSide * 977 + (column + kStonesPerSide) % kStonesPerSide);
    for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 15) * 0x2c1b3c6du + 1;
    return Vector{float(bits >> 2 & 1023), float(bits >> 12 & 1023), float(bits >> 22)} * (1 / 1024.f);
}

// The design at (x, y), each in [-1, 1].
Vector roseColour(float x, float y) {
    const float radius = std::hypot(x, y), angle = std::atan2(y, x);
    const float petal = radius / (0.62f + 0.22f * std::abs(std::cos(4 * angle)));
    if (radius < 0.13f) return {1.0f, 0.82f, 0.2f};
    if (radius < 0.21f) return {0.1f, 0.12f, 0.35f};
    if (petal < 1) {
        const auto wave = [&](float phase) { return 0.55f + 0.45f * std::cos(angle + phase * kTurn); };
        const float depth = std::min(1.f, petal * 1.15f);
        return Vector{wave(0), wave(0.33f), wave(0.67f)} * depth + Vector{1, 1, 0.9f} * (1 - depth);
    }
    if (petal < 1.1f) return {0.97f, 0.93f, 0.82f};
    const float corner = std::hypot(1 - std::abs(x), 1 - std::abs(y));
    if (corner < 0.14f) return {0.95f, 0.35f, 0.2f};
    if (corner < 0.28f) return {0.95f, 0.72f, 0.2f};
    return Vector{0.05f, 0.22f, 0.52f} + Vector{0, 0.3f, 0.1f} * (radius - 0.7f);
}

// (x, y) counts stones.
Vector mosaicColour(float x, float y) {
    float nearest = 9, second = 9, shade = 0;
    Vector stone;
    for (int row = int(y) - 1; row <= int(y) + 1; ++row) {
        for (int column = int(x) - 1; column <= int(x) + 1; ++column) {
            const Vector jitter = noise(column, row);
            const Vector centre{float(column) + 0.25f + jitter.x / 2, float(row) + 0.25f + jitter.y / 2};
            const Vector away = centre - Vector{x, y};
            const float distance = std::sqrt(dot(away, away));
            second = std::min(second, std::max(nearest, distance));
            if (distance >= nearest) continue;
            nearest = distance;
            stone = centre * (2.f / kStonesPerSide);
            shade = 0.84f + 0.16f * jitter.z;
        }
    }
    const float glaze = std::clamp((second - nearest) * 7, 0.3f, 1.f);  // Darkens into the grout.
    return roseColour(stone.x - 1, stone.y - 1) * (shade * glaze);
}

Vector trefoil(float along) {
    const float angle = along * kTurn, radius = 1 + 0.45f * std::cos(3 * angle);
    return {radius * std::sin(2 * angle), radius * std::cos(2 * angle), 0.55f * std::sin(3 * angle)};
}

}  // namespace

std::vector<uint8_t> paintMosaic(int side) {
    std::vector<uint8_t> texels;
    const float scale = float(kStonesPerSide) / float(side);
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            const Vector colour = mosaicColour(float(x) * scale, float(y) * scale) * 255;
            texels.insert(texels.end(), {uint8_t(colour.x), uint8_t(colour.y), uint8_t(colour.z), 255});
        }
    }
    return texels;
}

Mesh makeFloor() {
    Mesh mesh{.indices = {0, 1, 2, 2, 1, 3}};
    for (float x : {-30.f, 30.f})
        for (float z : {-30.f, 30.f}) mesh.vertices.push_back({{x, 0, z}, {0, 1, 0}, x / 4 + 0.5f, z / 4 + 0.5f});
    return mesh;
}

Mesh makeKnot() {
    constexpr int kRings = 192, kSides = 24;
    Mesh mesh;
    for (int ring = 0; ring <= kRings; ++ring) {
        const float along = float(ring) / kRings;
        const Vector centre = trefoil(along), tangent = unit(trefoil(along + 0.001f) - centre);
        const Vector out = unit(cross(tangent, {0, 0, 1})), up = cross(out, tangent);
        for (int side = 0; side <= kSides; ++side) {
            const float around = float(side) / kSides;
            const Vector normal = out * std::cos(around * kTurn) + up * std::sin(around * kTurn);
            mesh.vertices.push_back({centre + normal * 0.33f, normal, along * 9, around + 0.25f});
            if (ring == kRings || side == kSides) continue;
            for (int corner : {0, kSides + 1, 1, 1, kSides + 1, kSides + 2})
                mesh.indices.push_back(uint16_t(ring * (kSides + 1) + side + corner));
        }
    }
    return mesh;
}

Matrix turnAndLift(float angle, float height) {
    const float c = std::cos(angle), s = std::sin(angle);
    return {c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, height, 0, 1};
}

Matrix camera(Vector eye, Vector target, float aspect) {
    constexpr float kFocalLength = 2.4f, kNear = 0.5f, kFar = 80;
    const Vector ahead = unit(target - eye), right = unit(cross(ahead, {0, 1, 0})), up = cross(right, ahead);
    const std::array rows{right * (kFocalLength / aspect), up * kFocalLength, ahead * ((kFar + kNear) / (kFar - kNear)),
                          ahead};
    Matrix matrix{};
    for (size_t row = 0; row < 4; ++row) {
        matrix[row] = rows[row].x;
        matrix[4 + row] = rows[row].y;
        matrix[8 + row] = rows[row].z;
        matrix[12 + row] = -dot(rows[row], eye);
    }
    matrix[14] -= 2 * kFar * kNear / (kFar - kNear);
    return matrix;
}

}  // namespace example
