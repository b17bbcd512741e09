// The EGL side of window_system.h.
#include "api/egl.h"

#include "capture/guest/gl/window_system.h"

namespace gpuscope::capture {
namespace {

EGLint surfaceValue(const GlContext& context, EGLSurface surface, EGLint name) {
    EGLint value = 0;
    DRIVER(eglQuerySurface)(context.display, surface, name, &value);
    return value;
}

EGLConfig configOf(const GlContext& context, EGLSurface surface) {
    const EGLint byId[] = {EGL_CONFIG_ID, surfaceValue(context, surface, EGL_CONFIG_ID), EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    DRIVER(eglChooseConfig)(context.display, byId, &config, 1, &count);
    return config;
}

class Egl final : public WindowSystem {
    SurfaceSize size(const GlContext& context, void* surface) const override {
        return {surfaceValue(context, surface, EGL_WIDTH), surfaceValue(context, surface, EGL_HEIGHT)};
    }

    SurfaceFormat format(const GlContext& context, void* surface) const override {
        const auto value = [&, config = configOf(context, surface)](EGLint name) {
            EGLint result = 0;
            DRIVER(eglGetConfigAttrib)(context.display, config, name, &result);
            return result;
        };
        // Asked first: it fails before EGL 1.5, and the calls after it clear that error.
        const bool srgb = surfaceValue(context, surface, EGL_GL_COLORSPACE) == EGL_GL_COLORSPACE_SRGB;
        // Of any other kind of surface, this query leaves the value alone (EGL 1.5, section 3.5.6).
        const bool isPbuffer = surfaceValue(context, surface, EGL_TEXTURE_FORMAT) != 0;
        return {value(EGL_RED_SIZE),
                value(EGL_GREEN_SIZE),
                value(EGL_BLUE_SIZE),
                value(EGL_ALPHA_SIZE),
                value(EGL_DEPTH_SIZE),
                value(EGL_STENCIL_SIZE),
                value(EGL_SAMPLES),
                srgb,
                !isPbuffer,
                isPbuffer};
    }

    void* createContextLike(const GlContext& like) const override {
        const EGLint es2[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
        return DRIVER(eglCreateContext)(like.display, configOf(like, like.draw->handle), EGL_NO_CONTEXT,
                                        DRIVER(eglQueryAPI)() == EGL_OPENGL_ES_API ? es2 : nullptr);
    }

    bool makeCurrent(const GlContext& like, void* handle) const override {
        return DRIVER(eglMakeCurrent)(like.display, like.draw->handle, like.read->handle, handle);
    }
};

constexpr Egl kEgl;

// eglQueryAPI would clear the error that the program may be about to ask for.
constinit thread_local EGLenum boundApi = EGL_OPENGL_ES_API;

ContextRequest requestOf(const EGLint* attributes) {
    const auto value = [&](EGLint key, EGLint absent) {
        return findAttribute(attributes, key, EGL_NONE).value_or(absent);
    };
    uint32_t flags = value(EGL_CONTEXT_FLAGS_KHR, 0);
    if (value(EGL_CONTEXT_OPENGL_DEBUG, 0)) flags |= EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR;
    if (value(EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, 0)) flags |= EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR;
    if (value(EGL_CONTEXT_OPENGL_ROBUST_ACCESS, 0) || value(EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT, 0))
        flags |= EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR;
    return {boundApi == EGL_OPENGL_ES_API, value(EGL_CONTEXT_MAJOR_VERSION, 1), value(EGL_CONTEXT_MINOR_VERSION, 0),
            uint32_t(value(EGL_CONTEXT_OPENGL_PROFILE_MASK, 0)), flags};
}

}  // namespace

// Handles are forgotten before they are freed, since another thread may be given the same one at once.
void beforeEglCall(const Call& call) {
    switch (call.canonical()) {
    case Fn::eglDestroyContext:
        if (call.at(1)) contextDestroyed(call.at<void*>(0), call.at<void*>(1));
        return;
    case Fn::eglTerminate: return contextDestroyed(call.at<void*>(0), nullptr);
    case Fn::eglDestroySurface: return surfaceDestroyed(call.at<void*>(1));
    default: return;
    }
}

void afterEglCall(const Call& call) {
    if (!call.result()) return;
    const auto pointer = [&](size_t index) { return call.at<void*>(index); };
    switch (call.canonical()) {
    case Fn::eglBindAPI: boundApi = call.at<EGLenum>(0); return;
    case Fn::eglCreateContext:
        return contextCreated(kEgl, pointer(0), call.result<void*>(), pointer(2), requestOf(call.at<const EGLint*>(3)));
    case Fn::eglCreateWindowSurface:
    case Fn::eglCreatePbufferSurface:
    case Fn::eglCreatePixmapSurface:
    case Fn::eglCreatePlatformPixmapSurface:
    case Fn::eglCreatePlatformPixmapSurfaceEXT:
    case Fn::eglCreatePlatformWindowSurface:
    case Fn::eglCreatePlatformWindowSurfaceEXT:
        return surfaceDestroyed(call.result<void*>());  // eglTerminate may have freed one at this address.
    case Fn::eglMakeCurrent: return madeCurrent(pointer(0), pointer(3), pointer(1), pointer(2));
    case Fn::eglReleaseThread: boundApi = EGL_OPENGL_ES_API; return madeCurrent(nullptr, nullptr, nullptr, nullptr);
    default: return;
    }
}

}  // namespace gpuscope::capture
