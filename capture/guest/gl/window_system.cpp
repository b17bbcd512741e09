#include "capture/guest/gl/window_system.h"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>

#include "api/gl.h"
#include "capture/guest/gl/mappings.h"
#include "capture/guest/gl/presentation.h"

namespace gpuscope::capture {
namespace {

struct Registry {
    std::mutex mutex;
    std::list<GlContext> contexts;
    // Surfaces are small and are never freed: a context may go on drawing to one that was destroyed.
    std::map<void*, GlSurface*> surfaces;
    uint32_t lastContext = 0, lastSurface = 0;

    GlContext* find(void* handle) {
        const auto found =
            std::ranges::find_if(contexts, [&](const GlContext& c) { return c.handle == handle && !c.destroyed; });
        return found == contexts.end() ? nullptr : &*found;
    }

    void removeDead() {
        for (auto context = contexts.begin(); context != contexts.end();) {
            if (!context->destroyed || context->current) {
                ++context;
                continue;
            }
            const uint32_t group = context->shareGroup;
            recordOwn(Fn::gpuscopeDestroyContext, context->id);
            context = contexts.erase(context);
            if (std::ranges::count(contexts, group, &GlContext::shareGroup) == 0) forgetMappings(group);
        }
    }
};

void refresh(const GlContext& context, GlSurface& surface) {
    const SurfaceSize size = context.windowSystem->size(context, surface.handle);
    if (size == surface.size) return;
    surface.size = size;
    const SurfaceFormat& f = surface.format;
    recordOwn(Fn::gpuscopeSurface, surface.id, size.width, size.height, f.red, f.green, f.blue, f.alpha, f.depth,
              f.stencil, f.samples, f.srgb, f.doubleBuffered);
}

GlSurface* surfaceFor(const GlContext& context, void* handle) {
    if (!handle) return nullptr;
    Registry& registry = immortal<Registry>();
    std::unique_lock lock(registry.mutex);
    GlSurface*& slot = registry.surfaces[handle];
    const bool fresh = !slot;
    if (fresh) slot = new GlSurface{++registry.lastSurface, handle, {-1, -1}};
    GlSurface* surface = slot;
    lock.unlock();
    if (fresh) surface->format = context.windowSystem->format(context, handle);
    refresh(context, *surface);
    return surface;
}

}  // namespace

// The context that a swap presents; every swap takes the display and then the surface.
static GlContext* presenter(const Call& call) {
    GlContext* context = call.function->event == api::EventKind::Swap ? queryableContext() : nullptr;
    return context && context->draw && context->draw->handle == call.at<void*>(1) ? context : nullptr;
}

void beforeWindowSystemCall(const Call& call) {
    if (GlContext* context = presenter(call)) beforePresenting(*context);
    call.function->api == api::Api::Egl ? beforeEglCall(call) : beforeGlxCall(call);
}

void afterWindowSystemCall(const Call& call) {
    if (GlContext* context = presenter(call)) afterPresenting(*context);
    call.function->api == api::Api::Egl ? afterEglCall(call) : afterGlxCall(call);
}

void checkSurfaceSize(GlContext& context, int viewportWidth, int viewportHeight) {
    // Asking is a round trip to the X server.
    constexpr size_t kMostQueriesInFrame = 8;
    const SurfaceSize viewport{viewportWidth, viewportHeight};
    if (!context.draw || viewport == context.draw->size) return;
    std::vector<SurfaceSize>& seen = context.draw->viewportsThisFrame;
    if (seen.size() >= kMostQueriesInFrame || std::ranges::count(seen, viewport)) return;
    seen.push_back(viewport);
    refresh(context, *context.draw);
}

void contextCreated(const WindowSystem& system, void* display, void* handle, void* sharesWith, ContextRequest request) {
    if (!handle) return;
    Registry& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    const uint32_t id = ++registry.lastContext;
    const GlContext* partner = sharesWith ? registry.find(sharesWith) : nullptr;
    const uint32_t group = partner ? partner->shareGroup : id;
    registry.contexts.push_back({id, group, request, &system, display, handle});
    recordOwn(Fn::gpuscopeContext, id, group, request.es, request.major, request.minor, request.profile, request.flags);
}

void contextDestroyed(void* display, void* handle) {
    Registry& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    for (GlContext& context : registry.contexts)
        if (handle ? context.handle == handle : context.display == display) context.destroyed = true;
    registry.removeDead();
}

void surfaceDestroyed(void* handle) {
    Registry& registry = immortal<Registry>();
    const std::lock_guard lock(registry.mutex);
    if (const auto entry = registry.surfaces.extract(handle)) recordOwn(Fn::gpuscopeDestroySurface, entry.mapped()->id);
}

void madeCurrent(void* display, void* handle, void* draw, void* read) {
    Registry& registry = immortal<Registry>();
    std::unique_lock lock(registry.mutex);
    GlContext* context = handle ? registry.find(handle) : nullptr;
    if (handle && !context && thisThread.context && thisThread.context->handle == handle) context = thisThread.context;
    if (thisThread.context) thisThread.context->current = false;
    if (context) context->current = true;
    thisThread.context = context;
    thisThread.contextId = context ? context->id : 0;
    registry.removeDead();
    lock.unlock();
    if (!context) return;

    context->display = display;
    context->draw = surfaceFor(*context, draw);
    context->read = read == draw ? context->draw : surfaceFor(*context, read);
    recordOwn(Fn::gpuscopeBind, context->id, context->draw ? context->draw->id : 0,
              context->read ? context->read->id : 0);
    if (!context->features.version) {
        context->features = api::GlFeatures::ofCurrentContext();
        recordOwn(Fn::gpuscopeRenderer, api::glText(GL_RENDERER).c_str(), api::glText(GL_VERSION).c_str());
    }
    if (context->draw && !std::exchange(context->draw->drawnOn, true) && queryableContext())
        recordFirstContents(*context);
}

std::optional<int> findAttribute(const int* list, int key, int terminator) {
    std::optional<int> value;
    for (; list && list[0] != terminator; list += 2)
        if (list[0] == key) value = list[1];
    return value;
}

}  // namespace gpuscope::capture
