#include "replay/worker/gl/gl_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "api/gl_formats.h"

namespace gpuscope::replay {
namespace {

struct Transfer {
    GLenum format, type;

    bool isDepthOrStencil() const {
        return format == GL_DEPTH_COMPONENT || format == GL_DEPTH_STENCIL || format == GL_STENCIL_INDEX;
    }
};

constexpr struct {
    GLint red, green, blue, alpha;
    Transfer transfer;
} kPacked[] = {
    {10, 10, 10, 2, {GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV}},
    {11, 11, 10, 0, {GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV}},
    {9, 9, 9, 0, {GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV}},
    {5, 6, 5, 0, {GL_RGB, GL_UNSIGNED_SHORT_5_6_5}},
    {5, 5, 5, 1, {GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1}},
    {4, 4, 4, 4, {GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4}},
};

GLenum componentType(GLint kind, GLint bits) {
    if (kind == GL_FLOAT) return bits > 16 ? GL_FLOAT : GL_HALF_FLOAT;
    if (kind == GL_INT || kind == GL_SIGNED_NORMALIZED) return bits > 16 ? GL_INT : bits > 8 ? GL_SHORT : GL_BYTE;
    return bits > 16 ? GL_UNSIGNED_INT : bits > 8 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_BYTE;
}

// From the channels that the driver really keeps, so that no table of internal formats is needed.
Transfer losslessTransfer(const GlTexture& texture, GLint level) {
    const auto ask = [&](GLenum query) { return texture.levelInteger(level, query); };
    const GLint depth = ask(GL_TEXTURE_DEPTH_SIZE), stencil = ask(GL_TEXTURE_STENCIL_SIZE);
    if (depth && stencil)
        return {GL_DEPTH_STENCIL, GLenum(depth > 24 ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV : GL_UNSIGNED_INT_24_8)};
    if (depth) return {GL_DEPTH_COMPONENT, componentType(ask(GL_TEXTURE_DEPTH_TYPE), depth)};
    if (stencil) return {GL_STENCIL_INDEX, GL_UNSIGNED_BYTE};

    const GLint red = ask(GL_TEXTURE_RED_SIZE), green = ask(GL_TEXTURE_GREEN_SIZE), blue = ask(GL_TEXTURE_BLUE_SIZE);
    const GLint alpha = ask(GL_TEXTURE_ALPHA_SIZE),
                luminance = std::max(ask(GL_TEXTURE_LUMINANCE_SIZE), ask(GL_TEXTURE_INTENSITY_SIZE));
    const GLint kind = std::max({ask(GL_TEXTURE_RED_TYPE), ask(GL_TEXTURE_ALPHA_TYPE), ask(GL_TEXTURE_LUMINANCE_TYPE),
                                 ask(GL_TEXTURE_INTENSITY_TYPE)});
    const bool integer = kind == GL_INT || kind == GL_UNSIGNED_INT;
    for (const auto& packed : kPacked)
        if (std::tie(red, green, blue, alpha) == std::tie(packed.red, packed.green, packed.blue, packed.alpha))
            return {integer ? GL_RGBA_INTEGER : packed.transfer.format, packed.transfer.type};
    const GLenum type = componentType(kind, std::max({red, green, alpha, luminance}));
    if (integer)
        return {GLenum(alpha ? GL_RGBA_INTEGER : blue ? GL_RGB_INTEGER : green ? GL_RG_INTEGER : GL_RED_INTEGER), type};
    if (luminance) return {GLenum(alpha ? GL_LUMINANCE_ALPHA : GL_LUMINANCE), type};
    return {GLenum(!red ? GL_ALPHA : alpha ? GL_RGBA : blue ? GL_RGB : green ? GL_RG : GL_RED), type};
}

GLenum attachmentOf(const Transfer& transfer) {
    if (!transfer.isDepthOrStencil()) return GL_COLOR_ATTACHMENT0;
    return transfer.format == GL_DEPTH_STENCIL   ? GL_DEPTH_STENCIL_ATTACHMENT
           : transfer.format == GL_STENCIL_INDEX ? GL_STENCIL_ATTACHMENT
                                                 : GL_DEPTH_ATTACHMENT;
}

void attach(GLenum framebuffer, const Transfer& transfer, const GlTexture& texture, GLint layer) {
    if (texture.target == GL_TEXTURE_2D || texture.target == GL_TEXTURE_2D_MULTISAMPLE)
        DRIVER(glFramebufferTexture2D)(framebuffer, attachmentOf(transfer), texture.target, texture.name, 0);
    else
        DRIVER(glFramebufferTextureLayer)(framebuffer, attachmentOf(transfer), texture.name, 0, layer);
}

// Draws one sample over the resolved picture. Stencil cannot be written by a shader, and stays that of sample 0.
void drawSample(const GlTexture& source, const Transfer& transfer, int layer, int sample) {
    const bool array = source.target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY, depth = transfer.isDepthOrStencil();
    const GLint kind = source.levelInteger(0, GL_TEXTURE_RED_TYPE);
    const std::string fragment = fmt::format(
        "#version 150\nuniform {0}sampler2DMS{1} source; out {0}vec4 colour;\n"
        "void main() {{ colour = texelFetch(source, {2}, {3}); {4} }}",
        kind == GL_INT            ? "i"
        : kind == GL_UNSIGNED_INT ? "u"
                                  : "",
        array ? "Array" : "", array ? fmt::format("ivec3(gl_FragCoord.xy, {})", layer) : "ivec2(gl_FragCoord.xy)",
        sample, depth ? "gl_FragDepth = colour.r;" : "");
    const GLuint program = DRIVER(glCreateProgram)();
    api::glAddShader(program, GL_VERTEX_SHADER,
                     "#version 150\nvoid main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : "
                     "-1, 0, 1); }");
    api::glAddShader(program, GL_FRAGMENT_SHADER, fragment.c_str());
    DRIVER(glLinkProgram)(program);
    DRIVER(glUseProgram)(program);
    DRIVER(glEnable)(GL_DEPTH_TEST);
    DRIVER(glEnable)(GL_FRAMEBUFFER_SRGB);
    DRIVER(glDepthFunc)(GL_ALWAYS);
    DRIVER(glDrawArrays)(GL_TRIANGLES, 0, 3);
    DRIVER(glDisable)(GL_FRAMEBUFFER_SRGB);
    DRIVER(glUseProgram)(0);
    DRIVER(glDeleteProgram)(program);
}

void readMultisampled(const GlTexture& texture, int sample, Contents& contents) {
    const Transfer transfer = losslessTransfer(texture, 0);
    const auto width = GLint(contents.width), height = GLint(contents.height);
    const ScratchTexture resolved(contents.glInternalFormat, width, height, GLsizei(contents.depth), 0);
    GLuint framebuffers[2] = {};
    DRIVER(glGenFramebuffers)(2, framebuffers);
    DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffers[0]);
    DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    DRIVER(glViewport)(0, 0, width, height);
    for (GLint layer = 0; layer < GLint(contents.depth); ++layer) {
        attach(GL_READ_FRAMEBUFFER, transfer, texture, layer);
        attach(GL_DRAW_FRAMEBUFFER, transfer, resolved, layer);
        DRIVER(glBlitFramebuffer)(0, 0, width, height, 0, 0, width, height,
                                  GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GL_NEAREST);
        if (sample >= 0 && transfer.format != GL_STENCIL_INDEX) drawSample(texture, transfer, layer, sample);
    }
    DRIVER(glDeleteFramebuffers)(2, framebuffers);
    readGlImage(resolved, 0, -1, contents);
}

}  // namespace

