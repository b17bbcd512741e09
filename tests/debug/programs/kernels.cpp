// OpenCL launches to step through. The tests name the lines of this source by their numbers.
// Clover 22 crashes on a local argument whose type is a typedef.
#define CL_TARGET_OPENCL_VERSION 110
#include <CL/cl.h>
#include <dlfcn.h>

#include <vector>

#include "tests/capture/programs/scenario.h"

namespace {

constexpr const char* kSource = R"(typedef uint word;
#define KERNEL(name) kernel void name(global word* a, global word* b, local uint* shared, int rounds)
__attribute__((noinline)) uint twist(uint x) {
    return x * 2654435761u ^ (x >> 3);
}
KERNEL(fill) { a[get_global_id(0)] = get_global_id(0) * 3 + 1; }
KERNEL(mix_up) {
    const uint id = get_global_id(0), own = get_local_id(0);
    volatile uint recent[4] = {0};
    uint sum = a[id];
    for (int round = 0; round < rounds; ++round) {
        shared[own] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += shared[(own + 65) % 128] + recent[sum % 4];
        if (sum & 4)
            sum = twist(sum);
        barrier(CLK_LOCAL_MEM_FENCE);
        b[id] = recent[round % 4] = sum;
    }
    atomic_inc(&b[4095]);
}
KERNEL(strides) {
    const uint own = get_local_id(0);
    volatile local word* banks = shared;
    banks[own] = a[own];
    banks[own * 2] = a[own * 4];
    banks[own % 8 * 32] = a[own / 32];
    banks[own / 32] = 0;
    if (own % 64 < 5)
        b[own * 16] = 1;
}
KERNEL(stray) { b[get_global_id(0) == 200 ? 1u << 30 : get_global_id(0)] = 7; }
KERNEL(endless) {
    while (get_global_id(0) == 70 && ((volatile global word*)a)[0] != 12345) {}
}
)";

void succeed(cl_int status) { require(status == CL_SUCCESS, "an OpenCL call"); }

struct Queue {
    Queue() {
        cl_platform_id platform = nullptr;
        succeed(clGetPlatformIDs(1, &platform, nullptr) |
                clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
        queue = clCreateCommandQueue(context, device, 0, nullptr);
    }

    template <class T>
    cl_mem buffer(std::vector<T> contents) const {
        return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, contents.size() * sizeof(T), contents.data(), nullptr);
    }

    cl_device_id device = nullptr;
    cl_context context;
    cl_command_queue queue;
};

struct Launch {
    const char* kernel;
    size_t items;
    size_t offset = 0;
};

void launchAll(std::initializer_list<Launch> launches) {
    const Queue on;
    const char* source = kSource;
    cl_program program = clCreateProgramWithSource(on.context, 1, &source, nullptr, nullptr);
    succeed(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const cl_mem buffers[] = {on.buffer(std::vector<cl_uint>(4096)), on.buffer(std::vector<cl_uint>(4096))};
    const cl_int rounds = 1200;
    const size_t group = 128;
    for (const Launch& launch : launches) {
        cl_kernel kernel = clCreateKernel(program, launch.kernel, nullptr);
        for (const cl_uint index : {0, 1}) succeed(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffers[index]));
        succeed(clSetKernelArg(kernel, 2, 1024, nullptr));
        succeed(clSetKernelArg(kernel, 3, sizeof rounds, &rounds));
        succeed(
            clEnqueueNDRangeKernel(on.queue, kernel, 1, &launch.offset, &launch.items, &group, 0, nullptr, nullptr));
    }
    clFinish(on.queue);
}

}  // namespace

SCENARIO(kernels) { launchAll({{"fill", 1024, 128}, {"mix_up", 1024}, {"strides", 256}}); }

SCENARIO(alone) { launchAll({{scenarioArgument(), 256}}); }

// CLBlast's product of two square matrices of the given side.
SCENARIO(gemm) {
    using Gemm = int(int, int, int, size_t, size_t, size_t, float, cl_mem, size_t, size_t, cl_mem, size_t, size_t,
                     float, cl_mem, size_t, size_t, cl_command_queue*, cl_event*);
    constexpr int kRowMajor = 101, kAsItIs = 111;
    void* library = dlopen("libclblast.so.1", RTLD_NOW);
    require(library, "CLBlast is installed");
    Queue on;
    const size_t side = std::strtoul(scenarioArgument(), nullptr, 10);
    std::vector<float> numbers(side * side);
    for (size_t at = 0; at < numbers.size(); ++at) numbers[at] = float(at % 7);
    auto* multiply = reinterpret_cast<Gemm*>(dlsym(library, "CLBlastSgemm"));
    succeed(multiply(kRowMajor, kAsItIs, kAsItIs, side, side, side, 1, on.buffer(numbers), 0, side, on.buffer(numbers),
                     0, side, 0, on.buffer(numbers), 0, side, &on.queue, nullptr));
    succeed(clFinish(on.queue));
}
