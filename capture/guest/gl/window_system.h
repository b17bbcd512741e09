// Follows contexts and surfaces through EGL and GLX, and records them in one neutral form that replay can rebuild.
#pragma once

#include <optional>

#include "capture/guest/call.h"
#include "capture/guest/gl/context.h"

namespace gpuscope::capture {

struct SurfaceSize {
    int width = 0, height = 0;
    bool operator==(const SurfaceSize&) const = default;
};

struct SurfaceFormat {
    int red = 8, green = 8, blue = 8, alpha = 0, depth = 24, stencil = 8, samples = 0;
    bool srgb = false, doubleBuffered = true, isOffscreen = false;
};

struct GlSurface {
    uint32_t id = 0;
    void* handle = nullptr;
    SurfaceSize size;
    SurfaceFormat format;
    bool drawnOn = false;
    std::vector<SurfaceSize> viewportsThisFrame;
};

class WindowSystem {
public:
    virtual SurfaceSize size(const GlContext& context, void* surface) const = 0;
    virtual SurfaceFormat format(const GlContext& context, void* surface) const = 0;
    // A context of gpuscope's own that can draw on the surfaces of `like`, and shares nothing with it.
    virtual void* createContextLike(const GlContext& like) const = 0;
    virtual bool makeCurrent(const GlContext& like, void* handle) const = 0;

protected:
    ~WindowSystem() = default;
};

void beforeWindowSystemCall(const Call& call);
void afterWindowSystemCall(const Call& call);

// A new viewport is the usual sign of a resized window.
void checkSurfaceSize(GlContext& context, int viewportWidth, int viewportHeight);

// The rest is for egl.cpp and glx.cpp.

void beforeEglCall(const Call& call);
void afterEglCall(const Call& call);
void beforeGlxCall(const Call& call);
void afterGlxCall(const Call& call);

void contextCreated(const WindowSystem& system, void* display, void* handle, void* sharesWith, ContextRequest request);
// A null context stands for all of the display's.
void contextDestroyed(void* display, void* handle);
void surfaceDestroyed(void* handle);
void madeCurrent(void* display, void* handle, void* draw, void* read);

// The value of a key in an attribute list.
std::optional<int> findAttribute(const int* list, int key, int terminator);

}  // namespace gpuscope::capture
