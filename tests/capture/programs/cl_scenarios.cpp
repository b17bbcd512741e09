// OpenCL's scenarios. All use one program, so that the driver's cache spares most of the compiling.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <array>
#include <atomic>
#include <fstream>
#include <iterator>
#include <numeric>
#include <string>
#include <thread>
#include <vector>

#include "tests/capture/programs/scenario.h"

namespace {

constexpr const char* kSource = R"(
kernel void scale(global int* data, int factor) { data[get_global_id(0)] = data[get_global_id(0)] * factor + 1; }
typedef struct Node { global struct Node* next; long value; } Node;
kernel void walk(global Node* node) { for (long sum = 0; node; node = node->next) node->value = sum += node->value; }
kernel void shade(read_only image2d_t from, sampler_t how, write_only image2d_t to, local float* unused, float4 tint) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, tint * read_imagef(from, how, at + 1));
})";

constexpr size_t kCount = 256;
using Numbers = std::array<cl_int, kCount>;

Numbers counting(int from = 0) {
    Numbers numbers;
    std::iota(numbers.begin(), numbers.end(), from);
    return numbers;
}

void ok(cl_int status) { require(status == CL_SUCCESS, "an OpenCL call"); }

template <class T>
void setArgument(cl_kernel kernel, cl_uint index, T value) {
    ok(clSetKernelArg(kernel, index, sizeof(T), &value));
}

struct Device {
    explicit Device(bool built = true) {
        cl_platform_id platform = nullptr;
        ok(clGetPlatformIDs(1, &platform, nullptr));
        ok(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &id, nullptr));
        context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, nullptr);
        queue = newQueue(0);
        if (built) build(kSource, "");
    }

    void build(const char* source, const std::string& options) {
        program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
        ok(clBuildProgram(program, 1, &id, options.c_str(), nullptr, nullptr));
    }
    cl_command_queue newQueue(cl_queue_properties flags) const {
        const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
        return clCreateCommandQueueWithProperties(context, id, properties, nullptr);
    }
    cl_mem newBuffer(cl_mem_flags flags = 0) const {
        return clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, sizeof(Numbers), counting().data(), nullptr);
    }
    cl_event scale(cl_command_queue on, cl_mem buffer, int factor, cl_event after = nullptr,
                   size_t count = kCount) const {
        cl_kernel kernel = clCreateKernel(program, "scale", nullptr);
        setArgument(kernel, 0, buffer);
        setArgument(kernel, 1, factor);
        cl_event done = nullptr;
        const size_t group = 32;
        ok(clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &count, &group, after ? 1 : 0, after ? &after : nullptr,
                                  &done));
        clFlush(on);
        return done;
    }
    void print(cl_mem buffer, cl_event after = nullptr) const {
        Numbers result;
        ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result.data(), after ? 1 : 0,
                               after ? &after : nullptr, nullptr));
        printChecksum(&result, sizeof result);
    }

    cl_device_id id = nullptr;
    cl_context context;
    cl_command_queue queue;
    cl_program program = nullptr;
};

struct Node {
    Node* next;
    int64_t value;
};

}  // namespace

SCENARIO(subDevice) {
    Device device(false);
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    ok(clCreateSubDevices(device.id, counts, 1, &device.id, nullptr));
    device.context = clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, nullptr);
    device.queue = device.newQueue(0);
    device.print(device.newBuffer());
}

