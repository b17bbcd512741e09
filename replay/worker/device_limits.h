// Asks the device that the worker runs on for its limits and extensions.
#pragma once

#include "api/limits.h"

namespace gpuscope::replay {

// An API that the device lacks adds nothing.
api::Limits deviceLimits();

}  // namespace gpuscope::replay
