// Puts the guest between the program and its drivers, however the program finds their functions.
#pragma once

#include <string_view>

#include "capture/guest/call.h"

namespace gpuscope::capture {

// For eglGetProcAddress and its kin: the result becomes the guest's entry point.
void hookReturnedFunction(Call& call);

// True for libGL, libEGL, libOpenCL and the like, which programs call, as opposed to the drivers behind them.
bool isApiLibrary(std::string_view path);

// The guest's replacement for a symbol, or null.
void* replacementFor(const char* name);

}  // namespace gpuscope::capture
