// EGL's types, constants and prototypes, for use with DRIVER().
#pragma once

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include "api/driver.h"
