// An OpenCL layer (OPENCL_LAYERS) that tells the device's checkers of each launch before the driver hears of it.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

#include "decode/kernel_log/kernel_log.h"

namespace gpuscope::vgpu {
namespace {

using decode::LaunchNote;
using Kind = LaunchNote::Argument::Kind;

cl_icd_dispatch below, layer;

struct Notes {
    std::recursive_mutex mutex;  // A driver may run the program's callbacks inside an enqueue.
    std::filesystem::path folder = std::getenv(decode::kKernelLogVariable);
    std::map<cl_mem, size_t> bufferSizes;
    std::map<cl_kernel, LaunchNote> kernels;
    uint64_t launches = 0;

    // One write to the end of the file, so that the lines of several processes do not mix.
    void append(const LaunchNote& note) const {
        std::ofstream(folder / decode::kLaunchNotesFile, std::ios::app) << decode::lineOf(note);
    }
};

Notes& notes() {
    static Notes& kept = *new Notes;  // Programs call OpenCL while they exit.
    return kept;
}

template <class Query, class... Asked>
std::string textOf(Query query, Asked... asked) {
    size_t size = 0;
    if (query(asked..., 0, nullptr, &size) != CL_SUCCESS) return "";
    std::string text(size, '\0');
    query(asked..., size, text.data(), nullptr);
    return text.c_str();
}

void describe(cl_command_queue queue, cl_kernel kernel, LaunchNote& note) {
    cl_program program = nullptr;
    cl_device_id device = nullptr;
    below.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
    below.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
    note.kernel = textOf(below.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
    note.buildOptions = textOf(below.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS);
    const std::string source = textOf(below.clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    if (source.empty()) return;
    note.sourceFile = std::to_string(std::hash<std::string>{}(source)) + ".cl";
    std::ofstream(notes().folder / note.sourceFile) << source;
}

template <auto member, class... Parameters>
cl_mem createBuffer(Parameters... parameters) {
    cl_mem buffer = (below.*member)(parameters...);
    size_t size = 0;
    if (!buffer || below.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr)) return buffer;
    const std::scoped_lock lock(notes().mutex);
    notes().bufferSizes[buffer] = size;
    return buffer;
}

// Handles are used again, so one that may have gone is forgotten.
cl_int releaseBuffer(cl_mem buffer) {
    cl_uint references = 0;
    below.clGetMemObjectInfo(buffer, CL_MEM_REFERENCE_COUNT, sizeof references, &references, nullptr);
    if (const std::scoped_lock lock(notes().mutex); references == 1) notes().bufferSizes.erase(buffer);
    return below.clReleaseMemObject(buffer);
}

cl_kernel createKernel(cl_program program, const char* name, cl_int* status) {
    cl_kernel kernel = below.clCreateKernel(program, name, status);
    const std::scoped_lock lock(notes().mutex);
    notes().kernels.erase(kernel);
    return kernel;
}

cl_int createKernels(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* countOut) {
    cl_uint count = 0;
    const cl_int status = below.clCreateKernelsInProgram(program, room, kernels, &count);
    if (status != CL_SUCCESS) return status;
    if (countOut) *countOut = count;
    const std::scoped_lock lock(notes().mutex);
    for (cl_uint i = 0; kernels && i < count; ++i) notes().kernels.erase(kernels[i]);
    return status;
}

cl_kernel cloneKernel(cl_kernel original, cl_int* status) {
    cl_kernel kernel = below.clCloneKernel(original, status);
    const std::scoped_lock lock(notes().mutex);
    if (kernel) notes().kernels[kernel] = notes().kernels[original];
    return kernel;
}

cl_int setArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
    const cl_int status = below.clSetKernelArg(kernel, index, size, value);
    if (status != CL_SUCCESS) return status;
    const std::scoped_lock lock(notes().mutex);
    auto& arguments = notes().kernels[kernel].arguments;
    arguments.resize(std::max<size_t>(arguments.size(), index + 1));
    cl_mem buffer = nullptr;
    if (value && size == sizeof(cl_mem)) std::memcpy(&buffer, value, size);
    const auto* bytes = static_cast<const uint8_t*>(value);
    if (const auto found = notes().bufferSizes.find(buffer); found != notes().bufferSizes.end()) {
        arguments[index] = {.kind = Kind::Buffer, .bufferBytes = found->second};
    } else {
        arguments[index] = value ? LaunchNote::Argument{Kind::Value, {bytes, bytes + size}} : LaunchNote::Argument{};
    }
    return status;
}

template <class Enqueue>
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset, const size_t* size,
              Enqueue enqueue) {
    // Launches reach a queue in the order of their notes. An enqueue does not wait for the device.
    const std::scoped_lock lock(notes().mutex);
    LaunchNote& known = notes().kernels[kernel];
    if (known.kernel.empty()) describe(queue, kernel, known);
    LaunchNote note = known;
    note.process = getpid();
    note.number = notes().launches++;
    note.queue = reinterpret_cast<uintptr_t>(queue);
    if (size) std::copy_n(size, std::min(dimensions, 3U), note.globalSize.begin());
    if (offset) std::copy_n(offset, std::min(dimensions, 3U), note.globalOffset.begin());
    notes().append(note);
    const cl_int status = enqueue();
    if (status != CL_SUCCESS) notes().append({.process = note.process, .number = note.number, .isRefused = true});
    return status;
}

cl_int enqueueRange(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                    const size_t* size, const size_t* groupSize, cl_uint waits, const cl_event* waitList,
                    cl_event* event) {
    return launch(queue, kernel, dimensions, offset, size, [&] {
        return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size, groupSize, waits, waitList, event);
    });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return launch(queue, kernel, 1, nullptr, nullptr,
                  [&] { return below.clEnqueueTask(queue, kernel, waits, waitList, event); });
}

}  // namespace
}  // namespace gpuscope::vgpu

extern "C" [[gnu::visibility("default")]] cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value,
                                                                size_t* sizeOut) {
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version))) return CL_INVALID_VALUE;
    if (value) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
    if (sizeOut) *sizeOut = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

extern "C" [[gnu::visibility("default")]] cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target,
                                                             cl_uint* entriesOut, const cl_icd_dispatch** layerOut) {
    using namespace gpuscope::vgpu;
    if (!std::getenv(gpuscope::decode::kKernelLogVariable)) return CL_INVALID_OPERATION;
    *entriesOut = std::min<size_t>(entries, sizeof layer / sizeof(void*));
    std::memcpy(&below, target, *entriesOut * sizeof(void*));
    layer = below;
    layer.clCreateBuffer = createBuffer<&cl_icd_dispatch::clCreateBuffer>;
    layer.clCreateBufferWithProperties = createBuffer<&cl_icd_dispatch::clCreateBufferWithProperties>;
    layer.clCreateSubBuffer = createBuffer<&cl_icd_dispatch::clCreateSubBuffer>;
    layer.clReleaseMemObject = releaseBuffer;
    layer.clCreateKernel = createKernel;
    layer.clCreateKernelsInProgram = createKernels;
    layer.clCloneKernel = cloneKernel;
    layer.clSetKernelArg = setArgument;
    layer.clEnqueueNDRangeKernel = enqueueRange;
    layer.clEnqueueTask = enqueueTask;
    *layerOut = &layer;
    return CL_SUCCESS;
}
