#include "inspect/draws/overlay.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "inspect/draws/fresh_worker.h"
#include "inspect/draws/targets.h"

namespace gpuscope::inspect {
namespace {

using replay::OverlayKind;
using replay::PixelBox;
using Colour = std::array<uint8_t, 4>;

// Passing and failing differ in lightness too, for those who cannot tell red from green.
constexpr Colour kShade{0, 0, 0, 120}, kPasses{70, 235, 130, 215}, kFails{205, 25, 50, 215};

// From the least number of fragments that each stands for.
constexpr std::pair<uint8_t, Colour> kHeat[] = {
    {1, {40, 70, 190, 230}},  {2, {30, 165, 200, 230}}, {3, {60, 195, 90, 230}},   {4, {235, 220, 50, 230}},
    {6, {245, 145, 30, 230}}, {9, {225, 40, 40, 230}},  {17, {255, 235, 255, 230}}};

// `classOf` gives a pixel's place in the legend, or any number past it for a pixel that is only shaded.
template <class Classify>
void paint(OverlayPicture& overlay, Colour rest, Classify classOf) {
    const auto width = int32_t(overlay.pixels.width), height = int32_t(overlay.pixels.height);
    std::vector<PixelBox> corners(overlay.legend.size(), {width, height, -1, -1});
    overlay.pixels.bytes.resize(size_t(width) * height * 4);
    std::byte* out = overlay.pixels.bytes.data();
    for (int32_t y = 0; y < height; ++y)
        for (int32_t x = 0; x < width; ++x) {
            const size_t index = classOf(x, y, size_t(y) * width + x);
            const bool isListed = index < overlay.legend.size();
            for (const uint8_t channel : isListed ? overlay.legend[index].colour : rest) *out++ = std::byte{channel};
            if (!isListed) continue;
            ++overlay.legend[index].pixels;
            PixelBox& box = corners[index];
            box = {std::min(box[0], x), std::min(box[1], y), std::max(box[2], x), std::max(box[3], y)};
        }
    for (size_t i = 0; i < corners.size(); ++i)
        if (const auto [left, bottom, right, top] = corners[i]; right >= 0)
            overlay.legend[i].bounds = {left, bottom, right - left + 1, top - bottom + 1};
}

void paintOverdraw(OverlayPicture& overlay, const replay::FragmentCounts& counts) {
    for (size_t i = 0; i < std::size(kHeat); ++i) {
        const int least = kHeat[i].first, most = i + 1 < std::size(kHeat) ? kHeat[i + 1].first - 1 : 0;
        overlay.legend.push_back({least == 1      ? "1 fragment"
                                  : least == most ? fmt::format("{} fragments", least)
                                  : most          ? fmt::format("{} to {} fragments", least, most)
                                                  : fmt::format("{} or more fragments", least),
                                  kHeat[i].second});
    }
    paint(overlay, {0, 0, 0, 200}, [&](int32_t, int32_t, size_t at) {
        return size_t(
                   std::ranges::count_if(kHeat, [&](const auto& heat) { return counts.passing[at] >= heat.first; })) -
               1;
    });
    std::erase_if(overlay.legend, [](const OverlayPicture::Class& each) { return !each.pixels; });
}

void paintViewport(OverlayPicture& overlay, const replay::FragmentCounts& counts) {
    const auto textOf = [](const PixelBox& box) {
        return fmt::format("{}x{} at {},{}", box[2], box[3], box[0], box[1]);
    };
    const auto holds = [](const PixelBox& box, int64_t x, int64_t y) {
        return x >= box[0] && y >= box[1] && x - box[0] < box[2] && y - box[1] < box[3];
    };
    overlay.legend = {{"in the viewport, " + textOf(counts.viewport), {60, 140, 255, 90}}};
    if (counts.scissors) {
        overlay.legend.push_back({"in it, but outside the scissor box, " + textOf(counts.scissor), {205, 25, 50, 150}});
        overlay.legend.push_back({"in the scissor box alone", {235, 220, 50, 110}});
    } else {
        overlay.note = "the scissor test is off";
    }
    paint(overlay, {0, 0, 0, 170}, [&](int32_t x, int32_t y, size_t) -> size_t {
        const bool isKept = !counts.scissors || holds(counts.scissor, x, y);
        return holds(counts.viewport, x, y) ? !isKept : isKept ? 2 : SIZE_MAX;
    });
}

}  // namespace

void OverlayPicture::paintOver(Rgba8Image& picture) const {
    if (picture.width != pixels.width || picture.height != pixels.height)
        throw std::runtime_error(fmt::format("the overlay is for level {}, which the event draws to", target.level));
    for (size_t at = 0; at < pixels.bytes.size(); at += 4) {
        const int alpha = int(pixels.bytes[at + 3]);
        for (size_t i = at; i < at + 3; ++i)
            picture.bytes[i] = std::byte((int(pixels.bytes[i]) * alpha + int(picture.bytes[i]) * (255 - alpha)) / 255);
        picture.bytes[at + 3] = std::byte{255};
    }
}

OverlayPicture overlayOf(Session& session, const OverlayQuestion& question) {
    const Event event = session.event(question.event);
    const bool isOverdraw = question.kind == OverlayKind::Overdraw;
    if (!isOverdraw && event.kind != "draw")
        throw std::runtime_error(fmt::format("event {} ({}) is no draw, so of the overlays it has only overdraw",
                                             uint64_t(event.id), event.function));
    const std::vector<replay::Binding> targets = targetsOf(session, event, question.target);
    const auto call = uint64_t(event.call);
    const replay::FragmentCounts counts =
        askAfresh(session, {.task = replay::Task::Overlay,
                            .end = call + 1,
                            .eventCall = call,
                            .overlay = {question.kind, targets,
                                        isOverdraw ? firstCallFrom(session, event, question.from) : call}})
            .overlay;
    const auto [width, height] = sizeOf(targets[0]);
    OverlayPicture overlay{targets[0], {width, height}, {}, counts.note};
    const auto paintTest = [&](Colour rest) {
        paint(overlay, rest, [&](int32_t, int32_t, size_t at) -> size_t {
            return counts.passing[at] ? 0 : counts.reaching[at] ? 1 : 2;
        });
    };
    switch (question.kind) {
    case OverlayKind::Draw:
        overlay.legend = {{"drawn", {255, 60, 220, 215}}, {"covered, but rejected", {125, 70, 170, 190}}};
        paintTest(kShade);
        break;
    case OverlayKind::Wireframe:
        overlay.legend = {{"edges", {255, 240, 60, 255}}};
        paintTest({0, 0, 0, 70});
        break;
    case OverlayKind::Depth:
    case OverlayKind::Stencil:
        overlay.legend = {{"passes", kPasses}, {"fails", kFails}};
        paintTest(kShade);
        break;
    case OverlayKind::Overdraw: paintOverdraw(overlay, counts); break;
    case OverlayKind::Viewport: paintViewport(overlay, counts); break;
    }
    return overlay;
}

}  // namespace gpuscope::inspect
