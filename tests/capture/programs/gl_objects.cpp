// Scenarios about GL's objects, contexts and state.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <fstream>
#include <iterator>
#include <thread>

#include "tests/capture/programs/gl_support.h"

namespace {

constexpr const char* kVertex =
    "#version 330\nin vec2 at; uniform vec2 shift[2]; void main() { gl_Position = vec4(at + shift[1], 0, 1); }";
constexpr const char* kFragment =
    "#version 330\nuniform sampler2D picture; layout(std140) uniform Look { float gain; layout(row_major) mat2 turn; "
    "};\n"
    "out vec4 colour; void main() { colour = gain * texture(picture, turn * gl_FragCoord.xy / 32.0); }";

GLuint checkerboard() {
    const uint32_t texels[] = {0xff0000ff, 0xff00ff00, 0xffff0000, 0xffffffff};
    const GLuint texture = newTexture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return texture;
}

void prepareScene(GLuint program) {
    const float corners[] = {-0.9f, -0.9f, 0.5f, -0.8f, -0.7f, 0.6f}, look[12] = {0.5f, 0, 0, 0, 1, 2, 0, 0, 3, 4};
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
    newBuffer(GL_ARRAY_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, sizeof corners, corners, GL_STATIC_DRAW);
    glVertexAttribPointer(glGetAttribLocation(program, "at"), 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(glGetAttribLocation(program, "at"));
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, newBuffer(GL_UNIFORM_BUFFER));
    glBufferData(GL_UNIFORM_BUFFER, sizeof look, look, GL_STATIC_DRAW);
    glUniform2f(glGetUniformLocation(program, "shift[1]"), 0.25f, 0.125f);
}

void renderInto(GLuint texture) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
}

}  // namespace

// Its argument is the number of frames.
SCENARIO(animation) {
    const Window window(Profile::Core);
    const GLuint program = buildProgram(kVertex, kFragment);
    const GLuint texture = checkerboard();
    glObjectLabel(GL_TEXTURE, texture, -1, "four <b>colours</b>");
    prepareScene(program);
    const GLint shift = glGetUniformLocation(program, "shift[1]");
    for (int frame = 0; frame < std::atoi(scenarioArgument()); ++frame) {
        if (frame) window.swap();
        // Set once in a while, so that a frame depends on those before it.
        if (frame % 7 == 0) glClearColor(0, 0, float(frame) / 255, 1);
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "scene");
        glClear(GL_COLOR_BUFFER_BIT);
        glUseProgram(program);
        glUniform2f(shift, float(frame % 50) / 100, 0);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glPopDebugGroup();
    }
    printPicture();
    window.swap();
}

// Each frame reads the time that the one before it took.
SCENARIO(timedFrames) {
    const Window window;
    GLuint queries[2] = {};
    glGenQueries(2, queries);
    for (int frame = 0; frame < 2; ++frame) {
        glRectf(-1, -1, 0, 0);
        glQueryCounter(queries[frame], GL_TIMESTAMP);
        GLuint64 time = 0;
        if (frame) glGetQueryObjectui64v(queries[frame - 1], GL_QUERY_RESULT, &time);
        printPicture();
        window.swap();
    }
}

SCENARIO(sharedContexts) {
    const Window legacy;
    const GLuint handedOver = newTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, kSide, kSide);
    const GLuint ownTarget = newTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, kSide, kSide);
    renderInto(ownTarget);
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glFinish();
    GLsync done = nullptr;
    std::thread([&] {
        const Window core(Profile::Core, legacy.context);
        renderInto(handedOver);
        glClear(GL_COLOR_BUFFER_BIT);
        checkerboard();
        prepareScene(buildProgram(kVertex, kFragment));
        glDrawArrays(GL_TRIANGLES, 0, 3);
        done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        glFlush();
        eglReleaseThread();
    }).join();
    glClientWaitSync(done, 0, ~0ull);
    glBindTexture(GL_TEXTURE_2D, handedOver);
    drawTexture();
    printPicture();
}

// Its argument is the cache's path.
SCENARIO(programBinary) {
    const Window window(Profile::Core);
    GLenum format = 0;
    if (!std::ifstream(scenarioArgument())) {
        std::vector<char> binary(1 << 20);
        GLsizei length = 0;
        glGetProgramBinary(buildProgram(kVertex, kFragment), GLsizei(binary.size()), &length, &format, binary.data());
        (std::ofstream(scenarioArgument()) << format << ' ').write(binary.data(), length);
    }
    std::ifstream cache(scenarioArgument());
    (cache >> format).ignore();
    const std::vector<char> binary(std::istreambuf_iterator<char>(cache), {});
    const GLuint program = glCreateProgram();
    glProgramBinary(program, format, binary.data(), GLsizei(binary.size()));
    glUseProgram(program);
    checkerboard();
    prepareScene(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    printPicture();
}

// The second dispatch takes as a uniform what the first one wrote.
SCENARIO(computedUniform) {
    const Window window(Profile::Core);
    const char* source = R"(#version 430
        layout(local_size_x = 1) in;
        layout(binding = 0) uniform Before { int before; };
        layout(binding = 0) buffer After { int after; };
        void main() { after = before * 1001; })";
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    const int first[4] = {7};
    GLuint buffers[2];
    glCreateBuffers(2, buffers);
    for (const GLuint buffer : buffers) glNamedBufferData(buffer, sizeof first, first, GL_DYNAMIC_COPY);
    for (const int turn : {0, 1}) {
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[turn]);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffers[1 - turn]);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    }
    require(glGetError() == GL_NO_ERROR, "no GL error");
}

