// Makes a smaller capture of some frames, with what they need from those before.
#pragma once

#include <string>

#include "inspect/capturing/capture_program.h"
#include "storage/capture_file.h"

namespace gpuscope::inspect {

// Frames keep their numbers, and calls and events are numbered anew. Runs on chips are not carried over.
// Throws when the capture ends before the first frame. It never replaces a file, and leaves none on failure.
void cutFrames(storage::CaptureFile& from, const std::string& path, FrameRange frames);

}  // namespace gpuscope::inspect
