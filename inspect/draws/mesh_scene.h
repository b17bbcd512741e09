// A mesh as points in space and primitives between them, and a camera that looks at it.
#pragma once

#include <optional>
#include <span>

#include "replay/protocol/mesh.h"

namespace gpuscope::inspect {

using Point3 = std::array<float, 3>;

// The column of the inputs that most likely holds positions.
size_t positionColumnOf(const replay::MeshTable& inputs);

// Making one takes time in proportion to the mesh.
struct MeshScene {
    static MeshScene ofInputs(const replay::Mesh& mesh, size_t column);
    // Clip space is shown as x, y and -w, which is the eye's space but for its proportions; or where w is the same
    // everywhere, as x, y and -z after the division. A camera at rest then sees what the program's did.
    static MeshScene ofOutputs(const replay::Mesh& mesh);

    size_t primitiveCount() const { return rows.size() / corners; }
    std::span<const uint32_t> rowsOf(size_t primitive) const {
        return std::span(rows).subspan(primitive * corners, corners);
    }
    // The first that has the row as a corner.
    std::optional<size_t> primitiveWith(size_t row) const;

    std::vector<Point3> points;  // By row. Not all are finite.
    size_t corners = 1;
    std::vector<uint32_t> rows;                 // Of each primitive's corners in turn.
    std::vector<std::array<Point3, 2>> guides;  // The edges of the view volume, or else the three axes.
    Point3 pivot{};
    float distance = 1;  // Of a camera at rest.
    float focus = 1;     // Its focal length, in half heights of the view.
};

struct MeshCamera {
    float yaw = 0, pitch = 0;  // In radians, about the pivot.
    float zoom = 1;
    float panX = 0, panY = 0;  // In pixels.
};

// A place in the picture, where row 0 is the top one. Nearer points have a greater `nearness`.
struct ScreenPoint {
    float x = 0, y = 0, nearness = 0;
};

class MeshProjection {
public:
    MeshProjection(const MeshScene& scene, const MeshCamera& camera, uint32_t width, uint32_t height);

    // Its z is the distance in front of the eye.
    Point3 toEye(const Point3& point) const;
    bool isInFront(const Point3& eye) const { return eye[2] >= near_; }
    ScreenPoint toScreen(const Point3& eye) const {
        const float nearness = 1 / eye[2];
        return {middleX_ + eye[0] * scale_ * nearness, middleY_ - eye[1] * scale_ * nearness, nearness};
    }
    // Where the line between a point in front and one that is not crosses over.
    Point3 crossing(const Point3& inFront, const Point3& behind) const;
    // The part of a line in space that is in the picture.
    std::optional<std::array<ScreenPoint, 2>> lineBetween(const Point3& from, const Point3& to) const;

    const uint32_t width, height;

private:
    std::array<Point3, 3> turn_{};
    Point3 pivot_;
    float distance_, near_, scale_, middleX_, middleY_;
};

}  // namespace gpuscope::inspect
