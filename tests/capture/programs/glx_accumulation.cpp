// Only GLX has configurations with an accumulation buffer.
#include <array>

#include "tests/capture/programs/scenario.h"

// Last, because Xlib defines macros such as None and Status.
#include <GL/glx.h>

// A trail of squares over three frames. List 1 calls list 2 before that is defined, and list 3 runs as it is compiled.
SCENARIO(accumulatesInLists) {
    constexpr int kSide = 32;
    Display* display = XOpenDisplay(nullptr);
    require(display, "XOpenDisplay");
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_ALPHA_SIZE, 8, GLX_ACCUM_RED_SIZE, 16, None};
    XVisualInfo* visual = glXChooseVisual(display, DefaultScreen(display), wanted);
    require(visual, "a visual with an accumulation buffer");
    const Window root = DefaultRootWindow(display);
    XSetWindowAttributes look{.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    const Window surface = XCreateWindow(display, root, 0, 0, kSide, kSide, 0, visual->depth, InputOutput,
                                         visual->visual, CWColormap | CWBorderPixel, &look);
    glXMakeCurrent(display, surface, glXCreateContext(display, visual, nullptr, True));

    glNewList(1, GL_COMPILE);
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(-1, -1, 0, 0);
    glCallList(2);
    glTranslatef(0.25F, 0.25F, 0);
    glEndList();
    glNewList(2, GL_COMPILE);
    glAccum(GL_MULT, 0.5F);
    glAccum(GL_ACCUM, 0.5F);
    glAccum(GL_RETURN, 1);
    glEndList();
    glNewList(3, GL_COMPILE_AND_EXECUTE);
    glClearAccum(0.8F, 0, 0.4F, 1);
    glClear(GL_ACCUM_BUFFER_BIT);
    glEndList();
    for (int frame = 0; frame < 3; ++frame) {
        if (frame == 1) glCallList(3);
        glCallList(1);
        std::array<GLuint, size_t{kSide} * kSide> pixels{};
        glReadPixels(0, 0, kSide, kSide, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
        require(glGetError() == GL_NO_ERROR, "no GL error");
        printChecksum(pixels.data(), sizeof pixels);
        glXSwapBuffers(display, surface);
    }
}
