#include "replay/worker/cl/relaunch.h"

#include <algorithm>
#include <map>

#include "replay/worker/cl/cl_devices.h"

namespace gpuscope::replay {
namespace {

cl_mem createMemory(cl_context context, const Contents& contents) {
    cl_int status = CL_SUCCESS;
    void* const data = const_cast<std::byte*>(contents.bytes.data());
    const cl_image_format format{contents.clOrder, contents.clType};
    const cl_image_desc shape{contents.clImageType, contents.width, contents.height, contents.depth, contents.depth};
    cl_mem memory = contents.resource.isImage
                        ? DRIVER(clCreateImage)(context, CL_MEM_COPY_HOST_PTR, &format, &shape, data, &status)
                        : DRIVER(clCreateBuffer)(context, CL_MEM_COPY_HOST_PTR, contents.bytes.size(), data, &status);
    requireSuccess(status, "creating a memory object");
    return memory;
}

void setArgument(cl_context context, cl_kernel kernel, const Variable& argument,
                 const std::map<std::string, cl_mem>& memory) {
    const auto set = [&](size_t size, const void* value) {
        requireSuccess(DRIVER(clSetKernelArg)(kernel, argument.location, size, value), "clSetKernelArg");
    };
    if (!argument.value.empty()) return set(argument.value.size(), argument.value.data());
    if (argument.localBytes) return set(argument.localBytes, nullptr);
    if (const auto [normalised, addressing, filter] = argument.sampler; filter) {
        const cl_sampler sampler = DRIVER(clCreateSampler)(context, normalised, addressing, filter, nullptr);
        return set(sizeof(cl_sampler), &sampler);
    }
    const auto found = memory.find(argument.target);
    set(sizeof(cl_mem), found == memory.end() ? nullptr : &found->second);
}

void readBack(cl_command_queue queue, cl_mem memory, const Contents& contents) {
    std::vector<std::byte> result(contents.bytes.size());
    const size_t origin[3] = {};
    requireSuccess(
        contents.resource.isImage
            ? DRIVER(clEnqueueReadImage)(queue, memory, CL_TRUE, origin, clImageExtent(contents).data(), 0, 0,
                                         result.data(), 0, nullptr, nullptr)
            : DRIVER(clEnqueueReadBuffer)(queue, memory, CL_TRUE, 0, result.size(), result.data(), 0, nullptr, nullptr),
        "reading the results");
}

}  // namespace

void relaunch(const StandaloneLaunch& standalone) {
    const KernelLaunch& launch = standalone.launch;
    const cl_device_id device = chooseClDevice(launch.device);
    cl_int status = CL_SUCCESS;
    cl_context context = DRIVER(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, &status);
    requireSuccess(status, "clCreateContext");
    cl_command_queue queue = DRIVER(clCreateCommandQueue)(context, device, 0, nullptr);
    const char* source = standalone.source.c_str();
    cl_program program = DRIVER(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
    requireSuccess(DRIVER(clBuildProgram)(program, 1, &device, launch.buildOptions.c_str(), nullptr, nullptr),
                   "clBuildProgram");
    cl_kernel kernel = DRIVER(clCreateKernel)(program, launch.kernel.c_str(), nullptr);

    std::map<std::string, cl_mem> memory;
    for (const Contents& contents : standalone.memory) memory[contents.resource.id] = createMemory(context, contents);
    for (const Variable& argument : standalone.arguments) setArgument(context, kernel, argument, memory);
    requireSuccess(DRIVER(clEnqueueNDRangeKernel)(
                       queue, kernel, launch.dimensions, launch.globalOffset.data(), launch.globalSize.data(),
                       launch.localSize[0] ? launch.localSize.data() : nullptr, 0, nullptr, nullptr),
                   "clEnqueueNDRangeKernel");
    for (const Contents& contents : standalone.memory)
        if (std::ranges::count(standalone.written, contents.resource.id))
            readBack(queue, memory[contents.resource.id], contents);
    DRIVER(clFinish)(queue);
}

}  // namespace gpuscope::replay
