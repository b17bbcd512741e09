// Runs a program under the guest, and records it into a new capture.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/recorder/child_process.h"
#include "decode/chips/chip.h"

namespace gpuscope::inspect {

struct FrameRange {
    uint64_t first = 0, last = 0;

    // "A-B", or one frame. Throws for anything else.
    static FrameRange parse(const std::string& text);
};

struct CaptureOptions {
    std::string path;
    std::vector<std::string> command;
    // The program is shown only what these can do too.
    std::vector<const decode::Chip*> chips;
    // The program runs on the one chip itself.
    bool direct = false;
    std::optional<FrameRange> frames;
    bool overlay = false;
    // On a physical Radeon, also the memory that its packets reach. A direct run always has it.
    bool gpuMemory = false;
    // As RecordOptions::supervise. The caller must then have no other children.
    bool supervise = true;
};

// Leaves no file when the program cannot be started.
capture::ExitStatus captureProgram(const CaptureOptions& options);

}  // namespace gpuscope::inspect
