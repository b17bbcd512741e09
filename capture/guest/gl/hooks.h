// What the guest does around particular GL, EGL and GLX calls, beyond recording them.
#pragma once

#include "capture/guest/call.h"

namespace gpuscope::capture {

void beforeGlCall(Call& call);
// After the call's record has been sent.
void afterGlCall(const Call& call);

}  // namespace gpuscope::capture
