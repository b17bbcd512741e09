#include "replay/worker/gl/egl_display.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "api/egl.h"
#include "api/enumerants.h"
#include "api/gl.h"
#include "replay/worker/gl/x11_windows.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {
namespace {

std::string lastError() { return api::describeEnum(api::Api::Egl, DRIVER(eglGetError)()); }

EGLint attribute(EGLDisplay display, EGLConfig config, EGLint name) {
    EGLint value = 0;
    DRIVER(eglGetConfigAttrib)(display, config, name, &value);
    return value;
}

EGLConfig nearestConfig(EGLDisplay display, const SurfaceSpec& spec, EGLint surfaceType) {
    const EGLint binding = spec.textureFormat == EGL_TEXTURE_RGB ? EGL_BIND_TO_TEXTURE_RGB : EGL_BIND_TO_TEXTURE_RGBA;
    const EGLint wanted[] = {EGL_SURFACE_TYPE, surfaceType, EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,   binding,     spec.textureFormat ? EGL_TRUE : EGL_DONT_CARE,
                             EGL_NONE};
    std::vector<EGLConfig> configs(1024);
    EGLint count = 0;
    DRIVER(eglChooseConfig)(display, wanted, configs.data(), EGLint(configs.size()), &count);
    if (count == 0) throw NoDevice("this machine's EGL has no configuration for a surface");
    const auto distance = [&](EGLConfig config) {
        int sum = 0;
        for (const auto& [name, bits] : {std::pair{EGL_RED_SIZE, spec.red},
                                         {EGL_GREEN_SIZE, spec.green},
                                         {EGL_BLUE_SIZE, spec.blue},
                                         {EGL_ALPHA_SIZE, spec.alpha},
                                         {EGL_DEPTH_SIZE, spec.depth},
                                         {EGL_STENCIL_SIZE, spec.stencil},
                                         {EGL_SAMPLES, spec.samples}}) {
            // Too little of anything is far worse than too much.
            const int surplus = attribute(display, config, name) - bits;
            sum += surplus < 0 ? -16 * surplus : surplus;
        }
        return sum;
    };
    return *std::ranges::min_element(configs.begin(), configs.begin() + count, {}, distance);
}

}  // namespace

EglDisplay::EglDisplay(bool windowed) : windowed_(windowed) {}

EglDisplay::~EglDisplay() = default;

void* EglDisplay::handle() {
    if (display_) return display_;
    if (windowed_) windows_ = std::make_unique<X11Windows>();
    EGLDisplay display = windowed_
                             ? DRIVER(eglGetPlatformDisplay)(EGL_PLATFORM_X11_KHR, windows_->connection(), nullptr)
                             : DRIVER(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!DRIVER(eglInitialize)(display, nullptr, nullptr))
        throw NoDevice(fmt::format("cannot start OpenGL through EGL on this machine: {}", lastError()));
    return display_ = display;
}

void* EglDisplay::createContext(const ContextSpec& spec, void* share) {
    EGLDisplay display = handle();
    std::vector<EGLint> attributes = {EGL_CONTEXT_MAJOR_VERSION, spec.major, EGL_CONTEXT_MINOR_VERSION, spec.minor};
    if (spec.profile && !spec.es) attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_PROFILE_MASK, spec.profile});
    if (spec.flags & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR)
        attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_DEBUG, EGL_TRUE});
    if (spec.flags & EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR)
        attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE, EGL_TRUE});
    if (spec.flags & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR)
        attributes.insert(attributes.end(), {EGL_CONTEXT_OPENGL_ROBUST_ACCESS, EGL_TRUE});
    attributes.push_back(EGL_NONE);
    DRIVER(eglBindAPI)(spec.es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
    return DRIVER(eglCreateContext)(display, EGL_NO_CONFIG_KHR, share, attributes.data());
}

void EglDisplay::destroyContext(void* context) {
    if (context == context_) makeCurrent(nullptr, nullptr, nullptr);
    DRIVER(eglDestroyContext)(handle(), context);
}

void* EglDisplay::createSurface(const SurfaceSpec& spec) {
    EGLDisplay display = handle();
    const bool isWindow = windowed_ && !spec.textureFormat;
    EGLConfig config = nearestConfig(display, spec, isWindow ? EGL_WINDOW_BIT : EGL_PBUFFER_BIT);
    const EGLint width = std::max(spec.width, 1), height = std::max(spec.height, 1);
    std::vector<EGLint> attributes = {EGL_GL_COLORSPACE, spec.srgb ? EGL_GL_COLORSPACE_SRGB : EGL_GL_COLORSPACE_LINEAR};
    if (!isWindow) attributes.insert(attributes.end(), {EGL_WIDTH, width, EGL_HEIGHT, height});
    if (spec.textureFormat)
        attributes.insert(attributes.end(),
                          {EGL_TEXTURE_FORMAT, spec.textureFormat, EGL_TEXTURE_TARGET, EGL_TEXTURE_2D});
    attributes.push_back(EGL_NONE);
    EGLSurface surface = nullptr;
    if (isWindow) {
        const unsigned long window = windows_->create(attribute(display, config, EGL_NATIVE_VISUAL_ID), width, height);
        surface = DRIVER(eglCreateWindowSurface)(display, config, window, attributes.data());
        windowOfSurface_[surface] = window;
    } else {
        surface = DRIVER(eglCreatePbufferSurface)(display, config, attributes.data());
    }
    if (!surface)
        throw std::runtime_error(fmt::format("cannot make a surface of {}x{}: {}", width, height, lastError()));
    return surface;
}

void EglDisplay::destroySurface(void* surface) {
    if (surface == draw_ || surface == read_) makeCurrent(nullptr, nullptr, nullptr);
    DRIVER(eglDestroySurface)(handle(), surface);
    if (const auto window = windowOfSurface_.extract(surface)) windows_->destroy(window.mapped());
}

void EglDisplay::makeCurrent(void* context, void* draw, void* read) {
    if (context == context_ && draw == draw_ && read == read_) return;
    if (!DRIVER(eglMakeCurrent)(handle(), draw, read, context))
        throw std::runtime_error(fmt::format("cannot make a context current: {}", lastError()));
    context_ = context;
    draw_ = draw;
    read_ = read;
}

void EglDisplay::bindAsTexture(void* surface, bool binds) {
    if (!(binds ? DRIVER(eglBindTexImage) : DRIVER(eglReleaseTexImage))(handle(), surface, EGL_BACK_BUFFER))
        throw std::runtime_error("failed with " + lastError());
}

void EglDisplay::present() {
    if (windowed_ && draw_)
        DRIVER(eglSwapBuffers)(display_, draw_);
    else
        DRIVER(glFlush)();
}

}  // namespace gpuscope::replay
