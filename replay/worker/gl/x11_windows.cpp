#include "replay/worker/gl/x11_windows.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include "api/xlib.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {

X11Windows::X11Windows() : library_(dlopen(api::kXlib, RTLD_LAZY)) {
    if (library_) connection_ = XLIB(library_, XOpenDisplay)(nullptr);
    if (!connection_) throw NoDevice("--window needs an X11 display; without it, replay is headless");
}

unsigned long X11Windows::create(int visualId, int width, int height) {
    auto* display = static_cast<Display*>(connection_);
    XVisualInfo wanted{.visualid = VisualID(visualId)};
    int count = 0;
    XVisualInfo* visual = XLIB(library_, XGetVisualInfo)(display, VisualIDMask, &wanted, &count);
    if (!visual) throw NoDevice("the X server has no visual for the program's window");
    const Window root = RootWindow(display, visual->screen);
    XSetWindowAttributes attributes{.colormap =
                                        XLIB(library_, XCreateColormap)(display, root, visual->visual, AllocNone)};
    const Window window =
        XLIB(library_, XCreateWindow)(display, root, 0, 0, width, height, 0, visual->depth, InputOutput, visual->visual,
                                      CWColormap | CWBorderPixel, &attributes);
    XLIB(library_, XFree)(visual);
    // A window manager that resized it would change the picture.
    XSizeHints fixed{.flags = PMinSize | PMaxSize,
                     .min_width = width,
                     .min_height = height,
                     .max_width = width,
                     .max_height = height};
    XLIB(library_, XSetWMNormalHints)(display, window, &fixed);
    XLIB(library_, XStoreName)(display, window, "gpuscope replay");
    XLIB(library_, XMapWindow)(display, window);
    XLIB(library_, XSync)(display, False);
    return window;
}

void X11Windows::destroy(unsigned long window) {
    XLIB(library_, XDestroyWindow)(static_cast<Display*>(connection_), window);
}

}  // namespace gpuscope::replay
