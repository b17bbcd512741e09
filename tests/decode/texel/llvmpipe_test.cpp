// Texel decoding against what llvmpipe's sampler returns for the same random bytes.
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "decode/texel/picture.h"
#include "decode/text.h"
#include "plugins/loader/registry.h"
#include "tests/support/files.h"

namespace gpuscope::test {
namespace {

using namespace decode;

// A multiple of every block's side.
constexpr int kSide = 120;

class Llvmpipe : public testing::Test {
protected:
    void SetUp() override {
        setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
        setenv("GALLIUM_DRIVER", "llvmpipe", 1);
        display_ = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
        ASSERT_TRUE(eglInitialize(display_, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API));
        ASSERT_TRUE(eglMakeCurrent(display_, nullptr, nullptr,
                                   eglCreateContext(display_, EGL_NO_CONFIG_KHR, nullptr, nullptr)));
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_DEPTH_TEXTURE_MODE, GL_RED);
        GLuint buffer = 0;
        glGenBuffers(1, &buffer);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
        glBufferData(GL_SHADER_STORAGE_BUFFER, GLsizeiptr{kSide} * kSide * 16, nullptr, GL_DYNAMIC_READ);
        for (size_t kind = 0; kind < programs_.size(); ++kind) {
            const std::string source = fmt::format(
                "#version 430\nlayout(local_size_x = 8) in; uniform {0}sampler2D t; buffer B {{ {0}vec4 v[]; }};\n"
                "void main() {{ ivec2 p = ivec2(gl_GlobalInvocationID); v[p.y * {1} + p.x] = texelFetch(t, p, 0); }}",
                std::array{"", "u", "i"}[kind], kSide);
            const char* text = source.c_str();
            programs_[kind] = glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &text);
        }
    }

    void TearDown() override {
        eglMakeCurrent(display_, nullptr, nullptr, nullptr);
        eglTerminate(display_);
    }

    std::vector<std::byte> noiseFor(const TexelFormat& format) {
        std::vector<std::byte> bytes(format.bytesOf(kSide, kSide));
        for (std::byte& byte : bytes) byte = std::byte(random_());
        return bytes;
    }

    // The largest difference from the bound texture, in any channel of any texel; relative, for values above 1.
    double difference(const Picture& picture) {
        EXPECT_EQ(glGetError(), 0U);
        const size_t kind = !picture.format.isInteger() || picture.format.hasDepth ? 0
                            : picture.format.fields[0].number == TexelNumber::Uint ? 1
                                                                                   : 2;
        glUseProgram(programs_[kind]);
        glDispatchCompute(kSide / 8, kSide, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        std::vector<uint32_t> words(size_t{kSide} * kSide * 4);
        glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, GLsizeiptr(words.size() * 4), words.data());
        const std::vector<float> ours = texelValues(picture);
        double largest = 0;
        for (size_t i = 0; i < words.size(); ++i) {
            const float theirs = kind == 0   ? std::bit_cast<float>(words[i])
                                 : kind == 1 ? float(words[i])
                                             : float(int32_t(words[i]));
            if (theirs == ours[i] || (std::isnan(theirs) && std::isnan(ours[i])) || (picture.format.hasDepth && i % 4))
                continue;
            const double apart = std::abs(double(theirs) - ours[i]) / std::max(1.0F, std::abs(theirs));
            largest = std::max(largest, std::isfinite(apart) ? apart : 1e9);
        }
        return largest;
    }

private:
    EGLDisplay display_ = nullptr;
    std::array<GLuint, 3> programs_{};
    std::mt19937 random_;
};

// llvmpipe approximates the sRGB curve with a polynomial.
constexpr double kSrgbTolerance = 0.004;
constexpr double kRounding = 1e-6;

struct Stored {
    GLenum internalFormat;
    GLenum format;
    GLenum type;
};

