// Takes rights away from a process that is about to give a capture's calls or sources to a driver (docs/safety.md).
//
// A driver that works on the CPU runs kernels and program binaries as its own code, so a capture can take over the
// process. It can then still read files and use GPUs, but change nothing outside $TMPDIR and a cache of its own.
#pragma once

#include <cstdint>

namespace gpuscope::replay {

enum class Confinement : uint8_t {
    Whole,
    SwitchedOff,  // By GPUSCOPE_UNCONFINED=1.
    NoLandlock,   // The kernel cannot keep a process from files; the rest holds.
};

// What confine() would do here.
Confinement availableConfinement();

// For good, and for its children too. Call it before any thread starts. A process that shows a window has to reach the
// X server, and with it any other program's socket.
void confine(bool showsWindow = false);

}  // namespace gpuscope::replay
