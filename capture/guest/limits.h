// Shows the program only what the chips of `capture --gpu` can do too, so that its calls replay on them.
#pragma once

#include "capture/guest/call.h"

namespace gpuscope::capture {

// Changes the answer that a query has just been given.
void narrowLimits(Call& call);

}  // namespace gpuscope::capture