SCENARIO(queryFeedsDraw) {
    const Window window(Profile::Core);
    checkerboard();
    prepareScene(buildProgram(kVertex, kFragment));
    const GLuint command[] = {0, 1, 0, 0}, buffer = newBuffer(GL_DRAW_INDIRECT_BUFFER);
    glBufferData(GL_DRAW_INDIRECT_BUFFER, sizeof command, command, GL_DYNAMIC_COPY);
    GLuint query = 0;
    glGenQueries(1, &query);
    glBeginQuery(GL_PRIMITIVES_GENERATED, query);
    glDrawArrays(GL_POINTS, 0, 3);
    glEndQuery(GL_PRIMITIVES_GENERATED);
    glBindBuffer(GL_QUERY_BUFFER, buffer);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, nullptr);
    glClear(GL_COLOR_BUFFER_BIT);
    glDrawArraysIndirect(GL_TRIANGLES, nullptr);
    printPicture();
}

SCENARIO(limits) {
    const Window window;
    GLint alignment = 0;
    glGetIntegerv(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, &alignment);
    std::printf("alignment %d\n", alignment);
    for (const GLenum text : {GL_EXTENSIONS, GL_VERSION, GL_SHADING_LANGUAGE_VERSION})
        std::puts(reinterpret_cast<const char*>(glGetString(text)));
    glRectf(0, 0, 1, 1);
    printPicture();
}

SCENARIO(pbufferAsTexture) {
    const Window window;
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24,
        EGL_NONE};
    const EGLint attributes[] = {
        EGL_WIDTH,          kSide,          EGL_HEIGHT, kSide, EGL_TEXTURE_FORMAT, EGL_TEXTURE_RGBA,
        EGL_TEXTURE_TARGET, EGL_TEXTURE_2D, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    eglChooseConfig(window.display, wanted, &config, 1, &count);
    EGLSurface pbuffer = eglCreatePbufferSurface(window.display, config, attributes);
    require(eglMakeCurrent(window.display, pbuffer, pbuffer, window.context), "a pbuffer for a texture");
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(-0.5f, 0, 1, 1);
    eglMakeCurrent(window.display, window.surface, window.surface, window.context);
    newTexture();
    require(eglBindTexImage(window.display, pbuffer, EGL_BACK_BUFFER), "eglBindTexImage");
    drawTexture();
    eglReleaseTexImage(window.display, pbuffer, EGL_BACK_BUFFER);
    printPicture();
}

SCENARIO(unknownExtension) {
    const Window window;
    std::printf("%d\n", eglGetProcAddress("glNotInAnyRegistryXYZ") != nullptr);
    glRectf(0, 0, 1, 1);
    printPicture();
}

SCENARIO(withOpenCl) {
    const Window window;
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
    uint32_t texel = 0xff3060c0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, &texel, nullptr);
    newTexture();
    texel = 0;
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, &texel, 0, nullptr, nullptr);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &texel);
    drawTexture();
    printPicture();
}

// One resource of each awkward kind, with known contents.
SCENARIO(formats) {
    const Window window(Profile::Core);
    const int16_t numbers[] = {-1, 2, -3, 30000};
    newTexture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG16I, 2, 1, 0, GL_RG_INTEGER, GL_SHORT, numbers);
    newTexture();
    glCompressedTexImage2D(GL_TEXTURE_2D, 0, GL_COMPRESSED_RED_RGTC1, 4, 4, 0, 8, "8 bytes.");
    GLuint framebuffer = 0, renderbuffers[2] = {};
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, renderbuffers);
    for (const int i : {0, 1}) {
        glBindRenderbuffer(GL_RENDERBUFFER, renderbuffers[i]);
        glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, i ? GL_DEPTH24_STENCIL8 : GL_R8, 1, 1);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, renderbuffers[i]);
    }
    glClearStencil(0x5a);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    buildProgram(
        "#version 400\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 9 : -2, gl_VertexID == 2 ? 9 : -2, 0, 1); }",
        "#version 400\nout float red; void main() { red = 0.2 * gl_SampleID; }");
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    require(glGetError() == GL_NO_ERROR, "no GL error");
}

// Labels that look like markup, a texture with a NaN and an infinity, and two programs with uniforms of one name. The
// argument is a number of cheap calls to make afterwards.
SCENARIO(awkward) {
    const Window window;
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "<h1>A & B</h1>");
    std::vector<float> texels(size_t{16} * 16 * 4, 0.5F);
    texels[size_t{4} * (2 * 16 + 3)] = __builtin_nanf("");
    texels[size_t{4} * (9 * 16 + 9) + 1] = __builtin_inff();
    glObjectLabel(GL_TEXTURE, newTexture(), -1, "<img src=x>&lt;");
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, 16, 16, 0, GL_RGBA, GL_FLOAT, texels.data());
    float tint = 0;
    for (const char* fragment : {"uniform sampler2D map; uniform float gain, tint; void main() { gl_FragColor = "
                                 "texture2D(map, vec2(gain, tint)); }",
                                 "uniform sampler2D map; uniform float lift, tint, gain; void main() { gl_FragColor = "
                                 "texture2D(map, vec2(gain)) * tint + lift; }"}) {
        const GLuint program = buildProgram("void main() { gl_Position = gl_Vertex; }", fragment);
        glUniform1f(glGetUniformLocation(program, "gain"), 0.25F);
        glUniform1f(glGetUniformLocation(program, "tint"), tint += 0.5F);
        drawTexture();
    }
    glPopDebugGroup();
    printPicture();
    for (int left = std::atoi(scenarioArgument()); left > 0; --left) glColor3i(left, 0, 0);
}
