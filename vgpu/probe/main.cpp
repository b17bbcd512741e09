// Tries OpenGL or OpenCL on whichever device the environment gives it, for `gpuscope doctor`.
// It prints the device and its version, and exits with 0; or prints what failed, and exits with 1.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace {

void require(bool condition, const char* failure) {
    if (!condition) throw std::runtime_error(failure);
}

void probeGl() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    require(eglInitialize(display, nullptr, nullptr), "EGL has no surfaceless display");
    require(eglBindAPI(EGL_OPENGL_API), "EGL does not offer OpenGL");
    const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "there is no OpenGL 3.2 context");
    const auto getString = reinterpret_cast<const char* (*)(GLenum)>(eglGetProcAddress("glGetString"));
    fmt::print("{}\n{}\n", getString(GL_RENDERER), getString(GL_VERSION));
}

void probeCl() {
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    require(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS, "there is no OpenCL platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS,
            "the driver lists no device");
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    require(context, "the device is listed, but has no context");
    const char* source = "kernel void probe(global uint* out) { out[get_global_id(0)] = 1; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    char text[4096] = {};
    if (clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr) != CL_SUCCESS) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text - 1, text, nullptr);
        throw std::runtime_error(fmt::format("kernels do not build: {}", text));
    }
    for (const cl_device_info fact : {CL_DEVICE_NAME, CL_DEVICE_VERSION}) {
        clGetDeviceInfo(device, fact, sizeof text - 1, text, nullptr);
        fmt::print("{}\n", text);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    argc > 1 && std::string_view(argv[1]) == "opencl" ? probeCl() : probeGl();
    return 0;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}
