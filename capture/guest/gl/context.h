// The little that the guest tracks of a GL context. The rest it asks the driver when it needs it.
#pragma once

#include <string>
#include <vector>

#include "api/gl_features.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {

struct GlSurface;
class Overlay;
class WindowSystem;

// What the program asked for, which may be less than it got: replay on a lesser device should ask for no more.
struct ContextRequest {
    bool es = false;
    int major = 1;
    int minor = 0;
    // With the bits of EGL_KHR_create_context, which GLX_ARB_create_context shares.
    uint32_t profile = 0;
    uint32_t flags = 0;
};

struct ClientArray {
    const std::byte* pointer;
    size_t elementBytes;
    size_t stride;
    size_t divisor;
};

struct GlContext {
    uint32_t id = 0;
    uint32_t shareGroup = 0;
    ContextRequest request;
    const WindowSystem* windowSystem = nullptr;
    void* display = nullptr;
    void* handle = nullptr;
    api::GlFeatures features;  // Known from its first use.
    GlSurface* draw = nullptr;
    GlSurface* read = nullptr;
    bool current = false;
    bool destroyed = false;  // It lives on while it is current.

    bool insideBegin = false;
    bool compileOnly = false;
    bool usesClientArrays = false;
    std::vector<ClientArray> arraysAtBegin;
    uint64_t fenceAfterAllWork = 0;
    uint32_t pinnedBinding = 0;  // AMD_pinned_memory has no query for it.

    void* overlayContext = nullptr;
    Overlay* overlay = nullptr;

    std::string shownExtensionList;
    std::vector<std::string> shownExtensions;
    std::string shownVersion, shownLanguageVersion;
};

// Null when a query would be an error: with no context, or between glBegin and glEnd.
inline GlContext* queryableContext() {
    GlContext* context = thisThread.context;
    return context && !(context->insideBegin && !context->compileOnly) ? context : nullptr;
}

}  // namespace gpuscope::capture
