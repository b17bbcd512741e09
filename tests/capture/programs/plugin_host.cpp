// Links no GL library. Usage: plugin-host PLUGIN local|global|deep|symbols
#include <dlfcn.h>

#include <string>

#include "tests/capture/programs/gl_support.h"

#define FROM(library, name) reinterpret_cast<decltype(&name)>(dlsym(library, #name))

static void drawThroughSymbols() {
    void* egl = dlopen("libEGL.so.1", RTLD_LAZY);
    void* gl = dlopen("libOpenGL.so.0", RTLD_LAZY);
    EGLDisplay display = FROM(egl, eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    FROM(egl, eglInitialize)(display, nullptr, nullptr);
    FROM(egl, eglBindAPI)(EGL_OPENGL_API);
    FROM(egl, eglMakeCurrent)(display, nullptr, nullptr,
                              FROM(egl, eglCreateContext)(display, nullptr, nullptr, nullptr));
    uint32_t texel = 0x12345678, back = 0;
    FROM(gl, glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    reinterpret_cast<decltype(&glGetTexImage)>(FROM(egl, eglGetProcAddress)("glGetTexImage"))(GL_TEXTURE_2D, 0, GL_RGBA,
                                                                                              GL_UNSIGNED_BYTE, &back);
    std::printf("%08x\n", back);
}

int main(int argc, char** argv) {
    require(argc == 3, "two arguments");
    const std::string how = argv[2];
    if (how == "symbols")
        drawThroughSymbols();
    else
        reinterpret_cast<void (*)()>(dlsym(dlopen(argv[1], RTLD_NOW | (how == "deep"     ? RTLD_DEEPBIND
                                                                       : how == "global" ? RTLD_GLOBAL
                                                                                         : 0)),
                                           "draw"))();
    std::printf("GLX: %d, puts: %d\n", dlsym(RTLD_DEFAULT, "glXGetCurrentContext") != nullptr,
                dlsym(RTLD_NEXT, "puts") != nullptr);
    // The next dlsym after this program's own is the guest's, if the guest passes RTLD_NEXT on with its caller intact.
    std::printf("%d\n", dlsym(RTLD_NEXT, "dlsym") == dlsym(RTLD_DEFAULT, "dlsym"));
}
