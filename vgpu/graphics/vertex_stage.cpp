#include "vgpu/graphics/vertex_stage.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace gpuscope::vgpu {
namespace {

using Shape = Primitive::Shape;

constexpr uint32_t kMostVertices = 1 << 22;

// VGT_PRIMITIVE_TYPE.
constexpr uint32_t kPoints = 1, kTriangles = 4, kFan = 5, kStrip = 6, kRectangles = 17, kQuads = 19, kQuadStrip = 20,
                   kPolygon = 21;

}  // namespace

VertexStage::VertexStage(const Draw& draw)
    : draw_(draw),
      wave_(draw, draw.hardware.shaders.front()),
      topology_(draw.field("VGT_PRIMITIVE_TYPE", "PRIM_TYPE")),
      stride_(kPositionVectors + draw.field("SPI_VS_OUT_CONFIG", "VS_EXPORT_COUNT") + 1) {
    constexpr uint32_t kKnown[] = {kPoints, kTriangles, kFan, kStrip, kRectangles, kQuads, kQuadStrip, kPolygon};
    if (std::ranges::count(kKnown, topology_) == 0)
        refuseDraw(fmt::format("primitives of type {}", draw.hardware.primitive));
    if (draw.hardware.vertices > kMostVertices) refuseDraw(fmt::format("more than {} vertices", kMostVertices));
    readIndices();
    provoked_.resize(indices_.size());
    outputs_.resize(indices_.size() * stride_);
    size_t first = 0;
    for (const size_t end : ends_) {
        assemble(first, end - first);
        first = end;
    }
}

// Past the end of the index buffer, an index is zero.
void VertexStage::readIndices() {
    const auto& buffer = draw_.hardware.indices;
    const bool restarts = buffer && draw_.field("VGT_MULTI_PRIM_IB_RESET_EN", "RESET_EN");
    const uint32_t used = buffer ? ~0U >> (32 - 8 * buffer->bytesPerIndex) : 0;
    const uint32_t restart =
        draw_.value("VGT_MULTI_PRIM_IB_RESET_INDX") & (draw_.chip.generation >= decode::Generation::Gfx9 ? used : ~0U);
    const uint32_t available = draw_.value("VGT_DMA_MAX_SIZE"), offset = draw_.value("VGT_INDX_OFFSET");
    MemoryCursor cursor(draw_.memory);
    for (uint32_t at = 0; at < draw_.hardware.vertices; ++at) {
        uint32_t index = buffer ? 0 : at;
        if (buffer && at < available) {
            const uint32_t size = buffer->bytesPerIndex;
            std::memcpy(&index, cursor.at(uint64_t(buffer->address) + uint64_t{at} * size, size), size);
        }
        if (restarts && index == restart) {
            ends_.push_back(indices_.size());
        } else {
            indices_.push_back(index + offset);
        }
    }
    ends_.push_back(indices_.size());
}

// The provoking vertices are those of OpenGL 4.6 (compatibility profile), table 13.2.
void VertexStage::assemble(size_t first, size_t count) {
    const bool lastProvokes = draw_.field("PA_SU_SC_MODE_CNTL", "PROVOKING_VTX_LAST");
    const auto vertex = [&](size_t at) { return Vertex(outputs_).subspan((first + at) * stride_, stride_); };
    const auto add = [&](Shape shape, std::array<size_t, 3> corners, size_t ifFirst, size_t ifLast) {
        provoked_[first + (lastProvokes ? ifLast : ifFirst)] = primitiveId_;
        primitives_.push_back({shape,
                               {vertex(corners[0]), vertex(corners[1]), vertex(corners[2])},
                               vertex(lastProvokes ? ifLast : ifFirst)});
    };
    // Each vertex in turn may complete a primitive.
    for (size_t at = 0; at < count; ++at) {
        const size_t before = primitives_.size();
        if (topology_ == kPoints) add(Shape::Point, {at, at, at}, at, at);
        if ((topology_ == kTriangles || topology_ == kRectangles) && at % 3 == 2)
            add(topology_ == kTriangles ? Shape::Triangle : Shape::Rectangle, {at - 2, at - 1, at}, at - 2, at);
        if (topology_ == kStrip && at >= 2) add(Shape::Triangle, {at - 2 + at % 2, at - 1 - at % 2, at}, at - 2, at);
        if (topology_ == kFan && at >= 2) add(Shape::Triangle, {0, at - 1, at}, at - 1, at);
        if (topology_ == kPolygon && at >= 2) add(Shape::Triangle, {0, at - 1, at}, 0, 0);
        if ((topology_ == kQuads && at % 4 == 3) || (topology_ == kQuadStrip && at >= 3 && at % 2 == 1)) {
            const size_t third = topology_ == kQuads ? at - 1 : at, fourth = topology_ == kQuads ? at : at - 1;
            add(Shape::Triangle, {at - 3, at - 2, fourth}, at - 3, at);
            add(Shape::Triangle, {at - 2, third, fourth}, at - 3, at);
        }
        primitiveId_ += primitives_.size() > before && (topology_ != kPolygon || at + 1 == count);
    }
}

void VertexStage::shade(uint32_t instance, size_t first, size_t count) {
    Wave& wave = wave_.start();
    std::copy_n(&indices_[first], count, wave.vgprs[0].begin());
    wave.vgprs[1].fill(instance / std::max(draw_.value("VGT_INSTANCE_STEP_RATE_0"), 1U));
    std::copy_n(&provoked_[first], count, wave.vgprs[2].begin());
    wave.vgprs[3].fill(instance);
    wave_.run(kAllLanes >> (kLanes - count));
    for (size_t slot = 0; slot < stride_; ++slot) {
        const size_t target = slot < kPositionVectors ? GraphicsPorts::kFirstPosition + slot
                                                      : GraphicsPorts::kFirstParameter + slot - kPositionVectors;
        const GraphicsPorts::Export& words = wave_.ports().exports[target];
        for (size_t lane = 0; lane < count; ++lane)
            outputs_[(first + lane) * stride_ + slot] = {words[0][lane], words[1][lane], words[2][lane],
                                                         words[3][lane]};
    }
}

const std::vector<Primitive>& VertexStage::run(uint32_t instance) {
    for (size_t first = 0; first < indices_.size(); first += kLanes)
        shade(instance, first, std::min<size_t>(kLanes, indices_.size() - first));
    return primitives_;
}

}  // namespace gpuscope::vgpu
