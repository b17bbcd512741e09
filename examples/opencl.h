// Opens the first OpenCL device that suits an example, and builds its kernel. It needs only OpenCL 1.1.
#pragma once

#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>

#include <algorithm>
#include <array>

#include "examples/example.h"

namespace example {

inline void check(cl_int status, const std::string& step) {
    require(status == CL_SUCCESS, step + " failed with status " + std::to_string(status));
}

enum class Needs { Buffers, Images };

inline cl_device_id findDevice(Needs needs) {
    std::array<cl_platform_id, 16> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), &count);
    for (cl_platform_id platform : std::span(platforms).first(std::min<size_t>(count, platforms.size()))) {
        cl_device_id device = nullptr;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) continue;
        cl_bool images = CL_FALSE;
        clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof images, &images, nullptr);
        if (images || needs == Needs::Buffers) return device;
    }
    require(false, needs == Needs::Images ? "no OpenCL device supports images" : "there is no OpenCL device");
    return nullptr;
}

class Kernel {
public:
    Kernel(Needs needs, const char* source, const char* name) {
        cl_device_id device = findDevice(needs);
        cl_int status = CL_SUCCESS;
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
        check(status, "creating a context");
        queue = clCreateCommandQueue(context, device, 0, &status);
        check(status, "creating a queue");
        program_ = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
        check(status, "creating the program");
        if (clBuildProgram(program_, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) {
            std::string log(1 << 16, '\0');
            clGetProgramBuildInfo(program_, device, CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
            require(false, "the kernel does not build:\n" + log);
        }
        kernel_ = clCreateKernel(program_, name, &status);
        check(status, "creating the kernel");
    }
    ~Kernel() {
        clReleaseKernel(kernel_);
        clReleaseProgram(program_);
        clReleaseCommandQueue(queue);
        clReleaseContext(context);
    }
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;

    // Runs `side` by `side` work-items, in groups of 8 by 8.
    template <class... Arguments>
    void launch(size_t side, const Arguments&... arguments) {
        cl_uint index = 0;
        (check(clSetKernelArg(kernel_, index++, sizeof arguments, &arguments), "setting an argument"), ...);
        const std::array<size_t, 2> global{side, side}, local{8, 8};
        check(clEnqueueNDRangeKernel(queue, kernel_, 2, nullptr, global.data(), local.data(), 0, nullptr, nullptr),
              "launching the kernel");
    }

    cl_context context = nullptr;
    cl_command_queue queue = nullptr;

private:
    cl_program program_ = nullptr;
    cl_kernel kernel_ = nullptr;
};

}  // namespace example
