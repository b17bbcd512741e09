// gpuscope-compile-cl SOURCE OPTIONS OUTPUT: builds OpenCL C on the first GPU, and writes the program's binary.
// It prints the driver's name, or else why it failed.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "inspect/input_file.h"
#include "replay/confinement/confinement.h"

namespace {

// `query` takes a size, a buffer and a place for the size that is needed.
template <class Query>
std::string textFrom(Query query) {
    size_t size = 0;
    query(0, nullptr, &size);
    std::string text(size, '\0');
    query(size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

void compile(const std::string& source, const char* options, const char* output) {
    cl_platform_id platforms[16] = {};
    clGetPlatformIDs(std::size(platforms), platforms, nullptr);
    cl_device_id device = nullptr;
    const cl_platform_id* found = std::ranges::find_if(platforms, [&](cl_platform_id each) {
        return each && clGetDeviceIDs(each, CL_DEVICE_TYPE_GPU, 1, &device, nullptr) == CL_SUCCESS;
    });
    if (found == std::end(platforms)) throw std::runtime_error("it has no OpenCL device for this chip");
    cl_platform_id platform = *found;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    if (const cl_int status = clBuildProgram(program, 1, &device, options, nullptr, nullptr); status != CL_SUCCESS) {
        const std::string log =
            textFrom([&](auto... rest) { clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, rest...); });
        throw std::runtime_error(log.empty() ? fmt::format("clBuildProgram returned {}", status) : log);
    }
    size_t size = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* bytes = binary.data();
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr);
    if (!(std::ofstream(output, std::ios::binary) << binary).flush())
        throw std::runtime_error("cannot write the binary");
    const std::string name = textFrom([&](auto... rest) { clGetDeviceInfo(device, CL_DEVICE_NAME, rest...); });
    const size_t backEnd = std::min({name.size(), name.find("LLVM"), name.find("ACO")});
    fmt::print("Mesa {} {}, {}\n", textFrom([&](auto... rest) { clGetDeviceInfo(device, CL_DRIVER_VERSION, rest...); }),
               textFrom([&](auto... rest) { clGetPlatformInfo(platform, CL_PLATFORM_NAME, rest...); }),
               name.substr(backEnd, name.find_first_of(",)", backEnd) - backEnd));
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 4) throw std::runtime_error("usage: gpuscope-compile-cl SOURCE OPTIONS OUTPUT");
    gpuscope::replay::confine();
    compile(gpuscope::inspect::readInputFile(argv[1]), argv[2], argv[3]);
} catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    return 1;
}
