#include "capture/guest/gl/presentation.h"

#include <atomic>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>

#include "api/gl_window.h"
#include "capture/guest/gl/window_system.h"
#include "capture/guest/settings.h"

namespace gpuscope::capture {
namespace {

constinit std::atomic<uint64_t> framesPresented = 0;

// Frames 0, 1, 2, 4, 8 and so on of those that are kept, and the last: enough to catch a replay that drifts, at a
// cost that hardly grows with the length of the run.
bool isSampled(uint64_t frame) {
    static const auto range = [] {
        uint64_t first = 0, last = UINT64_MAX;
        if (const char* text = std::getenv(kFramesVariable)) std::sscanf(text, "%" SCNu64 "-%" SCNu64, &first, &last);
        return std::pair(first, last);
    }();
    const auto [first, last] = range;
    return frame == last || (frame >= first && frame < last && std::popcount(frame - first) <= 1);
}

void recordPicture(Fn what, const GlContext& context) {
    const auto [width, height] = context.draw->size;
    // OpenGL ES cannot read a deeper surface as bytes.
    if (context.read != context.draw || width <= 0 || height <= 0 ||
        (context.draw->format.red > 8 && context.features.es))
        return;
    const std::vector<std::byte> pixels = api::readWindowPixels(context.features, width, height);
    recordOwn(what, width, height, pixels.size(), pixels.data());
}

}  // namespace

void recordFirstContents(const GlContext& context) { recordPicture(Fn::gpuscopeFirstContents, context); }

void beforePresenting(GlContext& context) {
    context.draw->viewportsThisFrame.clear();
    const uint64_t frame = framesPresented++;
    if (isSampled(frame)) recordPicture(Fn::gpuscopeFrame, context);
}

}  // namespace gpuscope::capture
