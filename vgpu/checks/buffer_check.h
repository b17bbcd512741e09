// Finds accesses outside a buffer: past the end of a descriptor, or off the OpenCL argument that the address is based
// on.
#pragma once

#include <unordered_map>

#include "vgpu/checks/findings.h"
#include "vgpu/checks/launch_notes.h"
#include "vgpu/waves/observer.h"

namespace gpuscope::vgpu {

// By instruction address, the buffers that its pointer can come from. An instruction that is not here is not checked.
using AllowedBuffers = std::unordered_map<uint64_t, std::vector<ArgumentBuffer>>;

void checkBuffers(const AllowedBuffers& allowed, const Wave& wave, uint64_t address, const Access& access,
                  Findings& findings);

}  // namespace gpuscope::vgpu
