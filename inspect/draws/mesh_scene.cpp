#include "inspect/draws/mesh_scene.h"

#include <algorithm>
#include <cmath>

#include "decode/text.h"
#include "inspect/draws/mesh.h"

namespace gpuscope::inspect {
namespace {

// OpenGL 4.6 compatibility profile, section 10.1. Any other mode is shown as points.
constexpr struct Assembly {
    std::string_view mode;
    uint32_t corners, first, step;  // The vertices of the first primitive, and of each further one.
    std::array<int, 4> offsets;     // Of its corners; -1 is the first vertex of all.
} kAssemblies[] = {
    {"GL_LINES", 2, 2, 2, {0, 1}},
    {"GL_LINE_STRIP", 2, 2, 1, {0, 1}},
    {"GL_LINE_LOOP", 2, 2, 1, {0, 1}},
    {"GL_LINES_ADJACENCY", 2, 4, 4, {1, 2}},
    {"GL_LINE_STRIP_ADJACENCY", 2, 4, 1, {1, 2}},
    {"GL_TRIANGLES", 3, 3, 3, {0, 1, 2}},
    {"GL_TRIANGLE_STRIP", 3, 3, 1, {0, 1, 2}},
    {"GL_TRIANGLE_FAN", 3, 3, 1, {-1, 1, 2}},
    {"GL_POLYGON", 3, 3, 1, {-1, 1, 2}},
    {"GL_TRIANGLES_ADJACENCY", 3, 6, 6, {0, 2, 4}},
    {"GL_TRIANGLE_STRIP_ADJACENCY", 3, 6, 2, {0, 2, 4}},
    {"GL_QUADS", 4, 4, 4, {0, 1, 2, 3}},
    {"GL_QUAD_STRIP", 4, 4, 2, {0, 1, 3, 2}},
    {"GL_POINTS", 1, 1, 1, {0}},
};

void assemble(MeshScene& scene, std::string_view mode, std::span<const int64_t> indices) {
    const Assembly& assembly = *std::ranges::find(kAssemblies, std::end(kAssemblies) - 1, mode, &Assembly::mode);
    scene.corners = assembly.corners;
    const size_t count = scene.points.size();
    for (size_t start = 0, end = 0; start < count; start = end + 1) {
        end = indices.empty()
                  ? count
                  : size_t(std::find(indices.begin() + ptrdiff_t(start), indices.end(), -1) - indices.begin());
        for (size_t at = start; at + assembly.first <= end; at += assembly.step)
            for (const int offset : std::span(assembly.offsets).first(assembly.corners))
                scene.rows.push_back(uint32_t(offset < 0 ? start : at + offset));
        if (mode == "GL_LINE_LOOP" && end > start + 1)
            scene.rows.insert(scene.rows.end(), {uint32_t(end - 1), uint32_t(start)});
    }
}

bool isFinite(const Point3& point) { return std::isfinite(point[0] + point[1] + point[2]); }

// The lowest and the highest corner.
std::array<Point3, 2> boundsOf(std::span<const Point3> points) {
    std::array<Point3, 2> bounds{Point3{INFINITY, INFINITY, INFINITY}, Point3{-INFINITY, -INFINITY, -INFINITY}};
    for (const Point3& point : points)
        for (size_t axis = 0; axis < 3 && isFinite(point); ++axis) {
            bounds[0][axis] = std::min(bounds[0][axis], point[axis]);
            bounds[1][axis] = std::max(bounds[1][axis], point[axis]);
        }
    return isFinite(bounds[0]) ? bounds : std::array<Point3, 2>{};
}

// Two squares about the z axis, and the lines between their corners.
void addVolume(MeshScene& scene, const std::array<float, 2>& halfSides, const std::array<float, 2>& depths) {
    const auto corner = [&](size_t end, int which) {
        return Point3{(which + 1) & 2 ? halfSides[end] : -halfSides[end], which & 2 ? halfSides[end] : -halfSides[end],
                      depths[end]};
    };
    for (int which = 0; which < 4; ++which)
        scene.guides.insert(scene.guides.end(), {{corner(0, which), corner(0, which + 1)},
                                                 {corner(1, which), corner(1, which + 1)},
                                                 {corner(0, which), corner(1, which)}});
}

}  // namespace

size_t positionColumnOf(const replay::MeshTable& inputs) {
    const auto likeness = [](const replay::MeshColumn& column) {
        const bool isNamed = decode::text::containsAny(decode::text::lowerCase(column.name), {"pos", "vert", "corner"});
        return column.components < 2 ? 0 : 1 + isNamed;
    };
    return size_t(std::ranges::max_element(inputs.columns, {}, likeness) - inputs.columns.begin());
}

MeshScene MeshScene::ofInputs(const replay::Mesh& mesh, size_t column) {
    MeshScene scene{.points =
                        std::vector<Point3>(column < mesh.inputs.columns.size() ? inspect::rowsOf(mesh.inputs) : 0)};
    for (size_t row = 0; row < scene.points.size(); ++row) {
        const std::span<const double> value = cellOf(mesh.inputs.columns[column], row);
        for (size_t axis = 0; axis < std::min<size_t>(value.size(), 3); ++axis)
            scene.points[row][axis] = float(value[axis]);
    }
    assemble(scene, mesh.inputs.mode,
             std::span(mesh.indices).first(std::min(mesh.indices.size(), scene.points.size())));
    const auto [low, high] = boundsOf(scene.points);
    const float across = std::hypot(high[0] - low[0], high[1] - low[1], high[2] - low[2]),
                size = across > 0 ? across : 1;
    for (size_t axis = 0; axis < 3; ++axis) {
        scene.pivot[axis] = low[axis] / 2 + high[axis] / 2;
        scene.guides.emplace_back()[1][axis] = size * 0.45f;
    }
    scene.focus = 3.2f;
    scene.distance = 1.6f * size;
    return scene;
}

MeshScene MeshScene::ofOutputs(const replay::Mesh& mesh) {
    MeshScene scene{.points = std::vector<Point3>(inspect::rowsOf(mesh.outputs))};
    for (size_t row = 0; row < scene.points.size(); ++row) {
        const std::span<const double> clip = cellOf(mesh.outputs.columns[0], row);
        scene.points[row] = {float(clip[0]), float(clip[1]), -float(clip[3])};
    }
    assemble(scene, mesh.outputs.mode, {});
    const auto [low, high] = boundsOf(scene.points);
    const float nearest = -high[2], furthest = -low[2];
    if (furthest > 0 && furthest - nearest > 1e-4f * furthest) {
        scene.distance = (std::max(nearest, 0.0f) + furthest) / 2;
        scene.pivot = {0, 0, -scene.distance};
        scene.focus = 0.92f;
        addVolume(scene, {0, furthest}, {0, -furthest});
        return scene;
    }
    for (size_t row = 0; row < scene.points.size(); ++row) {
        const std::span<const double> clip = cellOf(mesh.outputs.columns[0], row);
        scene.points[row] = {float(clip[0] / clip[3]), float(clip[1] / clip[3]), float(-clip[2] / clip[3])};
    }
    scene.distance = 16;
    scene.focus = 13.5f;
    addVolume(scene, {1, 1}, {1, -1});
    return scene;
}

std::optional<size_t> MeshScene::primitiveWith(size_t row) const {
    const auto found = std::ranges::find(rows, row);
    return found == rows.end() ? std::nullopt : std::optional(size_t(found - rows.begin()) / corners);
}

MeshProjection::MeshProjection(const MeshScene& scene, const MeshCamera& camera, uint32_t viewWidth,
                               uint32_t viewHeight)
    : width(viewWidth),
      height(viewHeight),
      pivot_(scene.pivot),
      distance_(scene.distance),
      near_(scene.distance / 4096),
      scale_(scene.focus * camera.zoom * float(std::min(width, height)) / 2),
      middleX_(float(width) / 2 + camera.panX),
      middleY_(float(height) / 2 + camera.panY) {
    const float cosYaw = std::cos(camera.yaw), sinYaw = std::sin(camera.yaw);
    const float cosPitch = std::cos(camera.pitch), sinPitch = std::sin(camera.pitch);
    turn_ = {Point3{cosYaw, 0, sinYaw}, Point3{sinPitch * sinYaw, cosPitch, -sinPitch * cosYaw},
             Point3{cosPitch * sinYaw, -sinPitch, -cosPitch * cosYaw}};
}

Point3 MeshProjection::toEye(const Point3& point) const {
    Point3 eye{0, 0, distance_};
    for (size_t axis = 0; axis < 3; ++axis)
        for (size_t from = 0; from < 3; ++from) eye[axis] += turn_[axis][from] * (point[from] - pivot_[from]);
    return eye;
}

Point3 MeshProjection::crossing(const Point3& inFront, const Point3& behind) const {
    const float share = (inFront[2] - near_) / (inFront[2] - behind[2]);
    return {std::lerp(inFront[0], behind[0], share), std::lerp(inFront[1], behind[1], share), near_};
}

std::optional<std::array<ScreenPoint, 2>> MeshProjection::lineBetween(const Point3& from, const Point3& to) const {
    const Point3 a = toEye(from), b = toEye(to);
    if (!isInFront(a) && !isInFront(b)) return std::nullopt;
    const ScreenPoint start = toScreen(isInFront(a) ? a : crossing(b, a)),
                      end = toScreen(isInFront(b) ? b : crossing(a, b));
    if (!std::isfinite(start.x + start.y + end.x + end.y)) return std::nullopt;
    double enters = 0, leaves = 1;
    for (const auto& [at, step, size] : {std::array<double, 3>{start.x, double(end.x) - start.x, double(width)},
                                         std::array<double, 3>{start.y, double(end.y) - start.y, double(height)}}) {
        if (step == 0 && (at < 0 || at > size)) return std::nullopt;
        if (step == 0) continue;
        enters = std::max(enters, ((step > 0 ? 0 : size) - at) / step);
        leaves = std::min(leaves, ((step > 0 ? size : 0) - at) / step);
    }
    if (enters > leaves) return std::nullopt;
    const auto along = [&](double share) {
        const auto mix = [&](double first, double last) { return first + (last - first) * share; };
        return ScreenPoint{float(std::clamp(mix(start.x, end.x), 0.0, double(width))),
                           float(std::clamp(mix(start.y, end.y), 0.0, double(height))),
                           float(mix(start.nearness, end.nearness))};
    };
    return std::array{along(enters), along(leaves)};
}

}  // namespace gpuscope::inspect
