// A headless context and a few habits that the GL scenarios share.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>

#include <vector>

#include "tests/capture/programs/scenario.h"

constexpr int kSide = 32;

enum class Profile { Legacy, Core, Es2 };

struct Window {
    explicit Window(Profile profile = Profile::Legacy, EGLContext share = EGL_NO_CONTEXT) {
        require(eglInitialize(display, nullptr, nullptr), "eglInitialize");
        eglBindAPI(profile == Profile::Es2 ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
        const EGLint wanted[] = {EGL_SURFACE_TYPE,
                                 EGL_PBUFFER_BIT,
                                 EGL_RENDERABLE_TYPE,
                                 EGL_OPENGL_BIT,
                                 EGL_ALPHA_SIZE,
                                 8,
                                 EGL_DEPTH_SIZE,
                                 24,
                                 EGL_NONE};
        const EGLint size[] = {EGL_WIDTH, kSide, EGL_HEIGHT, kSide, EGL_NONE};
        const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, profile == Profile::Core ? 4 : 2, EGL_NONE};
        EGLConfig config = nullptr;
        EGLint count = 0;
        require(eglChooseConfig(display, wanted, &config, 1, &count) && count, "eglChooseConfig");
        surface = eglCreatePbufferSurface(display, config, size);
        context = eglCreateContext(display, config, share, version);
        require(eglMakeCurrent(display, surface, surface, context), "eglMakeCurrent");
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    }

    void swap() const { eglSwapBuffers(display, surface); }

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    EGLSurface surface;
    EGLContext context;
};

// Prints the picture's checksum. A blank one would prove nothing.
inline void printPicture() {
    std::vector<uint32_t> pixels(size_t{kSide} * kSide);
    glReadPixels(0, 0, kSide, kSide, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    require(glGetError() == GL_NO_ERROR, "no GL error");
    require(pixels != std::vector<uint32_t>(pixels.size()), "something is drawn");
    printChecksum(pixels.data(), pixels.size() * 4);
}

inline GLuint buildProgram(const char* vertex, const char* fragment) {
    const GLuint program = glCreateProgram();
    for (const char* source : {vertex, fragment}) {
        const GLuint shader = glCreateShader(source == vertex ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    return program;
}

inline GLuint newBuffer(GLenum target) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    return buffer;
}

inline GLuint newTexture() {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    return texture;
}

inline void useStencilledTarget(int samples) {
    GLuint framebuffer = 0, renderbuffers[2] = {};
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, renderbuffers);
    for (const int i : {0, 1}) {
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, i ? GL_DEPTH24_STENCIL8 : GL_RGBA8, kSide, kSide);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, renderbuffers[i]);
    }
}

// Fixed function: the bound texture over the whole window.
inline void drawTexture() {
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_QUADS);
    for (const int corner : {0, 1, 3, 2}) {
        glTexCoord2i(corner & 1, corner >> 1);
        glVertex2i((corner & 1) * 2 - 1, (corner & 2) - 1);
    }
    glEnd();
}
