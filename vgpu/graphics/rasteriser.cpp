// The screen's y runs down, so a clockwise triangle has a positive area. Corners snap to the grid that QUANT_MODE
// names.
#include "vgpu/graphics/rasteriser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpuscope::vgpu {
namespace {

using Shape = Primitive::Shape;

constexpr double kFarthestPixel = 1 << 17;

double wordOf(const Vertex& vertex, size_t word) { return std::bit_cast<float>(vertex[word / 4][word % 4]); }

double dot(const std::array<double, 3>& a, const std::array<double, 3>& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

std::array<double, 3> wordsOf(const Primitive& primitive, size_t word) {
    const auto& [a, b, c] = primitive.vertices;
    return {wordOf(a, word), wordOf(b, word), wordOf(c, word)};
}

// A value that is linear in a pixel's column and row.
template <class T>
struct Plane {
    T first = 0;
    T perColumn = 0;
    T perRow = 0;

    T at(T column, T row) const { return first + perRow * row + perColumn * column; }
    void add(const Plane<int64_t>& other, T factor) {
        first += T(other.first) * factor;
        perColumn += T(other.perColumn) * factor;
        perRow += T(other.perRow) * factor;
    }
};

// Sutherland and Hodgman's method. `distances` are those of the primitive's own vertices from the plane.
void clipBy(std::vector<std::array<double, 3>>& polygon, const std::array<double, 3>& distances) {
    if (std::ranges::all_of(distances, [](double distance) { return distance >= 0; })) return;
    std::vector<std::array<double, 3>> kept;
    for (size_t i = 0; i < polygon.size(); ++i) {
        const auto &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
        const double here = dot(from, distances), there = dot(to, distances);
        if (here >= 0) kept.push_back(from);
        if (!(here * there < 0)) continue;
        const double part = here / (here - there);
        kept.push_back(
            {std::lerp(from[0], to[0], part), std::lerp(from[1], to[1], part), std::lerp(from[2], to[2], part)});
    }
    polygon = std::move(kept);
}

}  // namespace

struct Rasteriser::Corner {
    std::array<int64_t, 2> at{};
    double z = 0;
    double reciprocalW = 1;
    Weights weights{};

