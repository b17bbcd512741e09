// A plugin that is the only part of its program to know of GL.
#include "tests/capture/programs/gl_support.h"

extern "C" __attribute__((visibility("default"))) void draw() {
    const Window window;
    glRectf(-1, 0, 0.5f, 1);
    printPicture();
}
