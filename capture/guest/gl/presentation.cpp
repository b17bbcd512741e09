#include "capture/guest/gl/presentation.h"

#include <dlfcn.h>

#include <atomic>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "api/driver.h"
#include "api/gl_window.h"
#include "capture/channel/sender.h"
#include "capture/guest/gl/window_system.h"
#include "capture/guest/overlay/overlay.h"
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
    if (std::getenv(kNoPicturesVariable)) return;
    const auto [width, height] = context.draw->size;
    // OpenGL ES cannot read a surface of floats as bytes.
    if (context.read != context.draw || width <= 0 || height <= 0 ||
        (context.draw->format.red > 10 && context.features.es))
        return;
    const std::vector<std::byte> pixels = api::readWindowPixels(context.features, width, height);
    recordOwn(what, width, height, pixels.size(), pixels.data());
}

CreateOverlay overlayModule() {
    static const auto create = []() -> CreateOverlay {
        const char* path = std::getenv(kOverlayVariable);
        void* module = path ? dlopen(path, RTLD_NOW) : nullptr;
        if (path && !module) std::fprintf(stderr, "gpuscope: no overlay: %s\n", dlerror());
        return module ? reinterpret_cast<CreateOverlay>(dlsym(module, kOverlayEntry)) : nullptr;
    }();
    return create;
}

template <class Use>
void useOverlay(GlContext& context, Use use) {
    // Dear ImGui has one current context for all threads. A thread that finds it taken goes without for a frame.
    const std::unique_lock lock(immortal<std::mutex>(), std::try_to_lock);
    if (!overlayModule() || !lock) return;
    if (!context.overlayContext) context.overlayContext = context.windowSystem->createContextLike(context);
    if (!context.overlayContext || !context.windowSystem->makeCurrent(context, context.overlayContext)) return;
    if (!context.overlay) context.overlay = overlayModule()(api::findDriverFunction);
    use(*context.overlay);
    context.windowSystem->makeCurrent(context, context.handle);
}

}  // namespace

void afterPresenting(GlContext& context) {
    if (context.overlay && (context.draw->format.doubleBuffered || context.draw->format.isOffscreen))
        useOverlay(context, [](Overlay& overlay) { overlay.erase(); });
}

void recordFirstContents(const GlContext& context) { recordPicture(Fn::gpuscopeFirstContents, context); }

void beforePresenting(GlContext& context) {
    context.draw->viewportsThisFrame.clear();
    const uint64_t frame = framesPresented++;
    if (isSampled(frame)) recordPicture(Fn::gpuscopeFrame, context);
    useOverlay(context, [&](Overlay& overlay) {
        const auto [width, height] = context.draw->size;
        if (overlay.draw({width, height, frame, sentCalls(), recordedFileBytes()}))
            sendMessage(MessageKind::Bookmark, {});
    });
}

}  // namespace gpuscope::capture
