#include "inspect/draws/mesh_picture.h"

#include <algorithm>
#include <cmath>

#include "inspect/cancellation.h"

namespace gpuscope::inspect {
namespace {

uint32_t mixed(uint32_t from, uint32_t to, float share) {
    uint32_t result = 0xff000000;
    for (const int shift : {0, 8, 16})
        result |= uint32_t(float(from >> shift & 255) * (1 - share) + float(to >> shift & 255) * share) << shift;
    return result;
}

// From a lamp beside the eye, on either side of the face.
float lightOn(const Point3& a, const Point3& b, const Point3& c) {
    const Point3 u{b[0] - a[0], b[1] - a[1], b[2] - a[2]}, v{c[0] - a[0], c[1] - a[1], c[2] - a[2]};
    const double x = double(u[1]) * v[2] - double(u[2]) * v[1], y = double(u[2]) * v[0] - double(u[0]) * v[2],
                 z = double(u[0]) * v[1] - double(u[1]) * v[0];
    const double facing = std::abs(0.3 * x - 0.4 * y + 0.866 * z) / std::sqrt(x * x + y * y + z * z);
    return facing <= 1 ? float(0.4 + 0.6 * facing) : 1;
}

class Rasteriser {
public:
    Rasteriser(const MeshScene& scene, const MeshStyle& style, MeshPicture& picture)
        : scene_(scene),
          style_(style),
          picture_(picture),
          view_(picture.projection),
          nearness_(picture.colours.size()) {}

    void draw(uint32_t primitive) {
        primitive_ = primitive;
        const std::span<const uint32_t> rows = scene_.rowsOf(primitive);
        if (rows.size() > 2 && style_.isSolid) return polygon(rows);
        for (size_t i = 0; i < (rows.size() > 2 ? rows.size() : 1); ++i)
            if (const auto ends = view_.lineBetween(scene_.points[rows[i]], scene_.points[rows[(i + 1) % rows.size()]]))
                rows.size() == 1 ? dot((*ends)[0]) : line((*ends)[0], (*ends)[1]);
    }

private:
    void put(size_t at, float nearness, uint32_t colour) {
        if (nearness < nearness_[at]) return;
        nearness_[at] = nearness;
        picture_.colours[at] = colour;
        picture_.primitives[at] = primitive_;
    }

    void plot(int x, int y, float nearness) {
        if (uint32_t(x) < view_.width && uint32_t(y) < view_.height)
            put(size_t(y) * view_.width + x, nearness, style_.face);
    }

    void dot(const ScreenPoint& at) {
        for (int i = 0; i < 9; ++i) plot(int(at.x) + i % 3 - 1, int(at.y) + i / 3 - 1, at.nearness);
    }

    void line(const ScreenPoint& from, const ScreenPoint& to) {
        const int steps = int(std::max(std::abs(to.x - from.x), std::abs(to.y - from.y))) + 1;
        for (int i = 0; i <= steps; ++i) {
            const float share = float(i) / float(steps);
            plot(int(from.x + (to.x - from.x) * share), int(from.y + (to.y - from.y) * share),
                 from.nearness + (to.nearness - from.nearness) * share);
        }
    }

    void polygon(std::span<const uint32_t> rows) {
        std::array<Point3, 4> eye{};
        for (size_t i = 0; i < rows.size(); ++i) eye[i] = view_.toEye(scene_.points[rows[i]]);
        ScreenPoint corners[8];
        size_t count = 0;
        for (size_t i = 0; i < rows.size(); ++i) {
            const Point3 &here = eye[i], &next = eye[i + 1 < rows.size() ? i + 1 : 0];
            if (view_.isInFront(here)) corners[count++] = view_.toScreen(here);
            if (view_.isInFront(here) != view_.isInFront(next))
                corners[count++] =
                    view_.toScreen(view_.isInFront(here) ? view_.crossing(here, next) : view_.crossing(next, here));
        }
        for (size_t i = 2; i < count; ++i)
            triangle({corners[0], corners[i - 1], corners[i]}, {true, i + 1 == count, i == 2}, eye);
    }

