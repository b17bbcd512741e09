// The panel that `capture --overlay` draws over the program's window.
//
// It draws in a GL context of its own, so the program's state cannot change, and past the guest, so it is not recorded.
#pragma once

#include <cstdint>

#include "api/function.h"

namespace gpuscope::capture {

struct OverlayFacts {
    int width, height;
    uint64_t frame, calls, fileBytes;
};

// One for each of the overlay's contexts, which must be current.
class Overlay {
public:
    virtual ~Overlay() = default;

    // True when the user has bookmarked this frame.
    virtual bool draw(const OverlayFacts& facts) = 0;
    // Puts back what the panel covered, for a program that reads or keeps its last frame.
    virtual void erase() = 0;
};

constexpr const char* kOverlayEntry = "gpuscopeCreateOverlay";
using CreateOverlay = Overlay* (*)(void* (*findDriverFunction)(const api::Function&));

}  // namespace gpuscope::capture
