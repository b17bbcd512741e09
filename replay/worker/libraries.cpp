// Finds the drivers' functions. The worker links none of the APIs' libraries.
#include <dlfcn.h>
#include <fmt/core.h>

#include "api/egl.h"
#include "replay/worker/no_device.h"

namespace {

void* openLibrary(const char* soname) {
    void* library = dlopen(soname, RTLD_LAZY);
    if (!library) throw gpuscope::replay::NoDevice(fmt::format("replay needs {}: {}", soname, dlerror()));
    return library;
}

}  // namespace

void* gpuscope::api::findDriverFunction(const Function& function) {
    if (function.api == Api::Cl) {
        static void* const opencl = openLibrary("libOpenCL.so.1");
        return dlsym(opencl, api::function(function.canonical).name);
    }
    static void* const egl = openLibrary("libEGL.so.1");
    if (void* address = function.api == Api::Egl ? dlsym(egl, function.name) : nullptr) return address;
    return reinterpret_cast<void*>(DRIVER(eglGetProcAddress)(function.name));
}
