#include "inspect/capturing/c_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "api/enumerants.h"

namespace gpuscope::inspect {
namespace {

constexpr const char* kPrologue = R"(/* One OpenCL kernel launch, cut from a capture by gpuscope.
 * Build: cc THIS_FILE -lOpenCL     Run: ./a.out [PLATFORM [DEVICE]], both counted from 0
 * It exits with 1 when the results differ from those of the device that it was cut on. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_int status;
#define CHECK(what) do { if (status != CL_SUCCESS) { printf("%s failed: %d\n", what, status); exit(2); } } while (0)

static int differs(const char* name, const void* found, const void* expected, size_t size) {
    const unsigned char *a = found, *b = expected;
    size_t count = 0, first = 0;
    for (size_t i = size; i-- > 0;)
        if (a[i] != b[i]) ++count, first = i;
    if (count) printf("%s: %zu of %zu bytes differ, the first at %zu\n", name, count, size, first);
    else printf("%s: as expected\n", name);
    return count != 0;
}
)";

constexpr const char* kSetUp = R"(
int main(int argc, char** argv) {
    cl_platform_id platforms[16] = {0};
    cl_device_id devices[16] = {0};
    status = clGetPlatformIDs(16, platforms, NULL);
    CHECK("clGetPlatformIDs");
    status = clGetDeviceIDs(platforms[argc > 1 ? atoi(argv[1]) & 15 : 0], CL_DEVICE_TYPE_ALL, 16, devices, NULL);
    CHECK("clGetDeviceIDs");
    cl_device_id device = devices[argc > 2 ? atoi(argv[2]) & 15 : 0];
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK("clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    CHECK("clCreateCommandQueue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
        static char log[1 << 16];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        printf("The build failed:\n%s\n", log);
        return 2;
    }
    cl_kernel kernel = clCreateKernel(program, kernel_name, &status);
    CHECK("clCreateKernel");

)";

// Octal escapes, unlike hex ones, end after three digits. A question mark could start a trigraph.
std::string literal(std::string_view text) {
    std::string out = "\"";
    for (size_t i = 0; i < text.size(); ++i) {
        const auto code = static_cast<unsigned char>(text[i]);
        if (code == '\n')
            out += i + 1 < text.size() ? "\\n\"\n    \"" : "\\n";
        else if (code == '"' || code == '\\' || code == '?')
            out += {'\\', text[i]};
        else
            out += code < 0x20 || code >= 0x7f ? fmt::format("\\{:03o}", code) : std::string(1, text[i]);
    }
    return out + '"';
}

// Zeros at the end are left to the compiler.
void writeWords(std::FILE* out, const std::string& name, std::span<const std::byte> bytes) {
    std::vector<uint32_t> words((bytes.size() + 3) / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    fmt::print(out, "static cl_uint {}[{}] = {{", name, words.size());
    while (words.size() > 1 && words.back() == 0) words.pop_back();
    for (size_t i = 0; i < words.size(); ++i) fmt::print(out, "{}{:#x},", i % 8 ? " " : "\n    ", words[i]);
    fmt::print(out, "\n}};\n");
}

std::string identifier(const std::string& id) { return "mem_" + id.substr(id.find(':') + 1); }

std::string constant(uint32_t value) { return api::describeEnum(api::Api::Cl, value); }

void writeCreation(std::FILE* out, const replay::Contents& contents) {
    const std::string name = identifier(contents.resource.id);
    if (contents.resource.isImage)
        fmt::print(out,
                   "    cl_mem {0} = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){{{1}, {2}}},\n"
                   "        &(cl_image_desc){{{3}, {4}, {5}, {6}, {6}}}, {0}_data, &status);\n",
                   name, constant(contents.clOrder), constant(contents.clType), constant(contents.clImageType),
                   contents.width, contents.height, contents.depth);
    else
        fmt::print(out, "    cl_mem {0} = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, {1}, {0}_data, &status);\n",
                   name, contents.bytes.size());
    fmt::print(out, "    CHECK(\"creating {}\");\n", name);
}

void writeArgument(std::FILE* out, const replay::Variable& argument) {
    std::string value = argument.target.starts_with("mem:") ? "sizeof(cl_mem), &" + identifier(argument.target)
                                                            : "sizeof(cl_mem), NULL";
    if (!argument.value.empty())
        value = fmt::format("{}, (unsigned char[]){{{:#x}}}", argument.value.size(), fmt::join(argument.value, ", "));
    if (argument.localBytes) value = fmt::format("{}, NULL", argument.localBytes);
    if (const auto [normalised, addressing, filter] = argument.sampler; filter)
        value = fmt::format("sizeof(cl_sampler), &(cl_sampler){{clCreateSampler(context, {}, {}, {}, NULL)}}",
                            normalised, constant(addressing), constant(filter));
    fmt::print(out, "    status = clSetKernelArg(kernel, {}, {});\n    CHECK({});\n", argument.location, value,
               literal("setting " + argument.name));
}

void writeComparison(std::FILE* out, const replay::Contents& result) {
    const std::string name = identifier(result.resource.id);
    if (result.resource.isImage)
        fmt::print(out,
                   "    status = clEnqueueReadImage(queue, {0}, CL_TRUE, (size_t[3]){{0}}, (size_t[]){{{1}}}, 0, 0, "
                   "{0}_data, 0, NULL, NULL);\n",
                   name, fmt::join(replay::clImageExtent(result), ", "));
    else
        fmt::print(out, "    status = clEnqueueReadBuffer(queue, {0}, CL_TRUE, 0, {1}, {0}_data, 0, NULL, NULL);\n",
                   name, result.bytes.size());
    fmt::print(out, "    CHECK(\"reading {0}\");\n    failed |= differs(\"{0}\", {0}_data, {0}_expected, {1});\n", name,
               result.bytes.size());
}

}  // namespace

void writeCProgram(std::FILE* out, const replay::StandaloneLaunch& standalone,
                   const std::vector<replay::Contents>& results) {
    const replay::KernelLaunch& launch = standalone.launch;
    fmt::print(out,
               "{}\nstatic const char* kernel_name = {};\nstatic const char* options = {};\nstatic const char* source "
               "=\n    {};\n\n",
               kPrologue, literal(launch.kernel), literal(launch.buildOptions), literal(standalone.source));
    for (const replay::Contents& contents : standalone.memory)
        writeWords(out, identifier(contents.resource.id) + "_data", contents.bytes);
    for (const replay::Contents& result : results)
        writeWords(out, identifier(result.resource.id) + "_expected", result.bytes);
    fmt::print(out, "{}", kSetUp);
    for (const replay::Contents& contents : standalone.memory) writeCreation(out, contents);
    for (const replay::Variable& argument : standalone.arguments) writeArgument(out, argument);
    const auto sizes = [&](const std::array<uint64_t, 3>& values) {
        return fmt::format("(size_t[]){{{}}}", fmt::join(std::span(values).first(launch.dimensions), ", "));
    };
    fmt::print(out,
               "\n    status = clEnqueueNDRangeKernel(queue, kernel, {}, {}, {}, {}, 0, NULL, NULL);\n    CHECK(\"the "
               "launch\");\n\n    int failed = 0;\n",
               launch.dimensions, sizes(launch.globalOffset), sizes(launch.globalSize),
               launch.localSize[0] ? sizes(launch.localSize) : "NULL");
    for (const replay::Contents& result : results) writeComparison(out, result);
    fmt::print(out, "    clFinish(queue);\n    return failed;\n}}\n");
}

}  // namespace gpuscope::inspect
