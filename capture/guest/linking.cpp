#include "capture/guest/linking.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "api/driver.h"
#include "capture/guest/deep_binding.h"
#include "capture/guest/entry_points.h"
#include "capture/guest/thread_state.h"

namespace gpuscope::capture {
namespace {

using api::Api;

constexpr struct {
    Api api;
    const char* soname;
} kLibraries[] = {
    {Api::Gl, "libGL.so.1"},   {Api::Gl, "libOpenGL.so.0"}, {Api::Gl, "libGLESv2.so.2"}, {Api::Gl, "libGLESv1_CM.so.1"},
    {Api::Egl, "libEGL.so.1"}, {Api::Glx, "libGLX.so.0"},   {Api::Glx, "libGL.so.1"},    {Api::Cl, "libOpenCL.so.1"},
};

// glibc 2.34 gave these a version that is the same on every architecture.
template <class Pointer>
Pointer fromLibc(std::atomic<Pointer>& cache, const char* name) {
    if (!cache.load(std::memory_order_relaxed))
        cache = reinterpret_cast<Pointer>(dlvsym(RTLD_NEXT, name, "GLIBC_2.34"));
    return cache.load(std::memory_order_relaxed);
}

auto realDlsym() {
    static constinit std::atomic<void* (*)(void*, const char*) noexcept> cache;
    return fromLibc(cache, "dlsym");
}

auto realDlopen() {
    static constinit std::atomic<void* (*)(const char*, int) noexcept> cache;
    return fromLibc(cache, "dlopen");
}

void* findInLibraries(const api::Function& function, int load) {
    for (const auto& [api, soname] : kLibraries)
        if (void* library = api == function.api ? realDlopen()(soname, RTLD_LAZY | load) : nullptr)
            if (void* address = realDlsym()(library, function.name)) return address;
    return nullptr;
}

void* askWindowSystem(const api::Function& function) {
    for (const Fn getter : {Fn::eglGetProcAddress, Fn::glXGetProcAddressARB}) {
        const api::Function& asked = api::function(getter);
        if (function.api != Api::Gl && function.api != asked.api) continue;
        if (void* get = findInLibraries(asked, RTLD_NOLOAD))
            if (void* address = reinterpret_cast<void* (*)(const char*)>(get)(function.name)) return address;
    }
    return nullptr;
}

bool mayBeApiName(const char* name) {
    return name &&
           (std::strncmp(name, "gl", 2) == 0 || std::strncmp(name, "egl", 3) == 0 || std::strncmp(name, "cl", 2) == 0);
}

const api::Function* hookedFunction(const char* name) {
    const api::Function* function = mayBeApiName(name) ? api::findFunction(name) : nullptr;
    return function && kEntryPoints[size_t(function->id)] ? function : nullptr;
}

// Keeps the first address that was seen for the function, and returns it.
void* adopt(const api::Function& function, void* address) {
    void* known = nullptr;
    return api::driverFunctions[size_t(function.id)].compare_exchange_strong(known, address) ? address : known;
}

[[gnu::noinline]] void* lookUpApiSymbol(void* handle, const api::Function& function) {
    void* const entryPoint = kEntryPoints[size_t(function.id)];
    void* address = realDlsym()(handle, function.name);
    // A program that probes for a symbol must not find it merely because the guest has it.
    if (address == entryPoint) address = realDlsym()(RTLD_NEXT, function.name);
    Dl_info owner{};
    if (!address || thisThread.insideCall || !dladdr(address, &owner) || !isApiLibrary(owner.dli_fname)) return address;
    adopt(function, address);
    return entryPoint;
}

// These end in tail calls, because libc takes the scope of RTLD_NEXT and the search path from the return address.
// Everything on the way is noexcept for that reason.
void* guestDlsym(void* handle, const char* name) noexcept {
    rebindDeepBoundLibraries(handle);
    if (const api::Function* function = hookedFunction(name)) return lookUpApiSymbol(handle, *function);
    return realDlsym()(handle, name);
}

void* guestDlopen(const char* path, int flags) noexcept {
    if (flags & RTLD_DEEPBIND && !thisThread.insideCall) noteDeepBinding();
    return realDlopen()(path, flags);
}

}  // namespace

bool isApiLibrary(std::string_view path) {
    const std::string_view file = path.substr(path.rfind('/') + 1);
    return std::ranges::any_of(kLibraries, [&](const auto& library) {
        const std::string_view soname = library.soname;
        return file.starts_with(soname.substr(0, soname.rfind('.')));
    });
}

void* replacementFor(const char* name) {
    if (std::strcmp(name, "dlsym") == 0) return reinterpret_cast<void*>(guestDlsym);
    if (std::strcmp(name, "dlopen") == 0) return reinterpret_cast<void*>(guestDlopen);
    const api::Function* function = hookedFunction(name);
    return function ? kEntryPoints[size_t(function->id)] : nullptr;
}

void hookReturnedFunction(Call& call) {
    const Fn id = call.function->id;
    const bool cl = id == Fn::clGetExtensionFunctionAddress || id == Fn::clGetExtensionFunctionAddressForPlatform;
    if (!cl && id != Fn::eglGetProcAddress && id != Fn::glXGetProcAddress && id != Fn::glXGetProcAddressARB) return;
    const auto* name = call.at<const char*>(call.function->arity - 1);
    auto* const address = call.result<void*>();
    if (!address || !name) return;
    const api::Function* function = hookedFunction(name);
    if (function && address == kEntryPoints[size_t(function->id)]) return;
    // Any address of a GL function dispatches to the current context, but each OpenCL platform has its own.
    if (function && (adopt(*function, address) == address || !cl))
        call.setResult(api::toSlot(kEntryPoints[size_t(function->id)]));
    else
        call.noteUnfaithful("calls to " + std::string(name) + " pass through unrecorded");
}

}  // namespace gpuscope::capture

void* gpuscope::api::findDriverFunction(const Function& function) {
    using namespace capture;
    const InsideCall inside(true);
    // A plugin's libraries are not in the global scope, and a weak reference may have none loaded at all.
    void* address = realDlsym()(RTLD_NEXT, function.name);
    if (!address) address = findInLibraries(function, RTLD_NOLOAD);
    if (!address && function.api != Api::Cl) address = askWindowSystem(function);
    if (!address) address = findInLibraries(function, 0);
    dlerror();
    return address == kEntryPoints[size_t(function.id)] ? nullptr : address;
}

ENTRY_POINT void* dlsym(void* __restrict handle, const char* __restrict name) noexcept {
    return gpuscope::capture::guestDlsym(handle, name);
}

ENTRY_POINT void* dlopen(const char* path, int flags) noexcept { return gpuscope::capture::guestDlopen(path, flags); }
