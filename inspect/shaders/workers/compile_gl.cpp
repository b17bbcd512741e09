// gpuscope-compile-gl [--binary] STAGE FILE [STAGE FILE]...: links GLSL as one program and draws with it, since drivers
// make machine code only then. It prints the driver's name, or the program's binary, or else why it failed.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "decode/text.h"
#include "inspect/input_file.h"
#include "replay/confinement/confinement.h"

namespace {

struct Stage {
    std::string_view name;
    GLenum type;
    GLbitfield bit;
};

constexpr Stage kStages[] = {
    {"vertex", GL_VERTEX_SHADER, GL_VERTEX_SHADER_BIT},
    {"tess_ctrl", GL_TESS_CONTROL_SHADER, GL_TESS_CONTROL_SHADER_BIT},
    {"tess_eval", GL_TESS_EVALUATION_SHADER, GL_TESS_EVALUATION_SHADER_BIT},
    {"geometry", GL_GEOMETRY_SHADER, GL_GEOMETRY_SHADER_BIT},
    {"fragment", GL_FRAGMENT_SHADER, GL_FRAGMENT_SHADER_BIT},
    {"compute", GL_COMPUTE_SHADER, GL_COMPUTE_SHADER_BIT},
};

constexpr GLsizei kLogBytes = 1 << 16;

void makeContext(EGLint profile) {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    const bool ready = eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API);
    const bool isCore = profile == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 3,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 isCore ? 2 : 0,
                                 EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                 profile,
                                 EGL_NONE};
    EGLContext context =
        ready ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes) : EGL_NO_CONTEXT;
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        throw std::runtime_error("it gave no OpenGL context on this chip");
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
}

// The compatibility profile takes every version of GLSL, but on R700 it stops at 1.30.
void makeContextFor(std::string_view source) {
    using namespace gpuscope::decode::text;
    makeContext(EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT);
    const std::string_view newest = reinterpret_cast<const char*>(glGetString(GL_SHADING_LANGUAGE_VERSION));
    if (newest.starts_with("1.30") && leadingNumber(trim(after(source, "#version"))).value_or(0) > 130)
        makeContext(EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT);
}

// An export to a target that is not there would be left out of the code.
void attachTargets() {
    constexpr GLsizei kColours = 8;
    GLuint framebuffer = 0;
    GLuint buffers[kColours + 1];
    GLenum attachments[kColours];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(kColours + 1, buffers);
    for (GLenum i = 0; i <= kColours; ++i) {
        glBindRenderbuffer(GL_RENDERBUFFER, buffers[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i < kColours ? GL_RGBA8 : GL_DEPTH24_STENCIL8, 16, 16);
        const GLenum attachment =
            i < kColours ? attachments[i] = GL_COLOR_ATTACHMENT0 + i : GL_DEPTH_STENCIL_ATTACHMENT;
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffers[i]);
    }
    glDrawBuffers(kColours, attachments);
    glViewport(0, 0, 16, 16);
}

// gl_FragColor goes to every target, so such a shader gets one.
void chooseTargets(GLuint program) {
    if (glGetProgramResourceIndex(program, GL_PROGRAM_OUTPUT, "gl_FragColor") != GL_INVALID_INDEX)
        glDrawBuffer(GL_COLOR_ATTACHMENT0);
}

void attach(GLuint program, const Stage& stage, const std::string& source, int number) {
    const GLuint shader = glCreateShader(stage.type);
    if (!shader) throw std::runtime_error(fmt::format("this chip has no {} shaders", stage.name));
    const char* text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    GLint compiled = 0;
    std::vector<char> log(kLogBytes);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, kLogBytes, nullptr, log.data());
    if (!compiled) throw std::runtime_error(fmt::format("source {}\n{}", number, log.data()));
    glAttachShader(program, shader);
}

void link(GLuint program, bool separable) {
    glProgramParameteri(program, GL_PROGRAM_SEPARABLE, separable);
    glLinkProgram(program);
    GLint linked = 0;
    std::vector<char> log(kLogBytes);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    glGetProgramInfoLog(program, kLogBytes, nullptr, log.data());
    if (!linked) throw std::runtime_error(log.data());
}

