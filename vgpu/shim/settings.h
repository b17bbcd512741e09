// What the environment and a replay ask of the shim.
#pragma once

#include "decode/chips/chip.h"
#include "vgpu/commands/command_processor.h"

namespace gpuscope::vgpu {

// The chip that GPUSCOPE_VGPU_CHIP names. With none, there is no DRM device at all.
const decode::Chip* chosenChip();

// GPUSCOPE_VGPU_SKIP=1: work that cannot be executed is passed over, and does not lose the device.
Unexecutable unexecutableWork();

// Whether submissions need the device process for their shaders: always, or in a replay while it uploads a texture.
bool runsShaders(const decode::Chip& chip);

}  // namespace gpuscope::vgpu