std::vector<Stored> storedFormats() {
    std::vector<Stored> all = {
        {GL_R3_G3_B2, GL_RGB, GL_UNSIGNED_BYTE_2_3_3_REV},
        {GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5},
        {GL_RGBA4, GL_BGRA, GL_UNSIGNED_SHORT_4_4_4_4_REV},
        {GL_RGB5_A1, GL_BGRA, GL_UNSIGNED_SHORT_1_5_5_5_REV},
        {GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV},
        {GL_RGB10_A2UI, GL_RGBA_INTEGER, GL_UNSIGNED_INT_2_10_10_10_REV},
        {GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV},
        {GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV},
        {GL_SRGB8, GL_RGB, GL_UNSIGNED_BYTE},
        {GL_SRGB8_ALPHA8, GL_BGRA, GL_UNSIGNED_BYTE},
        {GL_SLUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA, GL_UNSIGNED_BYTE},
        {GL_ALPHA8, GL_ALPHA, GL_UNSIGNED_BYTE},
        {GL_LUMINANCE16, GL_LUMINANCE, GL_UNSIGNED_SHORT},
        {GL_LUMINANCE_ALPHA16F_ARB, GL_LUMINANCE_ALPHA, GL_HALF_FLOAT},
        {GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT},
        {GL_DEPTH_COMPONENT32, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT},
        {GL_DEPTH24_STENCIL8, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8},
        {GL_DEPTH32F_STENCIL8, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV},
        {GL_STENCIL_INDEX8, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE},
    };
    const auto addFour = [&](GLenum type, bool integer, const std::array<GLenum, 4>& internalFormats) {
        constexpr GLenum kOrders[2][4] = {{GL_RED, GL_RG, GL_RGB, GL_RGBA},
                                          {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGB_INTEGER, GL_RGBA_INTEGER}};
        for (size_t i = 0; i < 4; ++i) all.push_back({internalFormats[i], kOrders[integer][i], type});
    };
    addFour(GL_UNSIGNED_BYTE, false, {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8});
    addFour(GL_BYTE, false, {GL_R8_SNORM, GL_RG8_SNORM, GL_RGB8_SNORM, GL_RGBA8_SNORM});
    addFour(GL_UNSIGNED_SHORT, false, {GL_R16, GL_RG16, GL_RGB16, GL_RGBA16});
    addFour(GL_SHORT, false, {GL_R16_SNORM, GL_RG16_SNORM, GL_RGB16_SNORM, GL_RGBA16_SNORM});
    addFour(GL_HALF_FLOAT, false, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F});
    addFour(GL_FLOAT, false, {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F});
    addFour(GL_UNSIGNED_BYTE, true, {GL_R8UI, GL_RG8UI, GL_RGB8UI, GL_RGBA8UI});
    addFour(GL_BYTE, true, {GL_R8I, GL_RG8I, GL_RGB8I, GL_RGBA8I});
    addFour(GL_UNSIGNED_SHORT, true, {GL_R16UI, GL_RG16UI, GL_RGB16UI, GL_RGBA16UI});
    addFour(GL_SHORT, true, {GL_R16I, GL_RG16I, GL_RGB16I, GL_RGBA16I});
    addFour(GL_UNSIGNED_INT, true, {GL_R32UI, GL_RG32UI, GL_RGB32UI, GL_RGBA32UI});
    addFour(GL_INT, true, {GL_R32I, GL_RG32I, GL_RGB32I, GL_RGBA32I});
    return all;
}

TEST_F(Llvmpipe, SamplesEveryUncompressedFormatAlike) {
    for (const auto& [internalFormat, order, type] : storedFormats()) {
        const TexelFormat format = glPixelFormat(order, type).value().asSrgb(isGlSrgb(internalFormat));
        std::vector<std::byte> bytes = noiseFor(format);
        // An upload clamps depth to between 0 and 1.
        if (internalFormat == GL_DEPTH32F_STENCIL8)
            for (size_t top = 3; top < bytes.size(); top += 8) bytes[top] = std::byte{0x3e};
        glTexImage2D(GL_TEXTURE_2D, 0, GLint(internalFormat), kSide, kSide, 0, order, type, bytes.data());
        EXPECT_LE(difference({format, kSide, kSide, bytes}), format.srgb ? kSrgbTolerance : kRounding) << format.name;
    }
}

// Mesa unpacks each pair to 32 bits a channel.
TEST_F(Llvmpipe, UnpacksEveryPixelFormatAndTypeAlike) {
    size_t pairs = 0;
    for (const GLenum order : {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_RG, GL_RGB, GL_BGR, GL_RGBA, GL_BGRA,
                               GL_ABGR_EXT, GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_RED_INTEGER, GL_RG_INTEGER,
                               GL_RGB_INTEGER, GL_BGR_INTEGER, GL_RGBA_INTEGER, GL_BGRA_INTEGER}) {
        for (GLenum type = GL_BYTE; type <= GL_UNSIGNED_INT_5_9_9_9_REV; ++type) {
            const std::optional<TexelFormat> format = glPixelFormat(order, type);
            if (!format) continue;
            const std::vector<std::byte> bytes = noiseFor(*format);
            const GLint wide = !format->isInteger()                            ? GL_RGBA32F
                               : format->fields[0].number == TexelNumber::Uint ? GL_RGBA32UI
                                                                               : GL_RGBA32I;
            glTexImage2D(GL_TEXTURE_2D, 0, wide, kSide, kSide, 0, order, type, bytes.data());
            if (glGetError()) continue;
            ++pairs;
            EXPECT_LE(difference({*format, kSide, kSide, bytes}), kRounding) << format->name;
        }
    }
    EXPECT_GE(pairs, 170U);
}

