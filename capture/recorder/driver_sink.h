// Stores what the DRM hook sends as one run's submissions, buffers, addresses and memory.
#pragma once

#include <memory>

#include "capture/recorder/sink.h"
#include "storage/capture_file.h"

namespace gpuscope::capture {

class CallSink;

// `errorFile`, if given, is the file that the program has as standard error. Its text is stored, divided at the marks.
// `calls` is given where the program finishes each of its own events.
std::unique_ptr<Sink> makeDriverSink(storage::CaptureFile& file, storage::RunId run, int errorFile = -1,
                                     CallSink* calls = nullptr);

}  // namespace gpuscope::capture
