// The programs that capture_bench.py times. Each prints the seconds that its loop took; the argument is its size.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <random>

#include "tests/capture/programs/gl_support.h"

namespace {

template <class Step>
void timeLoop(long steps, Step step) {
    const auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < steps; ++i) step(i);
    std::printf("loop %.6f\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

// 4 MiB; every second one is the same. They do not compress, unless a mask leaves each byte few bits.
class Payloads {
public:
    static constexpr size_t kBytes = 4 << 20;

    explicit Payloads(uint64_t mask = UINT64_MAX) {
        std::ranges::generate(same_, [&] { return random_() & mask; });
    }

    const void* next(bool repeated) {
        if (repeated) return same_.data();
        std::ranges::transform(same_, other_.begin(), [salt = random_()](uint64_t word) { return word ^ salt; });
        return other_.data();
    }

private:
    std::mt19937_64 random_{3};
    std::vector<uint64_t> same_ = std::vector<uint64_t>(kBytes / 8), other_ = same_;
};

void openClLoop(long steps, bool launch) {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    const char* source = "kernel void put(global int* to, global const int* from, int n) { *to = *from ^ n; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    require(clBuildProgram(program, 1, &device, "", nullptr, nullptr) == CL_SUCCESS, "the build");
    cl_kernel kernel = clCreateKernel(program, "put", nullptr);
    Payloads payloads;
    cl_mem buffers[2];
    for (cl_mem& buffer : buffers)
        buffer =
            clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 64 << 10, const_cast<void*>(payloads.next(false)), nullptr);
    const size_t one = 1;
    timeLoop(steps, [&](long i) {
        clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]);
        clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1]);
        clSetKernelArg(kernel, 2, sizeof(cl_int), &i);
        if (launch) clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr);
    });
    clFinish(queue);
}

void upload(Payloads payloads) {
    const Window window(Profile::Core);
    newTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 1024, 1024);
    newBuffer(GL_ARRAY_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, Payloads::kBytes, nullptr, GL_STREAM_DRAW);
    timeLoop(std::atol(scenarioArgument()), [&](long i) {
        const void* data = payloads.next(i % 4 < 2);
        i % 2 ? glBufferSubData(GL_ARRAY_BUFFER, 0, Payloads::kBytes, data)
              : glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1024, 1024, GL_RGBA, GL_UNSIGNED_BYTE, data);
        if (i % 8 == 7) window.swap();
    });
}

}  // namespace

// Ten cheap calls to a step, one of them a draw of no vertices, in a hundred frames.
SCENARIO(glCalls) {
    const Window window(Profile::Core);
    const GLuint program = buildProgram(
        "#version 330\nuniform mat4 place; uniform vec4 at; uniform int id; void main() { gl_Position = place * at * "
        "float(id); }",
        "#version 330\nuniform sampler2D paint; uniform float level; out vec4 c; void main() { c = level * "
        "texture(paint, vec2(0)); }");
    const auto find = [&](const char* name) { return glGetUniformLocation(program, name); };
    const GLint place = find("place"), at = find("at"), id = find("id"), level = find("level");
    GLuint vertexArray = 0, textures[2], buffers[2];
    glGenVertexArrays(1, &vertexArray);
    for (const int i : {0, 1}) {
        textures[i] = newTexture();
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4);
        buffers[i] = newBuffer(GL_ARRAY_BUFFER);
    }
    const long steps = std::atol(scenarioArgument()) / 10, stepsInFrame = std::max(steps / 100, 1L);
    float matrix[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    timeLoop(steps, [&](long i) {
        matrix[13] = 0.001f * float(i);
        glUseProgram(program);
        glBindVertexArray(vertexArray);
        glBindBuffer(GL_ARRAY_BUFFER, buffers[i % 2]);
        glActiveTexture(GL_TEXTURE0);
        glBindTexture(GL_TEXTURE_2D, textures[i % 2]);
        glUniformMatrix4fv(place, 1, GL_FALSE, matrix);
        glUniform4f(at, 3, float(i), 2, 1);
        glUniform1f(level, float(i % 256));
        glUniform1i(id, GLint(i));
        glDrawArrays(GL_TRIANGLES, 0, 0);
        if ((i + 1) % stepsInFrame == 0) window.swap();
    });
}

SCENARIO(uploads) { upload(Payloads()); }
// As noisy pictures are: four bits of each colour vary, and alpha does not.
SCENARIO(pictures) { upload(Payloads(0x000f0f0f000f0f0f)); }

SCENARIO(coherent) {
    const Window window(Profile::Core);
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
    newBuffer(GL_COPY_WRITE_BUFFER);
    glBufferData(GL_COPY_WRITE_BUFFER, 64, nullptr, GL_STREAM_COPY);
    newBuffer(GL_ARRAY_BUFFER);
    constexpr GLbitfield kAccess = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glBufferStorage(GL_ARRAY_BUFFER, Payloads::kBytes, nullptr, kAccess);
    void* mapped = glMapBufferRange(GL_ARRAY_BUFFER, 0, Payloads::kBytes, kAccess);
    Payloads payloads;
    timeLoop(std::atol(scenarioArgument()), [&](long i) {
        std::memcpy(mapped, payloads.next(i % 2 == 0), Payloads::kBytes);
        glDrawArrays(GL_POINTS, 0, 0);
        glCopyBufferSubData(GL_ARRAY_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, 64);
        glFinish();
        if (i % 8 == 7) window.swap();
    });
}

SCENARIO(clCalls) { openClLoop(std::atol(scenarioArgument()) / 3, false); }
SCENARIO(clLaunches) { openClLoop(std::atol(scenarioArgument()), true); }