SCENARIO(spirV) {
    // kernel void store(global uint* out) { *out = 42; }
    const std::vector<std::vector<uint32_t>> instructions = {
        {17, 4},
        {17, 6},
        {14, 2, 2},                    // Capabilities Addresses and Kernel; 64-bit OpenCL.
        {15, 6, 6, 0x726f7473, 0x65},  // The entry point %6, "store".
        {19, 1},
        {21, 2, 32, 0},
        {32, 3, 5, 2},
        {33, 4, 1, 3},
        {43, 2, 5, 42},  // Types, and the constant %5.
        {54, 1, 6, 0, 4},
        {55, 3, 7},
        {248, 8},
        {62, 7, 5},
        {253},
        {56}};
    std::vector<uint32_t> words = {0x07230203, 0x10000, 0, 9, 0};
    for (std::vector<uint32_t> instruction : instructions) {
        instruction[0] |= instruction.size() << 16;
        words.insert(words.end(), instruction.begin(), instruction.end());
    }
    const Device device(false);
    char languages[256] = {};
    clGetDeviceInfo(device.id, CL_DEVICE_IL_VERSION, sizeof languages, languages, nullptr);
    require(languages[0], "the device takes SPIR-V");
    cl_program program = clCreateProgramWithIL(device.context, words.data(), 4 * words.size(), nullptr);
    ok(clBuildProgram(program, 1, &device.id, "", nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "store", nullptr);
    cl_mem buffer = device.newBuffer();
    setArgument(kernel, 0, buffer);
    const size_t one = 1;
    ok(clEnqueueNDRangeKernel(device.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    device.print(buffer);
}

SCENARIO(launches) {
    const Device device;
    cl_mem buffer = device.newBuffer();
    for (const int factor : {2, 3, 5}) device.scale(device.queue, buffer, factor);
    device.print(buffer);
}

SCENARIO(linkedParts) {
    Device device(false);
    std::vector<cl_program> parts;
    for (const char* source : {"int next(int);\nkernel void scale(global int* data, int factor) {\n"
                               "    data[get_global_id(0)] = next(data[get_global_id(0)] * factor);\n}\n",
                               "int next(int value) {\n    return value + 1;\n}\n"}) {
        parts.push_back(clCreateProgramWithSource(device.context, 1, &source, nullptr, nullptr));
        ok(clCompileProgram(parts.back(), 1, &device.id, "", 0, nullptr, nullptr, nullptr, nullptr));
    }
    device.program = clLinkProgram(device.context, 1, &device.id, "", 2, parts.data(), nullptr, nullptr, nullptr);
    cl_mem buffer = device.newBuffer();
    device.scale(device.queue, buffer, 2);
    device.print(buffer);
}

SCENARIO(userEventSetByCallback) {
    const Device device;
    cl_mem first = device.newBuffer(), second = device.newBuffer();
    cl_event gate = clCreateUserEvent(device.context, nullptr);
    Numbers late{};
    ok(clEnqueueWriteBuffer(device.queue, second, CL_FALSE, 0, sizeof late, late.data(), 1, &gate, nullptr));
    device.scale(device.queue, second, 3);
    late = counting(1000);
    cl_event done = device.scale(device.newQueue(0), first, 2);
    const auto open = [](cl_event, cl_int, void* event) {
        clSetUserEventStatus(static_cast<cl_event>(event), CL_COMPLETE);
    };
    ok(clSetEventCallback(done, CL_COMPLETE, open, gate));
    clReleaseEvent(done);
    device.print(second);
}

SCENARIO(queues) {
    const Device device;
    cl_command_queue loose = device.newQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), other = device.newQueue(0);
    cl_mem buffer = device.newBuffer();
    cl_event done = nullptr;
    for (int i = 0; i < 12; ++i) done = device.scale(i % 3 ? loose : other, buffer, i + 2, done);
    device.print(buffer, done);
}

SCENARIO(readsThatDoNotBlock) {
    const Device device;
    cl_mem from = device.newBuffer(), to = device.newBuffer();
    Numbers staging{};
    device.scale(device.queue, from, 7);
    ok(clEnqueueReadBuffer(device.queue, from, CL_FALSE, 0, sizeof staging, staging.data(), 0, nullptr, nullptr));
    ok(clEnqueueWriteBuffer(device.queue, to, CL_FALSE, 0, sizeof staging, staging.data(), 0, nullptr, nullptr));
    device.scale(device.queue, to, 3);
    Numbers part{};
    cl_event done = nullptr;
    const size_t bufferOrigin[] = {8, 1, 0}, hostOrigin[] = {4, 2, 0}, region[] = {16, 4, 1};
    ok(clEnqueueReadBufferRect(device.queue, to, CL_FALSE, bufferOrigin, hostOrigin, region, 64, 0, 32, 0, part.data(),
                               0, nullptr, &done));
    clFlush(device.queue);
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE; std::this_thread::yield())
        clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    printChecksum(&part, sizeof part);
}

SCENARIO(hostAccess) {
    const Device device;
    alignas(4096) static Numbers own = counting(50);
    cl_mem hidden = device.newBuffer(CL_MEM_HOST_NO_ACCESS), writeOnly = device.newBuffer(CL_MEM_HOST_WRITE_ONLY);
    cl_mem shared = clCreateBuffer(device.context, CL_MEM_USE_HOST_PTR, sizeof own, own.data(), nullptr);
    const cl_buffer_region half{sizeof own / 2, sizeof own / 2};
    cl_mem part = clCreateSubBuffer(shared, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr);
    auto* mapped = static_cast<cl_int*>(
        clEnqueueMapBuffer(device.queue, writeOnly, CL_FALSE, CL_MAP_WRITE, 0, 64, 0, nullptr, nullptr, nullptr));
    clFinish(device.queue);
    mapped[3] = -9;
    ok(clEnqueueUnmapMemObject(device.queue, writeOnly, mapped, 0, nullptr, nullptr));
    device.scale(device.queue, hidden, 4);
    ok(clEnqueueCopyBuffer(device.queue, hidden, shared, 0, 0, 64, 0, nullptr, nullptr));
    ok(clEnqueueCopyBuffer(device.queue, writeOnly, shared, 0, 64, 64, 0, nullptr, nullptr));
    device.scale(device.queue, part, -1, nullptr, kCount / 2);
    printChecksum(
        clEnqueueMapBuffer(device.queue, shared, CL_TRUE, CL_MAP_READ, 0, sizeof own, 0, nullptr, nullptr, nullptr),
        sizeof own);
}

// With the argument "fine" it needs no maps.
SCENARIO(linkedListInSvm) {
    const Device device;
    const bool fine = scenarioArgument() == std::string("fine");
    constexpr size_t kBytes = 8 * sizeof(Node);
    auto* nodes = static_cast<Node*>(
        clSVMAlloc(device.context, CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0), kBytes, 0));
    const auto map = [&](cl_map_flags flags) {
        ok(fine ? clFinish(device.queue)
                : clEnqueueSVMMap(device.queue, CL_TRUE, flags, nodes, kBytes, 0, nullptr, nullptr));
    };
    map(CL_MAP_WRITE);
    for (int i = 0; i < 8; ++i) nodes[i] = {i ? nodes + i - 1 : nullptr, i + 1};
    if (!fine) ok(clEnqueueSVMUnmap(device.queue, nodes, 0, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(device.program, "walk", nullptr);
    const size_t one = 1;
    for (const int head : {5, 7}) {
        ok(clSetKernelArgSVMPointer(kernel, 0, nodes + head));
        ok(clEnqueueNDRangeKernel(device.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    }
    map(CL_MAP_READ);
    std::printf("%ld\n", long(nodes[0].value));
}

SCENARIO(images) {
    const Device device;
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc padded{CL_MEM_OBJECT_IMAGE2D, 8, 8, 0, 0, 48}, plain{CL_MEM_OBJECT_IMAGE2D, 8, 8};
    cl_mem from =
        clCreateImage(device.context, CL_MEM_COPY_HOST_PTR, &format, &padded, counting(1 << 20).data(), nullptr);
    cl_mem to = clCreateImage(device.context, 0, &format, &plain, nullptr, nullptr);
    const size_t origin[] = {2, 1, 0}, corner[] = {3, 2, 1}, start[3] = {}, whole[] = {8, 8, 1};
    size_t pitch = 0;
    auto* mapped = static_cast<uint8_t*>(clEnqueueMapImage(device.queue, from, CL_TRUE, CL_MAP_WRITE, origin, corner,
                                                           &pitch, nullptr, 0, nullptr, nullptr, nullptr));
    mapped[pitch + 5] = 200;
    ok(clEnqueueUnmapMemObject(device.queue, from, mapped, 0, nullptr, nullptr));
    const cl_sampler_properties modes[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, CL_SAMPLER_ADDRESSING_MODE,
                                           CL_ADDRESS_CLAMP_TO_EDGE, 0};
    cl_kernel kernel = clCreateKernel(device.program, "shade", nullptr);
    setArgument(kernel, 0, from);
    setArgument(kernel, 1, clCreateSamplerWithProperties(device.context, modes, nullptr));
    setArgument(kernel, 2, to);
    ok(clSetKernelArg(kernel, 3, 64, nullptr));
    setArgument(kernel, 4, cl_float4{{1, 0.5f, 1, 0.25f}});
    ok(clEnqueueNDRangeKernel(device.queue, kernel, 2, nullptr, whole, whole, 0, nullptr, nullptr));
    Numbers result{};
    ok(clEnqueueReadImage(device.queue, to, CL_TRUE, start, whole, 40, 0, result.data(), 0, nullptr, nullptr));
    printChecksum(&result, sizeof result);
}

// Its argument is the cache's path.
SCENARIO(programBinary) {
    Device device(false);
    if (!std::ifstream(scenarioArgument())) {
        device.build("kernel void scale(global int* data, int factor) { data[get_global_id(0)] *= factor; }", "");
        size_t size = 0;
        ok(clGetProgramInfo(device.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
        std::string binary(size, '\0');
        char* where = binary.data();
        ok(clGetProgramInfo(device.program, CL_PROGRAM_BINARIES, sizeof(char*), &where, nullptr));
        std::ofstream(scenarioArgument()) << binary;
    }
    std::ifstream cache(scenarioArgument());
    const std::vector<unsigned char> binary(std::istreambuf_iterator<char>(cache), {});
    const unsigned char* data = binary.data();
    const size_t size = binary.size();
    device.program = clCreateProgramWithBinary(device.context, 1, &device.id, &size, &data, nullptr, nullptr);
    cl_mem buffer = device.newBuffer();
    // The launch is made in the build's callback, which may run before the build returns.
    static std::atomic<bool> launched;
    std::pair state(&device, buffer);
    const auto built = [](cl_program, void* user) {
        const auto& [on, memory] = *static_cast<decltype(state)*>(user);
        on->scale(on->queue, memory, 6);
        launched = true;
    };
    ok(clBuildProgram(device.program, 1, &device.id, "", built, &state));
    while (!launched) std::this_thread::yield();
    device.print(buffer);
}

// Its argument is the folder that holds "outer.h".
SCENARIO(includesHeader) {
    Device device(false);
    device.build(
        "#include \"outer.h\"\nkernel void scale(global int* data, int factor) { data[get_global_id(0)] = ANSWER; }",
        std::string("-I ") + scenarioArgument());
    cl_mem buffer = device.newBuffer();
    device.scale(device.queue, buffer, 0);
    device.print(buffer);
}

SCENARIO(mistakes) {
    const Device device(false);
    cl_int status = CL_SUCCESS;
    clCreateBuffer(device.context, 0, 0, nullptr, &status);
    const char* source = "kernel void broken() { undeclared = 1; }";
    clBuildProgram(clCreateProgramWithSource(device.context, 1, &source, nullptr, nullptr), 0, nullptr, "", nullptr,
                   nullptr);
}

// It asks for the names only once it has all the kernels.
SCENARIO(allKernels) {
    Device device(false);
    device.build("kernel void b(global int* data) { data[0] = 7; } kernel void a(global int* data) { data[0] = 9; }",
                 "");
    std::array<cl_kernel, 2> kernels{};
    ok(clCreateKernelsInProgram(device.program, kernels.size(), kernels.data(), nullptr));
    cl_mem buffer = device.newBuffer();
    for (cl_kernel kernel : kernels) {
        std::array<char, 2> name{};
        ok(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr));
        const size_t one = 1;
        setArgument(kernel, 0, buffer);
        if (name[0] == 'a')
            ok(clEnqueueNDRangeKernel(device.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    }
    device.print(buffer);
}
