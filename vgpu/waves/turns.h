// Runs a wave's instructions. What cannot go on throws the bare cause, and leaves the wave's PC at the instruction.
#pragma once

#include "vgpu/waves/code.h"

namespace gpuscope::vgpu {

// Of a wave that is Running.
void runInstruction(Wave& wave, Code& code);

// Until the wave ends or waits at a barrier, or its time is up. Returns how many instructions ran.
uint64_t takeTurn(Wave& wave, Code& code);

}  // namespace gpuscope::vgpu