TEST_F(Llvmpipe, EncodesFloatsToEachKindOfFieldAlike) {
    std::mt19937 random;
    std::vector<float> values(size_t{kSide} * kSide * 4);
    for (float& value : values)
        value = std::ldexp(std::uniform_real_distribution<float>(-0.5F, 1)(random), 3 - int(random() % 20));
    const Picture picture{*formatNamed("R32G32B32A32_FLOAT"), kSide, kSide, std::as_bytes(std::span(values))};
    // Mesa truncates where it packs the 11- and 10-bit floats, which may leave it one step below.
    const std::pair<Stored, double> cases[] = {{{GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT}, 1.0 / 1024},
                                               {{GL_R11F_G11F_B10F, GL_RGB, GL_UNSIGNED_INT_10F_11F_11F_REV}, 1.0 / 32},
                                               {{GL_RGB9_E5, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV}, kRounding},
                                               {{GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5}, kRounding},
                                               {{GL_RGBA8_SNORM, GL_RGBA, GL_BYTE}, kRounding}};
    for (const auto& [stored, tolerance] : cases) {
        glTexImage2D(GL_TEXTURE_2D, 0, GLint(stored.internalFormat), kSide, kSide, 0, GL_RGBA, GL_FLOAT, values.data());
        const TexelFormat format = glPixelFormat(stored.format, stored.type).value();
        EXPECT_LE(difference({format, kSide, kSide, convert(picture, format).bytes}), tolerance) << format.name;
    }
}

// Few random ASTC blocks are legal; the others are magenta.
void makeMostBlocksLegal(const TexelFormat& format, std::span<std::byte> bytes) {
    std::mt19937 random;
    for (size_t at = 0; at < bytes.size() * 3 / 4; at += 16)
        while (texelValue({format, 1, 1, bytes.subspan(at)}, 0, 0) == Rgba{1, 0, 1, 1})
            for (std::byte& byte : bytes.subspan(at, 16)) byte = std::byte(random());
    // Mesa does not check the two reserved bits of a constant-colour block.
    for (size_t at = 0; at < bytes.size(); at += 16)
        if (bytes[at] == std::byte{0xfc}) bytes[at + 1] |= std::byte{0x0c};
}

// BC6H, BC7 and ETC2 are specified to the bit. For BC1 to BC5 the rounding is left open, and llvmpipe's sampler divides
// by shifting. It keeps 8 bits of ASTC, and widens EAC's 11 to 16.
double toleranceFor(const TexelFormat& format) {
    const auto is = [&](text::Words prefixes) { return text::startsWithAny(format.name, prefixes); };
    const double step = is({"ASTC"})                              ? 1.0 / 255
                        : is({"BC1", "BC2", "BC3", "BC4", "BC5"}) ? 2.01 / 255
                        : is({"EAC"})                             ? 1.0 / 32767
                                                                  : kRounding;
    // The sRGB curve is up to 2.3 times as steep.
    return format.srgb ? 2.3 * step + kSrgbTolerance : format.name.ends_with("SNORM") ? 2 * step : step;
}

TEST_F(Llvmpipe, SamplesEveryCompressedFormatAlike) {
    const std::string folder = buildPath("lib/gpuscope/plugins");
    const plugins::Registry registry = plugins::loadPlugins({&folder, 1});
    size_t formats = 0;
    for (GLenum internalFormat = 0x8000; internalFormat < 0x9400; ++internalFormat) {
        std::optional<TexelFormat> format = glCompressedFormat(internalFormat);
        if (!format) continue;
        format->decoder = plugins::findNamed(registry.texelFormats, format->name);
        std::vector<std::byte> bytes = noiseFor(*format);
        if (format->name.starts_with("ASTC")) makeMostBlocksLegal(*format, bytes);
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, internalFormat, kSide, kSide, 0, GLsizei(bytes.size()), bytes.data());
        if (glGetError()) continue;
        ++formats;
        EXPECT_LE(difference({*format, kSide, kSide, bytes}), toleranceFor(*format)) << format->name;
    }
    EXPECT_GE(formats, 58U);
}

}  // namespace
}  // namespace gpuscope::test
