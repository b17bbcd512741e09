// Finds a barrier that not every work-item of the group is at. The hardware lets it pass, as it counts only waves.
#pragma once

#include "vgpu/checks/findings.h"

namespace gpuscope::vgpu {

// When each wave waits at a barrier or has ended.
void checkBarrier(Findings& findings);

}  // namespace gpuscope::vgpu
