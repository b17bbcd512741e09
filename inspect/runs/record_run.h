// Runs a program under the DRM hook, and stores what its driver does as a run of a capture.
#pragma once

#include <functional>

#include "capture/recorder/child_process.h"
#include "decode/chips/chip.h"
#include "inspect/runs/chip_environment.h"
#include "storage/capture_file.h"

namespace gpuscope::inspect {

// Records submissions and memory, and keeps standard error as the driver's output, with the shaders printed in it.
// `launch` is already set up for its device.
capture::ExitStatus recordDriver(storage::CaptureFile& file, storage::RunId run, capture::Launch launch,
                                 const std::function<void(int pid)>& tick = {});

struct RecordedRun {
    storage::RunId run;
    capture::ExitStatus status;
};

// Adds a run of a program on a virtual chip, with none of its API calls. The program is in the user's terminal: it
// keeps its standard error, and gets the user's signals.
RecordedRun recordUsersProgram(storage::CaptureFile& file, const decode::Chip& chip, capture::Launch launch,
                               Unexecutable unexecutable, bool withMemory);

}  // namespace gpuscope::inspect
