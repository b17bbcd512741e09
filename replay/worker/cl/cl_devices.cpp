#include "replay/worker/cl/cl_devices.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/enumerants.h"
#include "replay/worker/no_device.h"

namespace gpuscope::replay {

cl_device_id chooseClDevice(const std::string& name, cl_platform_id within) {
    constexpr cl_uint kMost = 64;
    cl_platform_id platforms[kMost] = {within};
    cl_uint platformCount = within ? 1 : 0;
    if (!within) DRIVER(clGetPlatformIDs)(kMost, platforms, &platformCount);
    std::vector<cl_device_id> devices;
    for (const cl_platform_id platform : std::span(platforms, std::min(platformCount, kMost))) {
        cl_device_id found[kMost];
        cl_uint count = 0;
        if (DRIVER(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, kMost, found, &count) == CL_SUCCESS)
            devices.insert(devices.end(), found, found + std::min(count, kMost));
    }
    if (devices.empty()) throw NoDevice("the capture uses OpenCL, and the driver offers no OpenCL device");
    return *std::ranges::max_element(devices, {}, [&](cl_device_id device) {
        const bool gpu =
            api::clInfo<cl_device_type>(DRIVER(clGetDeviceInfo), device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
        return std::pair(api::clInfoText(DRIVER(clGetDeviceInfo), device, CL_DEVICE_NAME) == name, gpu);
    });
}

bool hasClDevice() {
    try {
        return chooseClDevice("") != nullptr;
    } catch (const NoDevice&) {
        return false;
    }
}

std::string clStatusName(cl_int status) {
    const char* name = api::enumerantName(api::Api::Cl, status, api::function(api::Fn::clFinish).result().group);
    return name ? name : std::to_string(status);
}

void requireSuccess(cl_int status, const char* what) {
    if (status != CL_SUCCESS) throw std::runtime_error(fmt::format("{} failed with {}", what, clStatusName(status)));
}

}  // namespace gpuscope::replay
