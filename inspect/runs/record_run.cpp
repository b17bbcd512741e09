#include "inspect/runs/record_run.h"

#include <sys/mman.h>

#include "capture/guest/drm/messages.h"
#include "capture/recorder/driver_sink.h"
#include "capture/recorder/file_descriptor.h"
#include "capture/recorder/recorder.h"
#include "inspect/install_paths.h"

namespace gpuscope::inspect {
namespace {

void preloadHook(capture::Launch& launch, bool withMemory) {
    launch.preload(privateFile("libgpuscope-capture-drm.so"));
    launch.environment[capture::drm::kMemoryVariable] = withMemory ? "1" : "0";
}

}  // namespace

capture::ExitStatus recordDriver(storage::CaptureFile& file, storage::RunId run, capture::Launch launch,
                                 const std::function<void(int pid)>& tick) {
    const capture::FileDescriptor errorFile(memfd_create("gpuscope-driver-output", MFD_CLOEXEC));
    if (!errorFile) throw std::runtime_error("cannot create a file for the driver's output");
    launch.descriptors[STDERR_FILENO] = errorFile.get();
    printShaders(launch);
    preloadHook(launch, true);
    const auto sink = capture::makeDriverSink(file, run, errorFile.get());
    return capture::record(file, launch, {sink.get()}, {.tick = tick});
}

RecordedRun recordUsersProgram(storage::CaptureFile& file, const decode::Chip& chip, capture::Launch launch,
                               Unexecutable unexecutable, bool withMemory) {
    useVirtualChip(launch, chip, unexecutable);
    preloadHook(launch, withMemory);
    const storage::RunId run = file.addRun({.name = std::string(chip.name), .chip = std::string(chip.name)});
    const auto sink = capture::makeDriverSink(file, run);
    const capture::ExitStatus status = capture::record(file, launch, {sink.get()}, {.supervise = true});
    if (!status.signal) file.markComplete(run);
    return {run, status};
}

}  // namespace gpuscope::inspect