GLint GlTexture::levelInteger(GLint level, GLenum query) const {
    GLint value = 0;
    DRIVER(glBindTexture)(target, name);
    DRIVER(glGetTexLevelParameteriv)(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target, level,
                                     query, &value);
    return value;
}

ScratchTexture::ScratchTexture(GLenum internalFormat, GLsizei width, GLsizei height, GLsizei layers, GLsizei samples) {
    // Storage takes only sized formats.
    for (const auto& [base, sized] : {std::pair{GL_RGBA, GL_RGBA8},
                                      {GL_RGB, GL_RGB8},
                                      {GL_RG, GL_RG8},
                                      {GL_RED, GL_R8},
                                      {GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT24},
                                      {GL_DEPTH_STENCIL, GL_DEPTH24_STENCIL8},
                                      {GL_STENCIL_INDEX, GL_STENCIL_INDEX8}})
        if (internalFormat == GLenum(base)) internalFormat = sized;
    target = samples ? GL_TEXTURE_2D_MULTISAMPLE : layers > 1 ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
    DRIVER(glGenTextures)(1, &name);
    DRIVER(glBindTexture)(target, name);
    if (samples)
        DRIVER(glTexStorage2DMultisample)(target, samples, internalFormat, width, height, GL_TRUE);
    else if (layers > 1)
        DRIVER(glTexStorage3D)(target, 1, internalFormat, width, height, layers);
    else
        DRIVER(glTexStorage2D)(target, 1, internalFormat, width, height);
}

void readGlImage(const GlTexture& texture, GLint level, int sample, Contents& contents) {
    const auto ask = [&](GLenum query) { return uint32_t(texture.levelInteger(level, query)); };
    const uint32_t faces = texture.target == GL_TEXTURE_CUBE_MAP ? 6 : 1;
    contents.width = ask(GL_TEXTURE_WIDTH);
    contents.height = ask(GL_TEXTURE_HEIGHT);
    contents.depth = ask(GL_TEXTURE_DEPTH) * faces;
    contents.glInternalFormat = ask(GL_TEXTURE_INTERNAL_FORMAT);
    if (contents.width == 0) throw std::runtime_error(fmt::format("{} has no level {}", contents.resource.id, level));
    if (texture.target == GL_TEXTURE_1D_ARRAY) std::swap(contents.height, contents.depth);
    if (ask(GL_TEXTURE_SAMPLES)) return readMultisampled(texture, sample, contents);

    const bool compressed = ask(GL_TEXTURE_COMPRESSED);
    const Transfer transfer = compressed ? Transfer{} : losslessTransfer(texture, level);
    contents.glFormat = transfer.format;
    contents.glType = transfer.type;
    const size_t faceBytes = compressed ? ask(GL_TEXTURE_COMPRESSED_IMAGE_SIZE)
                                        : api::glPixelBytes(transfer.format, transfer.type) * contents.width *
                                              contents.height * (contents.depth / faces);
    contents.bytes.resize(faceBytes * faces);
    DRIVER(glGetError)();
    DRIVER(glPixelStorei)(GL_PACK_ALIGNMENT, 1);
    for (uint32_t face = 0; face < faces; ++face) {
        const GLenum target = faces == 6 ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + face : texture.target;
        std::byte* out = &contents.bytes[face * faceBytes];
        // The faces of a cube that is being built may differ in size.
        if (compressed)
            DRIVER(glGetnCompressedTexImageARB)(target, level, GLsizei(faceBytes), out);
        else
            DRIVER(glGetnTexImageARB)(target, level, transfer.format, transfer.type, GLsizei(faceBytes), out);
    }
    if (DRIVER(glGetError)() != GL_NO_ERROR)
        throw std::runtime_error(fmt::format("the driver cannot read {} back", contents.resource.id));
}

}  // namespace gpuscope::replay
