// Samples textures of many shapes and formats, one in each draw, and then draws into targets of several kinds.
// No two have the same width, by which a test finds them in the driver's log.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace {

struct Shape {
    GLenum target;
    GLenum internalFormat;
    int width;
    int height;
    int depth = 1;
    int levels = 1;  // Or samples.
};

constexpr Shape kSampled[] = {
    {GL_TEXTURE_2D, GL_RGBA8, 300, 200, 1, 9},
    {GL_TEXTURE_2D, GL_RGB8, 64, 64},
    {GL_TEXTURE_2D, GL_R8, 700, 513, 1, 10},
    {GL_TEXTURE_2D, GL_RGB565, 129, 257, 1, 4},
    {GL_TEXTURE_2D, GL_RGBA16F, 260, 131, 1, 9},
    {GL_TEXTURE_2D, GL_RGBA32F, 33, 17, 1, 6},
    {GL_TEXTURE_2D, GL_SRGB8_ALPHA8, 500, 2},
    {GL_TEXTURE_2D, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, 1028, 516, 1, 11},
    {GL_TEXTURE_2D, GL_COMPRESSED_RG_RGTC2, 100, 60, 1, 7},
    {GL_TEXTURE_2D_ARRAY, GL_RG8, 140, 270, 3, 9},
    {GL_TEXTURE_CUBE_MAP, GL_R11F_G11F_B10F, 130, 130, 1, 8},
    {GL_TEXTURE_3D, GL_RGBA8, 70, 40, 19, 7},
    {GL_TEXTURE_1D, GL_RGB10_A2, 333, 1, 1, 9},
};

constexpr Shape kTargets[] = {
    {GL_TEXTURE_2D, GL_RGBA8, 410, 300, 1, 3},
    {GL_TEXTURE_2D, GL_DEPTH_COMPONENT16, 270, 140},
    {GL_TEXTURE_2D, GL_DEPTH24_STENCIL8, 280, 150},
    {GL_TEXTURE_2D_MULTISAMPLE, GL_RGBA8, 150, 140, 1, 4},
};

std::vector<uint8_t> noise(size_t size) {
    static std::minstd_rand random;
    std::vector<uint8_t> bytes(size);
    for (uint8_t& byte : bytes) byte = uint8_t(random() >> 8);
    return bytes;
}

void fillLevel(const Shape& shape, int level) {
    const int width = std::max(shape.width >> level, 1);
    const int height = std::max(shape.height >> level, 1);
    const int depth = shape.target == GL_TEXTURE_3D ? std::max(shape.depth >> level, 1) : shape.depth;
    const std::vector<uint8_t> bytes = noise(size_t{4} * (width + 3) * (height + 3) * depth);
    GLint compressedSize = 0;
    if (shape.internalFormat == GL_COMPRESSED_RGBA_S3TC_DXT1_EXT || shape.internalFormat == GL_COMPRESSED_RG_RGTC2)
        glGetTexLevelParameteriv(shape.target, level, GL_TEXTURE_COMPRESSED_IMAGE_SIZE, &compressedSize);
    if (compressedSize)
        glCompressedTexSubImage2D(shape.target, level, 0, 0, width, height, shape.internalFormat, compressedSize,
                                  bytes.data());
    else if (shape.target == GL_TEXTURE_1D)
        glTexSubImage1D(shape.target, level, 0, width, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    else if (shape.depth > 1)
        glTexSubImage3D(shape.target, level, 0, 0, 0, width, height, depth, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    else if (shape.target == GL_TEXTURE_2D)
        glTexSubImage2D(shape.target, level, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
    else
        for (GLenum face = GL_TEXTURE_CUBE_MAP_POSITIVE_X; face <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z; ++face)
            glTexSubImage2D(face, level, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
}

GLuint create(const Shape& shape) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(shape.target, texture);
    if (shape.target == GL_TEXTURE_2D_MULTISAMPLE)
        glTexImage2DMultisample(shape.target, shape.levels, shape.internalFormat, shape.width, shape.height, GL_TRUE);
    else if (shape.target == GL_TEXTURE_1D)
        glTexStorage1D(shape.target, shape.levels, shape.internalFormat, shape.width);
    else if (shape.depth > 1)
        glTexStorage3D(shape.target, shape.levels, shape.internalFormat, shape.width, shape.height, shape.depth);
    else
        glTexStorage2D(shape.target, shape.levels, shape.internalFormat, shape.width, shape.height);
    return texture;
}

void drawWith(const std::string& fragmentBody) {
    const std::array<std::string, 2> sources = {
        "#version 130\nout vec3 at; void main() { at = vec3(gl_VertexID & 1, gl_VertexID >> 1, 0.3); gl_Position = "
        "vec4(at * 2.0 - 1.0, 1); }",
        "#version 130\nin vec3 at; " + fragmentBody};
    const GLuint program = glCreateProgram();
    for (size_t stage = 0; stage < sources.size(); ++stage) {
        const GLuint shader = glCreateShader(stage ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        const char* text = sources[stage].c_str();
        glShaderSource(shader, 1, &text, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glLinkProgram(program);
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void attach(const Shape& shape) {
    GLuint framebuffer = 0;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    const GLenum point = shape.internalFormat == GL_DEPTH_COMPONENT16  ? GL_DEPTH_ATTACHMENT
                         : shape.internalFormat == GL_DEPTH24_STENCIL8 ? GL_DEPTH_STENCIL_ATTACHMENT
                                                                       : GL_COLOR_ATTACHMENT0;
    const int level = shape.target == GL_TEXTURE_2D && shape.levels > 1;
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, shape.target, create(shape), level);
    glViewport(0, 0, shape.width >> level, shape.height >> level);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

}  // namespace

int main() {
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglMakeCurrent(display, nullptr, nullptr, eglCreateContext(display, EGL_NO_CONFIG_KHR, nullptr, nullptr)))
        return 1;
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    attach({GL_TEXTURE_2D, GL_RGBA8, 16, 16});
    for (const Shape& shape : kSampled) {
        create(shape);
        for (int level = 0; level < shape.levels; ++level) fillLevel(shape, level);
        if (shape.internalFormat == GL_SRGB8_ALPHA8)
            glTexParameteriv(shape.target, GL_TEXTURE_SWIZZLE_RGBA,
                             std::array{GL_BLUE, GL_ALPHA, GL_RED, GL_GREEN}.data());
        const char* kind = shape.target == GL_TEXTURE_1D         ? "1D"
                           : shape.target == GL_TEXTURE_2D       ? "2D"
                           : shape.target == GL_TEXTURE_3D       ? "3D"
                           : shape.target == GL_TEXTURE_CUBE_MAP ? "Cube"
                                                                 : "2DArray";
        const char* coordinates = shape.target == GL_TEXTURE_1D ? "x" : shape.target == GL_TEXTURE_2D ? "xy" : "xyz";
        drawWith(std::string("uniform sampler") + kind + " sampled; void main() { gl_FragColor = texture(sampled, at." +
                 coordinates + "); }");
    }
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 0x5a, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    for (const Shape& shape : kTargets) {
        attach(shape);
        drawWith("void main() { gl_FragColor = vec4(at, 1); }");
    }
    glFinish();
    return glGetError() != GL_NO_ERROR;
}
