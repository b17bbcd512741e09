// Calls Xlib, which neither the guest nor the replay worker links.
#pragma once

#include <X11/Xlib.h>
#include <dlfcn.h>

// XLIB(library, XSync)(...): `library` is what dlopen gave for kXlib.
#define XLIB(library, name) reinterpret_cast<decltype(&::name)>(dlsym(library, #name))

namespace gpuscope::api {

constexpr const char* kXlib = "libX11.so.6";

}  // namespace gpuscope::api