    // Twice the area of the triangle that it makes with these two.
    int64_t areaWith(const std::array<int64_t, 2>& b, const std::array<int64_t, 2>& c) const {
        return (b[0] - at[0]) * (c[1] - at[1]) - (c[0] - at[0]) * (b[1] - at[1]);
    }
};

Rasteriser::Rasteriser(const Draw& draw) {
    const auto clipper = [&](std::string_view field) { return draw.field("PA_CL_CLIP_CNTL", field); };
    const auto output = [&](std::string_view field) { return draw.field("PA_CL_VS_OUT_CNTL", field); };
    const auto transform = [&](std::string_view field) { return draw.field("PA_CL_VTE_CNTL", field); };
    const auto setup = [&](std::string_view field) { return draw.field("PA_SU_SC_MODE_CNTL", field) != 0; };

    if (!clipper("CLIP_DISABLE")) {
        const double wide = draw.real("PA_CL_GB_HORZ_CLIP_ADJ"), tall = draw.real("PA_CL_GB_VERT_CLIP_ADJ");
        planes_ = {{1, 0, 0, wide}, {-1, 0, 0, wide}, {0, 1, 0, tall}, {0, -1, 0, tall}};
        if (!clipper("ZCLIP_NEAR_DISABLE")) planes_.push_back({0, 0, 1, clipper("DX_CLIP_SPACE_DEF") ? 0.0 : 1.0});
        if (!clipper("ZCLIP_FAR_DISABLE")) planes_.push_back({0, 0, -1, 1});
        // The position vectors that are switched on follow each other.
        const size_t first = 4 + 4 * output("VS_OUT_MISC_VEC_ENA"), missing = 4 - 4 * output("VS_OUT_CCDIST0_VEC_ENA");
        for (size_t i = 0; i < 8; ++i) {
            const auto coefficient = [&](char axis) { return draw.real(fmt::format("PA_CL_UCP_{}_{}", i, axis)); };
            if (clipper(fmt::format("UCP_ENA_{}", i)))
                planes_.push_back({coefficient('X'), coefficient('Y'), coefficient('Z'), coefficient('W')});
            if (!output(i < 4 ? "VS_OUT_CCDIST0_VEC_ENA" : "VS_OUT_CCDIST1_VEC_ENA")) continue;
            if (output(fmt::format("CLIP_DIST_ENA_{}", i))) distances_.push_back(first + i - missing);
            if (output(fmt::format("CULL_DIST_ENA_{}", i))) cullDistances_.push_back(first + i - missing);
        }
    }
    for (size_t axis = 0; axis < 3; ++axis) {
        const char letter = "XYZ"[axis];
        const bool scales = transform(fmt::format("VPORT_{}_SCALE_ENA", letter));
        const bool moves = transform(fmt::format("VPORT_{}_OFFSET_ENA", letter));
        scale_[axis] = scales ? draw.real(fmt::format("PA_CL_VPORT_{}SCALE", letter)) : 1;
        offset_[axis] = moves ? draw.real(fmt::format("PA_CL_VPORT_{}OFFSET", letter)) : 0;
        if (axis < 2 && !draw.field("PA_SU_VTX_CNTL", "PIX_CENTER")) offset_[axis] += 0.5;
        divides_[axis] = !transform(axis < 2 ? "VTX_XY_FMT" : "VTX_Z_FMT");
    }
    isReciprocalW_ = !transform("VTX_W0_FMT");
    constexpr int64_t kSubpixels[] = {16, 8, 4, 2, 2, 256, 1024, 4096};
    subpixels_ = kSubpixels[draw.field("PA_SU_VTX_CNTL", "QUANT_MODE")];

    for (const std::string_view scissor : {"SCREEN_SCISSOR", "WINDOW_SCISSOR", "GENERIC_SCISSOR", "VPORT_SCISSOR_0"}) {
        if (scissor.starts_with("VPORT") && !draw.field("PA_SC_MODE_CNTL_0", "VPORT_SCISSOR_ENABLE")) continue;
        for (size_t axis = 0; axis < 2; ++axis) {
            const auto edge = [&](std::string_view corner) {
                return draw.hardware.registers.field(fmt::format("PA_SC_{}_{}", scissor, corner),
                                                     fmt::format("{}_{}", corner, "XY"[axis]));
            };
            scissorBegin_[axis] = std::max<int64_t>(scissorBegin_[axis], edge("TL").value_or(0));
            scissorEnd_[axis] = std::min<int64_t>(scissorEnd_[axis], edge("BR").value_or(UINT32_MAX));
        }
    }
    clockwiseIsFront_ = setup("FACE");
    culls_ = {setup("CULL_BACK"), setup("CULL_FRONT")};
    hasLayer_ = output("USE_VTX_RENDER_TARGET_INDX");
    hasPointSize_ = output("USE_VTX_POINT_SIZE");
    // Both registers hold half sizes, in sixteenths of a pixel.
    const uint32_t sizes =
        hasPointSize_ ? draw.value("PA_SU_POINT_MINMAX") : std::rotl(draw.value("PA_SU_POINT_SIZE"), 16);
    pointRadius_ = {(sizes & 0xffff) / 16.0, (sizes >> 16) / 16.0};
}

std::vector<Rasteriser::Weights> Rasteriser::clipped(const Primitive& primitive) const {
    const std::array position{wordsOf(primitive, 0), wordsOf(primitive, 1), wordsOf(primitive, 2),
                              wordsOf(primitive, 3)};
    for (const auto& coordinate : position) {
        if (!std::isfinite(dot(coordinate, {1, 1, 1}))) return {};
    }
    for (const size_t word : cullDistances_) {
        if (std::ranges::max(wordsOf(primitive, word)) < 0) return {};
    }
    std::vector<Weights> polygon{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (primitive.shape == Shape::Rectangle) return polygon;
    for (const Vector& plane : planes_) {
        Weights distances{};
        for (size_t vertex = 0; vertex < 3; ++vertex) {
            for (size_t axis = 0; axis < 4; ++axis) distances[vertex] += plane[axis] * position[axis][vertex];
        }
        clipBy(polygon, distances);
    }
    for (const size_t word : distances_) clipBy(polygon, wordsOf(primitive, word));
    return polygon;
}

Rasteriser::Corner Rasteriser::project(const Primitive& primitive, const Weights& weights) const {
    const double w = dot(weights, wordsOf(primitive, 3));
    Corner corner{.reciprocalW = isReciprocalW_ ? w : 1 / w, .weights = weights};
    for (size_t axis = 0; axis < 3; ++axis) {
        const double given = dot(weights, wordsOf(primitive, axis));
        corner.z = (divides_[axis] ? given * corner.reciprocalW : given) * scale_[axis] + offset_[axis];
        if (axis < 2 && !std::isnan(corner.z))
            corner.at[axis] = std::llrint(std::clamp(corner.z, -kFarthestPixel, kFarthestPixel) * double(subpixels_));
    }
    return corner;
}

std::array<Rasteriser::Corner, 3> Rasteriser::cornersOfPoint(const Primitive& primitive) const {
    std::array radius = pointRadius_;
    if (hasPointSize_) radius.fill(std::fmin(std::fmax(wordOf(primitive.provoking, 4) / 2, radius[0]), radius[1]));
    std::array corners{project(primitive, {1, 0, 0}), project(primitive, {0, 1, 0}), project(primitive, {0, 0, 1})};
    for (size_t i = 0; i < 3; ++i) {
        for (size_t axis = 0; axis < 2; ++axis)
            corners[i].at[axis] += std::llrint(radius[axis] * double(subpixels_)) * (i == axis + 1 ? 1 : -1);
    }
    return corners;
}

void Rasteriser::scan(const Primitive& primitive, std::array<Corner, 3> corners, QuadSink& sink) const {
    if (corners[0].areaWith(corners[1].at, corners[2].at) < 0) std::swap(corners[1], corners[2]);
    const auto area = double(corners[0].areaWith(corners[1].at, corners[2].at));
    if (area == 0) return;

    // The pixels whose centres are in the bounding box, less its right and lower edge.
    std::array<int64_t, 2> begin{}, end{};
    for (size_t axis = 0; axis < 2; ++axis) {
        const auto [low, high] = std::minmax({corners[0].at[axis], corners[1].at[axis], corners[2].at[axis]});
        const auto firstFrom = [&](int64_t edge) {
            return (std::max<int64_t>(edge, 0) + subpixels_ / 2 - 1) / subpixels_;
        };
        begin[axis] = std::max(firstFrom(low), scissorBegin_[axis]);
        end[axis] = std::min(firstFrom(high), scissorEnd_[axis]);
    }

    // Everything is linear on the screen: twice the area under each edge, z, 1/w, I and J over w, and the linear I and
    // J.
    const auto centre = [&](int64_t pixel) { return pixel * subpixels_ + subpixels_ / 2; };
    const int64_t firstX = begin[0] & ~1, firstY = begin[1] & ~1;
    const Weights vertexW = wordsOf(primitive, 3);
    std::array<Plane<int64_t>, 3> edges{};
    std::array<Plane<double>, 6> planes{{{corners[0].z}}};
    for (size_t k = 0; k < 3; ++k) {
        const Corner &own = corners[k], &from = corners[(k + 1) % 3], &to = corners[(k + 2) % 3];
        Plane<int64_t>& edge = edges[k];
        edge = {from.areaWith(to.at, {centre(firstX), centre(firstY)}), (from.at[1] - to.at[1]) * subpixels_,
                (to.at[0] - from.at[0]) * subpixels_};
        const auto overW = [&](size_t vertex) { return own.weights[vertex] * own.reciprocalW; };
        const auto linear = [&](size_t vertex) {
            return isReciprocalW_ ? own.weights[vertex] : overW(vertex) * vertexW[vertex];
        };
        const double values[] = {own.z - corners[0].z, own.reciprocalW, overW(1), overW(2), linear(1), linear(2)};
        for (size_t i = 0; i < planes.size(); ++i) planes[i].add(edge, values[i] / area);
        // A centre on a top or a left edge is inside. Only a triangle has edges within its box.
        edge.first += edge.perColumn > 0 || (edge.perColumn == 0 && edge.perRow > 0);
        if (primitive.shape != Shape::Triangle) edge = {1};
    }

    for (int64_t top = firstY; top < end[1]; top += 2) {
        // Each edge bounds the row's quads on one side.
        int64_t first = firstX, last = end[0] - 1;
        for (const Plane<int64_t>& edge : edges) {
            const int64_t most = std::max(edge.at(0, top - firstY), edge.at(0, top + 1 - firstY));
            if (edge.perColumn > 0) first = std::max(first, firstX - most / edge.perColumn - 1);
            if (edge.perColumn < 0) last = std::min(last, firstX - most / edge.perColumn + 1);
        }
        for (int64_t left = first & ~1; left <= last; left += 2) {
            Quad quad;
            for (int64_t i = 0; i < 4; ++i) {
                const int64_t x = left + i % 2, y = top + i / 2, column = x - firstX, row = y - firstY;
                const bool isInBox = x >= begin[0] && x < end[0] && y >= begin[1] && y < end[1];
                const auto valueOf = [&](size_t plane) { return planes[plane].at(double(column), double(row)); };
                const double w = 1 / valueOf(1);
                quad[i] = {uint32_t(x),
                           uint32_t(y),
                           isInBox && edges[0].at(column, row) > 0 && edges[1].at(column, row) > 0 &&
                               edges[2].at(column, row) > 0,
                           float(valueOf(0)),
                           float(w),
                           {float(valueOf(2) * w), float(valueOf(3) * w)},
                           {float(valueOf(4)), float(valueOf(5))}};
            }
            if (std::ranges::any_of(quad, &Pixel::isCovered)) sink.add(quad);
        }
    }
}

void Rasteriser::draw(const Primitive& primitive, QuadSink& sink) const {
    std::vector<Corner> corners;
    for (const Weights& weights : clipped(primitive)) corners.push_back(project(primitive, weights));
    if (corners.size() < 3) return;
    int64_t area = 0;
    for (size_t i = 2; i < corners.size(); ++i) area += corners[0].areaWith(corners[i - 1].at, corners[i].at);
    const bool isFront = primitive.shape == Shape::Point || (area > 0) == clockwiseIsFront_;
    if (primitive.shape == Shape::Triangle && culls_[isFront]) return;

    sink.begin(primitive, isFront, hasLayer_ ? primitive.provoking[1][2] & 0x7ff : 0);
    if (primitive.shape == Shape::Point) {
        scan(primitive, cornersOfPoint(primitive), sink);
    } else {
        for (size_t i = 2; i < corners.size(); ++i) scan(primitive, {corners[0], corners[i - 1], corners[i]}, sink);
    }
    sink.end();
}

}  // namespace gpuscope::vgpu
