// Runs a program and drains the channels of all its processes into a capture.
#pragma once

#include <functional>
#include <vector>

#include "capture/recorder/child_process.h"
#include "capture/recorder/sink.h"
#include "storage/capture_file.h"

namespace gpuscope::capture {

struct RecordOptions {
    // For a user's program: outlive its Ctrl-C, pass SIGTERM on, and wait for what it leaves running. This changes
    // the state of the whole calling process, so it is for `gpuscope capture` alone.
    bool supervise = false;
    // Called every few milliseconds, inside a transaction, with the child's pid.
    std::function<void(int pid)> tick;
};

// The launch must preload a guest library. Commits whenever the channels are idle, so the child may read the file.
// If the file cannot be written, the program runs on unrecorded, and the error is thrown when it has ended.
ExitStatus record(storage::CaptureFile& file, Launch launch, const std::vector<Sink*>& sinks,
                  const RecordOptions& options = {});

}  // namespace gpuscope::capture
