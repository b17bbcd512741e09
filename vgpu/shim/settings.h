// What the environment and a replay ask of the shim.
#pragma once

#include "decode/chips/virtual_device.h"

namespace gpuscope::vgpu {

// Null where the environment names none.
const decode::Chip* chosenChip();

decode::Unexecutable unexecutableWork();

// Whether submissions need the device process for their shaders: always, or in a replay while it uploads a texture.
bool runsShaders(const decode::Chip& chip);

}  // namespace gpuscope::vgpu
