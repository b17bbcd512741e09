// Stands between OpenCL and the program's callbacks, so that the calls they make are recorded, and in order.
#pragma once

#include "capture/guest/call.h"

namespace gpuscope::capture {

struct Callback;

// Puts the guest's own function in `slots`, the arguments that the driver will get. Null when there is no callback.
Callback* wrapCallback(const Call& call, uint64_t* slots);

// A build that called back before it returned has its callback run now, after its own record.
void finishCallback(const Call& call, Callback* callback);

}  // namespace gpuscope::capture
