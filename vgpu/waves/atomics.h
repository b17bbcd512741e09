// Atomic updates, which are the same in every address space and in images.
#pragma once

#include "vgpu/waves/addressing.h"

namespace gpuscope::vgpu {

// By the instruction's name. Null for one that is not implemented.
AtomicUpdate atomicOf(std::string_view name, unsigned bytes);

// Applies the step's update to an access that is located, and gives the old values to its result, if it has one.
void updateAtomically(Wave& wave, const Step& step, const Access& access);

}  // namespace gpuscope::vgpu
