// The environment that puts a process on a virtual chip, on another Mesa, or makes Mesa print its shaders.
#pragma once

#include <filesystem>

#include "capture/recorder/child_process.h"
#include "decode/chips/virtual_device.h"

namespace gpuscope::inspect {

using decode::Unexecutable;

// Call it before adding a guest library to LD_PRELOAD: the DRM hook must come in front of the shim.
void useVirtualChip(capture::Launch& launch, const decode::Chip& chip, Unexecutable unexecutable);

// Makes the driver print each shader's NIR, listing and statistics to standard error, one shader at a time.
void printShaders(capture::Launch& launch);

// `prefix` is where a build of Mesa was installed. Throws when it holds no driver.
void useMesa(capture::Launch& launch, const std::filesystem::path& prefix);

}  // namespace gpuscope::inspect
