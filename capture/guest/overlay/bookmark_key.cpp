#include "capture/guest/overlay/bookmark_key.h"

#include <X11/Xlib.h>
#include <X11/keysym.h>

#include <utility>

#include "api/xlib.h"

namespace gpuscope::capture {

BookmarkKey::BookmarkKey() : library_(dlopen(api::kXlib, RTLD_LAZY | RTLD_NOLOAD)) {
    if (library_) display_ = XLIB(library_, XOpenDisplay)(nullptr);
}

bool BookmarkKey::wasPressed() {
    if (!display_) return false;
    auto* const display = static_cast<Display*>(display_);
    char keys[32] = {};
    XLIB(library_, XQueryKeymap)(display, keys);
    const KeyCode code = XLIB(library_, XKeysymToKeycode)(display, XK_F11);
    const bool down = keys[code / 8] >> code % 8 & 1;
    return !std::exchange(down_, down) && down;
}

}  // namespace gpuscope::capture
