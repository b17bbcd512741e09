#include "replay/worker/gl/gl_contexts.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gpuscope::replay {

void GlContexts::create(uint32_t id, uint32_t shareGroup, const ContextSpec& spec) {
    std::shared_ptr<ShareGroup> group = groups_[shareGroup].lock();
    const auto partner =
        std::ranges::find_if(contexts_, [&](const auto& entry) { return entry.second.group == group; });
    void* const share = partner == contexts_.end() ? nullptr : partner->second.handle;
    void* handle = display_.createContext(spec, share);
    const bool asAsked = handle;
    // Programs often ask for a newer version than they use.
    if (!handle) handle = display_.createContext({spec.es, spec.es ? std::min(spec.major, 2) : 1}, share);
    if (handle) {
        if (!group) groups_[shareGroup] = group = std::make_shared<ShareGroup>();
        contexts_[id] = {handle, group};
    }
    if (!asAsked)
        throw std::runtime_error(fmt::format("this driver has no OpenGL{} {}.{} context{}", spec.es ? " ES" : "",
                                             spec.major, spec.minor, handle ? ", so an older one is used" : ""));
}

void GlContexts::destroy(uint32_t id) {
    recent_ = nullptr;
    const auto context = contexts_.extract(id);
    if (!context) return;
    const std::shared_ptr<ShareGroup>& group = context.mapped().group;
    if (group.use_count() == 1 && group->inspector) display_.destroyContext(group->inspector);
    display_.destroyContext(context.mapped().handle);
}

std::shared_ptr<GlSurface> GlContexts::makeSurface(const SurfaceSpec& spec) {
    const auto release = [&display = display_](GlSurface* dead) {
        if (dead->handle) display.destroySurface(dead->handle);
        delete dead;
    };
    void* const handle = display_.createSurface(spec);
    return {new GlSurface{spec, handle}, release};
}

void GlContexts::setSurface(uint32_t id, const SurfaceSpec& spec) {
    recent_ = nullptr;
    std::shared_ptr<GlSurface> made = makeSurface(spec);
    // Contexts go on pointing at one that is resized.
    if (const auto [known, isNew] = surfaces_.try_emplace(id, made); !isNew) std::swap(*known->second, *made);
}

std::shared_ptr<GlSurface> GlContexts::surface(uint32_t id) const {
    const auto found = surfaces_.find(id);
    return found == surfaces_.end() ? nullptr : found->second;
}

void GlContexts::destroySurface(uint32_t id) { surfaces_.erase(id); }

void GlContexts::bind(uint32_t id, uint32_t draw, uint32_t read) {
    recent_ = nullptr;
    const auto found = contexts_.find(id);
    if (found == contexts_.end()) return;
    found->second.draw = surface(draw);
    found->second.read = surface(read);
    // Now, since the first binding sets the viewport.
    switchTo(id);
}

void GlContexts::makeCurrent(const GlContext& context, void* handle) {
    display_.makeCurrent(handle, context.draw ? context.draw->handle : nullptr,
                         context.read ? context.read->handle : nullptr);
}

GlContext* GlContexts::switchTo(uint32_t id) {
    const auto found = contexts_.find(id);
    if (found == contexts_.end()) return nullptr;
    GlContext& context = found->second;
    makeCurrent(context, context.handle);
    if (!context.features.version) {
        context.features = api::GlFeatures::ofCurrentContext();
        // A pbuffer's one buffer goes by either name, and starts with the other.
        if (context.draw && context.draw->spec.doubleBuffered && !context.features.es) {
            DRIVER(glDrawBuffer)(GL_BACK);
            DRIVER(glReadBuffer)(GL_BACK);
            DRIVER(glGetError)();
        }
    }
    recentId_ = id;
    return recent_ = &context;
}

void GlContexts::usePainter(const GlContext& context) {
    if (!painter_) painter_ = display_.createContext({}, nullptr);
    makeCurrent(context, painter_);
}

void GlContexts::useInspector(GlContext& context) {
    for (const auto& [id, member] : contexts_)
        if (member.group == context.group && member.features.version && use(id)) DRIVER(glFinish)();
    void*& inspector = context.group->inspector;
    if (!inspector) inspector = display_.createContext({}, context.handle);
    if (!inspector) throw std::runtime_error("this driver gives no desktop OpenGL context to read resources with");
    display_.makeCurrent(inspector, context.draw ? context.draw->handle : nullptr,
                         context.draw ? context.draw->handle : nullptr);
}

}  // namespace gpuscope::replay
