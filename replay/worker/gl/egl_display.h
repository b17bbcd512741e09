// The replay's own window system. Whatever the program used, its default framebuffers become pbuffers or X11 windows.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace gpuscope::replay {

// The arguments of gpuscopeContext and gpuscopeSurface.
struct ContextSpec {
    bool es = false;
    int major = 1, minor = 0;
    int profile = 0, flags = 0;
};

struct SurfaceSpec {
    int width = 0, height = 0;
    int red = 0, green = 0, blue = 0, alpha = 0, depth = 0, stencil = 0, samples = 0;
    bool srgb = false, doubleBuffered = false;
    int textureFormat = 0;  // EGL_TEXTURE_FORMAT, for a pbuffer that can be bound as a texture.
};

class X11Windows;

// Opens on first use, and throws NoDevice if it cannot.
class EglDisplay {
public:
    explicit EglDisplay(bool windowed);
    ~EglDisplay();

    // Null when the driver has no such context. It can be used with any surface.
    void* createContext(const ContextSpec& spec, void* share);
    void destroyContext(void* context);
    // With the nearest format that the driver has.
    void* createSurface(const SurfaceSpec& spec);
    void destroySurface(void* surface);

    void makeCurrent(void* context, void* draw, void* read);
    void* currentContext() const { return context_; }
    bool isWindowed() const { return windowed_; }
    void present();
    // eglBindTexImage, or else eglReleaseTexImage.
    void bindAsTexture(void* surface, bool binds);

private:
    void* handle();

    bool windowed_;
    std::unique_ptr<X11Windows> windows_;
    std::map<void*, unsigned long> windowOfSurface_;
    void* display_ = nullptr;
    void *context_ = nullptr, *draw_ = nullptr, *read_ = nullptr;
};

}  // namespace gpuscope::replay
