// One captured process's GL contexts and surfaces, as the replay has rebuilt them.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <set>

#include "replay/worker/gl/egl_display.h"
#include "replay/worker/gl/gl_programs.h"
#include "replay/worker/gl/name_map.h"

namespace gpuscope::replay {

using NameMaps = std::array<NameMap, size_t(api::Meaning::NamedByEnum)>;

struct ShareGroup {
    NameMaps names;
    GlPrograms programs;
    // Desktop GL, whatever the program used, for reading resources without touching the program's state.
    void* inspector = nullptr;
};

struct GlSurface {
    SurfaceSpec spec;
    void* handle = nullptr;
    // For WindowBuffers. Colours are RGBA.
    bool holdsFront = false;
    std::vector<std::byte> otherColour, beforeDrawToBoth;
    std::vector<int16_t> accumulation;
};

struct GlContext {
    void* handle = nullptr;
    std::shared_ptr<ShareGroup> group;
    NameMaps ownNames;
    std::shared_ptr<GlSurface> draw, read;
    api::GlFeatures features;
    bool insideBegin = false;
    bool namesFront = false, isInPrimitive = false;  // For WindowBuffers.
    std::set<uint64_t> timerQueries;

    NameMap& names(api::Meaning kind) {
        return (kind < api::Meaning::Framebuffer ? group->names : ownNames)[size_t(kind)];
    }
};

// Ids are those of the capture.
class GlContexts {
public:
    explicit GlContexts(EglDisplay& display) : display_(display) {}

    void create(uint32_t id, uint32_t shareGroup, const ContextSpec& spec);
    void destroy(uint32_t id);
    // A new one, or one that was resized.
    void setSurface(uint32_t id, const SurfaceSpec& spec);
    void destroySurface(uint32_t id);
    // One that the capture does not have.
    std::shared_ptr<GlSurface> makeSurface(const SurfaceSpec& spec);
    // Null for an id that has none.
    std::shared_ptr<GlSurface> surface(uint32_t id) const;
    void bind(uint32_t id, uint32_t draw, uint32_t read);

    // Makes it current. Null when it could not be created.
    GlContext* use(uint32_t id) {
        return id == recentId_ && recent_ && display_.currentContext() == recent_->handle ? recent_ : switchTo(id);
    }
    // Finishes the group's work, and makes its inspector current on the context's surface.
    void useInspector(GlContext& context);
    // Makes a legacy context that shares nothing current on the context's surface.
    void usePainter(const GlContext& context);
    EglDisplay& display() const { return display_; }

private:
    GlContext* switchTo(uint32_t id);
    void makeCurrent(const GlContext& context, void* handle);

    EglDisplay& display_;
    std::map<uint32_t, std::weak_ptr<ShareGroup>> groups_;
    std::map<uint32_t, std::shared_ptr<GlSurface>> surfaces_;
    std::map<uint32_t, GlContext> contexts_;
    void* painter_ = nullptr;
    uint32_t recentId_ = 0;
    GlContext* recent_ = nullptr;
};

}  // namespace gpuscope::replay
