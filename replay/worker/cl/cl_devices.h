// Chooses the OpenCL device that stands in for a recorded one.
#pragma once

#include <string>

#include "api/cl.h"

namespace gpuscope::replay {

bool hasClDevice();
// The device of that name; else the first GPU; else the first of any kind. Throws NoDevice.
cl_device_id chooseClDevice(const std::string& name, cl_platform_id within = nullptr);

// Throws, naming the status, unless it is CL_SUCCESS.
void requireSuccess(cl_int status, const char* what);
std::string clStatusName(cl_int status);

}  // namespace gpuscope::replay