// Samplers of different types may not share a unit, and all start on unit 0.
void spreadSamplers(GLuint program) {
    GLint uniforms = 0;
    glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &uniforms);
    std::vector<GLenum> types;
    for (GLint i = 0; i < uniforms; ++i) {
        char name[1024];
        GLint count = 0;
        GLenum type = 0;
        glGetActiveUniform(program, GLuint(i), sizeof name, nullptr, &count, &type, name);
        // Setting any other uniform fails, or gives it a value that nothing looks at.
        if (type == GL_INT || type == GL_BOOL) continue;
        if (std::ranges::count(types, type) == 0) types.push_back(type);
        const std::vector<GLint> units(size_t(count), GLint(std::ranges::find(types, type) - types.begin()));
        glProgramUniform1iv(program, glGetUniformLocation(program, name), count, units.data());
    }
    while (glGetError() != GL_NO_ERROR) continue;
}

void printBinary(GLuint program) {
    GLint size = 0;
    GLenum format = 0;
    glGetProgramiv(program, GL_PROGRAM_BINARY_LENGTH, &size);
    std::string binary(size_t(size), '\0');
    glGetProgramBinary(program, size, nullptr, &format, binary.data());
    fmt::print("{}", binary);
}

void compile(int count, char** arguments, bool wantsBinary) {
    if (count < 2) throw std::runtime_error("usage: gpuscope-compile-gl [--binary] STAGE FILE [STAGE FILE]...");
    makeContextFor(gpuscope::inspect::readInputFile(arguments[1]));
    const GLuint program = glCreateProgram();
    GLbitfield stages = 0;
    for (int i = 0; i + 1 < count; i += 2) {
        const Stage* stage = std::ranges::find(kStages, arguments[i], &Stage::name);
        if (stage == std::end(kStages)) throw std::runtime_error(fmt::format("no stage is called {}", arguments[i]));
        attach(program, *stage, gpuscope::inspect::readInputFile(arguments[i + 1]), i / 2);
        stages |= stage->bit;
    }
    // A stage that lacks its neighbour is linked as separable, or its inputs and outputs would be optimised away.
    const bool isCompute = stages == GL_COMPUTE_SHADER_BIT;
    const bool isWhole = isCompute || ((stages & GL_VERTEX_SHADER_BIT) && (stages & GL_FRAGMENT_SHADER_BIT));
    link(program, !isWhole);
    if (wantsBinary) return printBinary(program);
    spreadSamplers(program);
    if (isWhole) {
        glUseProgram(program);
    } else {
        const char* vertex = "#version 130\nin vec4 place; void main() { gl_Position = place; }";
        GLuint pipeline = 0;
        glGenProgramPipelines(1, &pipeline);
        glBindProgramPipeline(pipeline);
        glUseProgramStages(pipeline, stages, program);
        if (!(stages & GL_VERTEX_SHADER_BIT))
            glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, glCreateShaderProgramv(GL_VERTEX_SHADER, 1, &vertex));
    }
    attachTargets();
    chooseTargets(program);
    GLint primitive = GL_TRIANGLES;
    if (stages & GL_GEOMETRY_SHADER_BIT) glGetProgramiv(program, GL_GEOMETRY_INPUT_TYPE, &primitive);
    if (stages & (GL_TESS_CONTROL_SHADER_BIT | GL_TESS_EVALUATION_SHADER_BIT)) primitive = GL_PATCHES;
    isCompute ? glDispatchCompute(1, 1, 1) : glDrawArrays(GLenum(primitive), 0, 12);
    if (const GLenum error = glGetError())
        throw std::runtime_error(
            fmt::format("the program links, but cannot be run on its own (GL error {:#x})", error));
    glFinish();
    const std::string_view version = reinterpret_cast<const char*>(glGetString(GL_VERSION));
    const std::string_view renderer = reinterpret_cast<const char*>(glGetString(GL_RENDERER));
    const size_t backEnd = std::min(renderer.find("LLVM"), renderer.find("ACO"));
    fmt::print("{}", version.substr(std::min(version.size(), version.find("Mesa"))));
    // r600 names LLVM too, but uses it only for OpenCL.
    if (backEnd != renderer.npos && renderer.find("DRM 2.") == renderer.npos)
        fmt::print(", {}", renderer.substr(backEnd, renderer.find_first_of(",)", backEnd) - backEnd));
}

}  // namespace

int main(int argc, char** argv) try {
    const bool wantsBinary = argc > 1 && std::string_view(argv[1]) == "--binary";
    gpuscope::replay::confine();
    compile(argc - 1 - wantsBinary, argv + 1 + wantsBinary, wantsBinary);
} catch (const std::exception& error) {
    fmt::print("{}\n", error.what());
    return 1;
}
