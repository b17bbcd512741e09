// Compute shaders to step through. The second reads what the first wrote, and a texture that a draw has filled.
#include "tests/capture/programs/gl_support.h"

namespace {

constexpr const char* kCompute = R"(#version 430
layout(local_size_x = 16, local_size_y = 8) in;
layout(std430, binding = 0) buffer Sums { uint sums[]; };
layout(std430, binding = 1) buffer Ids { uint ids[]; };
uniform sampler2D drawn;
uniform uint bias;
shared uint tile[128];
void main() {
    uint id = gl_GlobalInvocationID.y * 32u + gl_GlobalInvocationID.x;
    tile[gl_LocalInvocationIndex] = sums[id] + uint(255.0 * texelFetch(drawn, ivec2(gl_GlobalInvocationID), 0).r + 0.5);
    barrier();
    ids[id] = id;
    sums[id] = tile[127u - gl_LocalInvocationIndex] + bias;
})";

}  // namespace

SCENARIO(shaders) {
    const Window window(Profile::Core);
    GLuint framebuffer = 0, vertices = 0;
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    const GLuint texture = newTexture();
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, kSide, kSide);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, texture, 0);
    buildProgram(
        "#version 430\nvoid main() { gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }",
        "#version 430\nout vec4 colour; void main() { colour = vec4(floor(gl_FragCoord.x + 3.0 * gl_FragCoord.y) / "
        "255.0); }");
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);

    // Of the same size as the other block, so that only its order tells them apart.
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, newBuffer(GL_SHADER_STORAGE_BUFFER));
    glBufferData(GL_SHADER_STORAGE_BUFFER, GLsizeiptr{4} * kSide * kSide, nullptr, GL_DYNAMIC_COPY);
    // Bound from an offset, so that a byte of the buffer is not the same byte of the block.
    std::vector<GLuint> sums(64 + kSide * kSide, 5);
    const GLuint buffer = newBuffer(GL_SHADER_STORAGE_BUFFER);
    glBufferData(GL_SHADER_STORAGE_BUFFER, GLsizeiptr(4 * sums.size()), sums.data(), GL_DYNAMIC_COPY);
    glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer, 256, GLsizeiptr{4} * kSide * kSide);
    const GLuint program = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &kCompute);
    glUseProgram(program);
    for (const GLuint bias : {1000, 70000}) {
        glUniform1ui(glGetUniformLocation(program, "bias"), bias);
        glDispatchCompute(kSide / 16, kSide / 8, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    }
    glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, GLsizeiptr(4 * sums.size()), sums.data());
    require(glGetError() == GL_NO_ERROR, "no GL error");
    printChecksum(sums.data(), 4 * sums.size());
}

// Before a shader can write samples, the driver expands the image with a dispatch of its own, in the same event.
SCENARIO(samples) {
    const Window window(Profile::Core);
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &texture);
    glTextureStorage2DMultisample(texture, 4, GL_RGBA8, kSide, kSide, GL_TRUE);
    const char* source = R"(#version 430
layout(local_size_x = 3, local_size_y = 5) in;
layout(rgba8, binding = 0) writeonly uniform image2DMS samples;
void main() { imageStore(samples, ivec2(gl_GlobalInvocationID), 1, vec4(1)); })";
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(2, 1, 1);
    glFinish();
}
