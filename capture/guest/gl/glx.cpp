// The GLX side of window_system.h.
#include <cstdlib>

#include "api/gl.h"
#include "capture/guest/gl/window_system.h"

// Last, because Xlib defines macros such as None and Status.
#include <GL/glx.h>

namespace gpuscope::capture {
namespace {

Display* displayOf(const GlContext& context) { return static_cast<Display*>(context.display); }
GLXDrawable drawableOf(const void* handle) { return reinterpret_cast<GLXDrawable>(handle); }

// For a context made from a visual, the driver knows only the visual's id.
GLXFBConfig configOf(const GlContext& context) {
    const auto ask = [&](int name) {
        int value = 0;
        DRIVER(glXQueryContext)(displayOf(context), static_cast<GLXContext>(context.handle), name, &value);
        return value;
    };
    const int configId = ask(GLX_FBCONFIG_ID), visualId = ask(GLX_VISUAL_ID_EXT);
    int count = 0;
    GLXFBConfig* configs = DRIVER(glXGetFBConfigs)(displayOf(context), ask(GLX_SCREEN), &count);
    GLXFBConfig found = nullptr;
    for (const auto& [name, wanted] : {std::pair{GLX_FBCONFIG_ID, configId}, {GLX_VISUAL_ID, visualId}})
        for (int i = 0, value = 0; i < count && !found && wanted > 0; ++i)
            if (DRIVER(glXGetFBConfigAttrib)(displayOf(context), configs[i], name, &value) == 0 && value == wanted)
                found = configs[i];
    std::free(configs);  // That is all that XFree does, and the guest does not link Xlib.
    return found;
}

class Glx final : public WindowSystem {
    SurfaceSize size(const GlContext& context, void* surface) const override {
        unsigned width = 0, height = 0;
        DRIVER(glXQueryDrawable)(displayOf(context), drawableOf(surface), GLX_WIDTH, &width);
        DRIVER(glXQueryDrawable)(displayOf(context), drawableOf(surface), GLX_HEIGHT, &height);
        return {int(width), int(height)};
    }

    SurfaceFormat format(const GlContext& context, void*) const override {
        const GLXFBConfig config = configOf(context);
        if (!config) return {};
        const auto value = [&](int name) {
            int result = 0;
            DRIVER(glXGetFBConfigAttrib)(displayOf(context), config, name, &result);
            return result;
        };
        return {value(GLX_RED_SIZE),         value(GLX_GREEN_SIZE),
                value(GLX_BLUE_SIZE),        value(GLX_ALPHA_SIZE),
                value(GLX_DEPTH_SIZE),       value(GLX_STENCIL_SIZE),
                value(GLX_SAMPLES),          value(GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB) != 0 && !context.request.es,
                value(GLX_DOUBLEBUFFER) != 0};
    }

    void* createContextLike(const GlContext& like) const override {
        const GLXFBConfig config = configOf(like);
        return config ? DRIVER(glXCreateNewContext)(displayOf(like), config, GLX_RGBA_TYPE, nullptr, True) : nullptr;
    }

    bool makeCurrent(const GlContext& like, void* handle) const override {
        return DRIVER(glXMakeContextCurrent)(displayOf(like), drawableOf(like.draw->handle),
                                             drawableOf(like.read->handle), static_cast<GLXContext>(handle));
    }
};

constexpr Glx kGlx;

ContextRequest requestOf(const int* attributes) {
    const auto value = [&](int key, int absent) { return findAttribute(attributes, key, 0).value_or(absent); };
    const int profile = value(GLX_CONTEXT_PROFILE_MASK_ARB, 0);
    const bool es = profile & GLX_CONTEXT_ES_PROFILE_BIT_EXT;
    return {es, value(GLX_CONTEXT_MAJOR_VERSION_ARB, 1), value(GLX_CONTEXT_MINOR_VERSION_ARB, 0),
            uint32_t(es ? 0 : profile), uint32_t(value(GLX_CONTEXT_FLAGS_ARB, 0))};
}

}  // namespace

void beforeGlxCall(const Call& call) {
    switch (call.canonical()) {
    case Fn::glXDestroyContext:
        if (call.at(1)) contextDestroyed(call.at<void*>(0), call.at<void*>(1));
        return;
    case Fn::glXDestroyWindow:
    case Fn::glXDestroyPbuffer:
    case Fn::glXDestroyPixmap:
    case Fn::glXDestroyGLXPixmap: return surfaceDestroyed(call.at<void*>(1));
    default: return;
    }
}

void afterGlxCall(const Call& call) {
    if (!call.result()) return;
    const auto pointer = [&](size_t index) { return call.at<void*>(index); };
    switch (call.canonical()) {
    case Fn::glXCreateContext: return contextCreated(kGlx, pointer(0), call.result<void*>(), pointer(2), {});
    case Fn::glXCreateNewContext:
    case Fn::glXCreateContextWithConfigSGIX:
        return contextCreated(kGlx, pointer(0), call.result<void*>(), pointer(3), {});
    case Fn::glXCreateContextAttribsARB:
        return contextCreated(kGlx, pointer(0), call.result<void*>(), pointer(2), requestOf(call.at<const int*>(4)));
    case Fn::glXMakeCurrent: return madeCurrent(pointer(0), pointer(2), pointer(1), pointer(1));
    case Fn::glXMakeContextCurrent:
    case Fn::glXMakeCurrentReadSGI: return madeCurrent(pointer(0), pointer(3), pointer(1), pointer(2));
    default: return;
    }
}

}  // namespace gpuscope::capture