    // Side i is the one opposite corner i.
    void triangle(const std::array<ScreenPoint, 3>& corners, const std::array<bool, 3>& isOutline,
                  const std::array<Point3, 4>& eye) {
        const auto [a, b, c] = corners;
        const double area = (double(b.x) - a.x) * (double(c.y) - a.y) - (double(b.y) - a.y) * (double(c.x) - a.x);
        if (area == 0 || !std::isfinite(area)) return;
        // Of the pixels whose centres may be inside: the first, and the one after the last.
        const auto range = [](float first, float second, float third, uint32_t size) {
            const auto bound = [&](float at) { return int(std::clamp(at + 0.5f, 0.0f, float(size))); };
            return std::pair(bound(std::min({first, second, third})), bound(std::max({first, second, third})));
        };
        const auto [left, right] = range(a.x, b.x, c.x, view_.width);
        const auto [top, bottom] = range(a.y, b.y, c.y, view_.height);
        if (left == right || top == bottom) return;

        // Outlines fade, or they would be all that is seen of small triangles.
        const auto contrast = float(std::clamp((std::abs(area) - 8) / 150, 0.0, 1.0));
        // The weight of corner i at a pixel is perX[i] * x + perY[i] * y + base[i].
        double perX[3], perY[3], base[3], outline[3];
        for (size_t i = 0; i < 3; ++i) {
            const ScreenPoint &from = corners[(i + 1) % 3], &to = corners[(i + 2) % 3];
            perX[i] = (double(from.y) - to.y) / area;
            perY[i] = (double(to.x) - from.x) / area;
            base[i] = perX[i] * (0.5 - from.x) + perY[i] * (0.5 - from.y);
            outline[i] = isOutline[i] && contrast > 0 ? 0.55 * std::hypot(perX[i], perY[i]) : -1;
        }
        const uint32_t colour = mixed(0, style_.face, lightOn(eye[0], eye[1], eye[2]));
        const uint32_t edge = mixed(colour, style_.edge, contrast);
        for (int y = top; y < bottom; ++y) {
            double first = left, last = right - 1, atZero[3];
            for (size_t i = 0; i < 3; ++i) {
                atZero[i] = perY[i] * y + base[i];
                if (perX[i] > 0) first = std::max(first, -atZero[i] / perX[i] - 1e-6);
                if (perX[i] < 0) last = std::min(last, -atZero[i] / perX[i] + 1e-6);
            }
            for (int x = first <= last ? int(std::ceil(first)) : right; x <= last; ++x) {
                const double u = atZero[0] + perX[0] * x, v = atZero[1] + perX[1] * x, w = atZero[2] + perX[2] * x;
                put(size_t(y) * view_.width + x, float(u * a.nearness + v * b.nearness + w * c.nearness),
                    u < outline[0] || v < outline[1] || w < outline[2] ? edge : colour);
            }
        }
    }

    const MeshScene& scene_;
    const MeshStyle& style_;
    MeshPicture& picture_;
    const MeshProjection& view_;
    std::vector<float> nearness_;
    uint32_t primitive_ = 0;
};

}  // namespace

MeshPicture drawMesh(const MeshScene& scene, const MeshProjection& projection, const MeshStyle& style) {
    const size_t pixels = size_t{projection.width} * projection.height;
    MeshPicture picture{projection, std::vector<uint32_t>(pixels),
                        std::vector<uint32_t>(pixels, MeshPicture::kNothing)};
    Rasteriser rasteriser(scene, style, picture);
    const size_t count = scene.primitiveCount();
    for (uint32_t primitive = 0; primitive < count; ++primitive) {
        if (primitive % 1024 == 0) throwIfCancelled(primitive, count);
        rasteriser.draw(primitive);
    }
    return picture;
}

std::optional<MeshPicture::Pick> MeshPicture::pick(const MeshScene& scene, int x, int y) const {
    constexpr int kReach = 5;
    uint32_t primitive = kNothing;
    int nearest = kReach * kReach + 1;
    for (int atY = std::max(y - kReach, 0); atY <= y + kReach && atY < int(projection.height); ++atY)
        for (int atX = std::max(x - kReach, 0); atX <= x + kReach && atX < int(projection.width); ++atX) {
            const uint32_t here = primitives[size_t(atY) * projection.width + atX];
            const int distance = (atX - x) * (atX - x) + (atY - y) * (atY - y);
            if (here != kNothing && distance < nearest) nearest = distance, primitive = here;
        }
    if (primitive == kNothing) return std::nullopt;
    const auto distanceOf = [&](uint32_t row) {
        const Point3 eye = projection.toEye(scene.points[row]);
        const ScreenPoint at = projection.toScreen(eye);
        return projection.isInFront(eye) ? std::hypot(at.x - float(x), at.y - float(y)) : INFINITY;
    };
    return Pick{primitive, std::ranges::min(scene.rowsOf(primitive), {}, distanceOf)};
}

}  // namespace gpuscope::inspect
