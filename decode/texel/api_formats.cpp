// The formats of OpenGL and OpenCL, by their names in format.h.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <fmt/core.h>

#include <algorithm>

#include "decode/texel/format.h"

namespace gpuscope::decode {
namespace {

struct Named {
    uint32_t value;
    std::string_view name;
};

template <class Row, size_t N>
const Row* rowOf(const Row (&table)[N], uint32_t value) {
    const Row* row = std::ranges::find(table, value, &Row::value);
    return row == std::end(table) ? nullptr : row;
}

constexpr Named kGlOrders[] = {
    {GL_RED, "R"},
    {GL_GREEN, "G"},
    {GL_BLUE, "B"},
    {GL_ALPHA, "A"},
    {GL_RG, "RG"},
    {GL_RGB, "RGB"},
    {GL_BGR, "BGR"},
    {GL_RGBA, "RGBA"},
    {GL_BGRA, "BGRA"},
    {GL_ABGR_EXT, "ABGR"},
    {GL_LUMINANCE, "L"},
    {GL_INTENSITY, "I"},
    {GL_LUMINANCE_ALPHA, "LA"},
    {GL_DEPTH_COMPONENT, "Z"},
};

constexpr Named kGlIntegerOrders[] = {
    {GL_RED_INTEGER, "R"},
    {GL_GREEN_INTEGER, "G"},
    {GL_BLUE_INTEGER, "B"},
    {GL_ALPHA_INTEGER, "A"},
    {GL_RG_INTEGER, "RG"},
    {GL_RGB_INTEGER, "RGB"},
    {GL_BGR_INTEGER, "BGR"},
    {GL_RGBA_INTEGER, "RGBA"},
    {GL_BGRA_INTEGER, "BGRA"},
    {GL_LUMINANCE_INTEGER_EXT, "L"},
    {GL_LUMINANCE_ALPHA_INTEGER_EXT, "LA"},
    {GL_STENCIL_INDEX, "S"},
};

struct GlType {
    uint32_t value;
    std::array<unsigned, 4> bits;  // Of each component in order, when packed; otherwise one figure for all.
    char kind;                     // Unsigned, signed or float.
    bool firstIsHighest = false;
};

constexpr uint32_t kHalfFloatOes = 0x8d61;
constexpr GlType kGlTypes[] = {
    {GL_UNSIGNED_BYTE, {8}, 'U'},
    {GL_BYTE, {8}, 'S'},
    {GL_UNSIGNED_SHORT, {16}, 'U'},
    {GL_SHORT, {16}, 'S'},
    {GL_UNSIGNED_INT, {32}, 'U'},
    {GL_INT, {32}, 'S'},
    {GL_HALF_FLOAT, {16}, 'F'},
    {kHalfFloatOes, {16}, 'F'},
    {GL_FLOAT, {32}, 'F'},
    {GL_UNSIGNED_BYTE_3_3_2, {3, 3, 2}, 'U', true},
    {GL_UNSIGNED_BYTE_2_3_3_REV, {3, 3, 2}, 'U'},
    {GL_UNSIGNED_SHORT_5_6_5, {5, 6, 5}, 'U', true},
    {GL_UNSIGNED_SHORT_5_6_5_REV, {5, 6, 5}, 'U'},
    {GL_UNSIGNED_SHORT_4_4_4_4, {4, 4, 4, 4}, 'U', true},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, {4, 4, 4, 4}, 'U'},
    {GL_UNSIGNED_SHORT_5_5_5_1, {5, 5, 5, 1}, 'U', true},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, {5, 5, 5, 1}, 'U'},
    {GL_UNSIGNED_INT_8_8_8_8, {8, 8, 8, 8}, 'U', true},
    {GL_UNSIGNED_INT_8_8_8_8_REV, {8, 8, 8, 8}, 'U'},
    {GL_UNSIGNED_INT_10_10_10_2, {10, 10, 10, 2}, 'U', true},
    {GL_UNSIGNED_INT_2_10_10_10_REV, {10, 10, 10, 2}, 'U'},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, {11, 11, 10}, 'F'},
};

// These say all, whatever the format.
constexpr Named kGlWholeTypes[] = {
    {GL_UNSIGNED_INT_5_9_9_9_REV, "R9G9B9E5_FLOAT"},
    {GL_UNSIGNED_INT_24_8, "S8_UINT_Z24_UNORM"},
    {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, "Z32_FLOAT_S8X24_UINT"},
};

constexpr uint32_t kEtc1Rgb8Oes = 0x8d64;
constexpr Named kGlCompressed[] = {
    {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, "BC1_RGB_UNORM"},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, "BC1_RGBA_UNORM"},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, "BC2_UNORM"},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, "BC3_UNORM"},
    {GL_COMPRESSED_SRGB_S3TC_DXT1_EXT, "BC1_RGB_SRGB"},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT1_EXT, "BC1_RGBA_SRGB"},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT3_EXT, "BC2_SRGB"},
    {GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT, "BC3_SRGB"},
    {GL_COMPRESSED_RED_RGTC1, "BC4_UNORM"},
    {GL_COMPRESSED_SIGNED_RED_RGTC1, "BC4_SNORM"},
    {GL_COMPRESSED_RG_RGTC2, "BC5_UNORM"},
    {GL_COMPRESSED_SIGNED_RG_RGTC2, "BC5_SNORM"},
    {GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, "BC6H_UFLOAT"},
    {GL_COMPRESSED_RGB_BPTC_SIGNED_FLOAT, "BC6H_SFLOAT"},
    {GL_COMPRESSED_RGBA_BPTC_UNORM, "BC7_UNORM"},
    {GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM, "BC7_SRGB"},
    {kEtc1Rgb8Oes, "ETC2_RGB8_UNORM"},
    {GL_COMPRESSED_RGB8_ETC2, "ETC2_RGB8_UNORM"},
    {GL_COMPRESSED_SRGB8_ETC2, "ETC2_RGB8_SRGB"},
    {GL_COMPRESSED_RGB8_PUNCHTHROUGH_ALPHA1_ETC2, "ETC2_RGB8A1_UNORM"},
    {GL_COMPRESSED_SRGB8_PUNCHTHROUGH_ALPHA1_ETC2, "ETC2_RGB8A1_SRGB"},
    {GL_COMPRESSED_RGBA8_ETC2_EAC, "ETC2_RGBA8_UNORM"},
    {GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC, "ETC2_RGBA8_SRGB"},
    {GL_COMPRESSED_R11_EAC, "EAC_R11_UNORM"},
    {GL_COMPRESSED_SIGNED_R11_EAC, "EAC_R11_SNORM"},
    {GL_COMPRESSED_RG11_EAC, "EAC_RG11_UNORM"},
    {GL_COMPRESSED_SIGNED_RG11_EAC, "EAC_RG11_SNORM"},
};

// The ASTC enums count through these.
constexpr std::string_view kAstcBlocks[] = {"4x4", "5x4",  "5x5",  "6x5",  "6x6",   "8x5",   "8x6",
                                            "8x8", "10x5", "10x6", "10x8", "10x10", "12x10", "12x12"};

constexpr Named kClOrders[] = {
    {CL_R, "R"},         {CL_A, "A"},        {CL_RG, "RG"},      {CL_RA, "RA"},      {CL_RGB, "RGB"},
    {CL_RGBA, "RGBA"},   {CL_BGRA, "BGRA"},  {CL_ARGB, "ARGB"},  {CL_ABGR, "ABGR"},  {CL_INTENSITY, "I"},
    {CL_LUMINANCE, "L"}, {CL_Rx, "RX"},      {CL_RGx, "RGX"},    {CL_RGBx, "RGBX"},  {CL_DEPTH, "Z"},
    {CL_sRGB, "RGB"},    {CL_sRGBx, "RGBX"}, {CL_sRGBA, "RGBA"}, {CL_sBGRA, "BGRA"},
};

struct ClType {
    uint32_t value;
    unsigned bits;  // 0: `name` is the whole format.
    std::string_view name;
};

constexpr ClType kClTypes[] = {
    {CL_SNORM_INT8, 8, "SNORM"},
    {CL_SNORM_INT16, 16, "SNORM"},
    {CL_UNORM_INT8, 8, "UNORM"},
    {CL_UNORM_INT16, 16, "UNORM"},
    {CL_SIGNED_INT8, 8, "SINT"},
    {CL_SIGNED_INT16, 16, "SINT"},
    {CL_SIGNED_INT32, 32, "SINT"},
    {CL_UNSIGNED_INT8, 8, "UINT"},
    {CL_UNSIGNED_INT16, 16, "UINT"},
    {CL_UNSIGNED_INT32, 32, "UINT"},
    {CL_HALF_FLOAT, 16, "FLOAT"},
    {CL_FLOAT, 32, "FLOAT"},
    {CL_UNORM_SHORT_565, 0, "B5G6R5_UNORM"},
    {CL_UNORM_SHORT_555, 0, "B5G5R5X1_UNORM"},
    {CL_UNORM_INT_101010, 0, "B10G10R10X2_UNORM"},
    {CL_UNORM_INT_101010_2, 0, "A2B10G10R10_UNORM"},
};

}  // namespace

std::optional<TexelFormat> glPixelFormat(uint32_t format, uint32_t type) {
    if (const Named* whole = rowOf(kGlWholeTypes, type)) return formatNamed(whole->name);
    const Named* integer = rowOf(kGlIntegerOrders, format);
    const Named* order = integer ? integer : rowOf(kGlOrders, format);
    const GlType* layout = rowOf(kGlTypes, type);
    if (!order || !layout) return std::nullopt;
    const bool packed = layout->bits[1];
    if (packed && order->name.size() != (layout->bits[3] ? 4 : 3)) return std::nullopt;
    std::string name;
    for (size_t i = 0; i < order->name.size(); ++i)
        name.insert(layout->firstIsHighest ? 0 : name.size(),
                    fmt::format("{}{}", order->name[i], layout->bits[packed ? i : 0]));
    return formatNamed(layout->kind == 'F' ? name + "_FLOAT"
                                           : fmt::format("{}_{}{}", name, layout->kind, integer ? "INT" : "NORM"));
}

std::optional<TexelFormat> glCompressedFormat(uint32_t internalFormat) {
    if (const Named* row = rowOf(kGlCompressed, internalFormat)) return formatNamed(row->name);
    if (const uint32_t index = internalFormat - GL_COMPRESSED_RGBA_ASTC_4x4_KHR; index < std::size(kAstcBlocks))
        return formatNamed(fmt::format("ASTC_{}_UNORM", kAstcBlocks[index]));
    if (const uint32_t index = internalFormat - GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR; index < std::size(kAstcBlocks))
        return formatNamed(fmt::format("ASTC_{}_SRGB", kAstcBlocks[index]));
    // The four LATC formats are RGTC's, read as luminance and alpha.
    const uint32_t latc = internalFormat - GL_COMPRESSED_LUMINANCE_LATC1_EXT;
    if (latc >= 4) return std::nullopt;
    return glCompressedFormat(GL_COMPRESSED_RED_RGTC1 + latc)
        ->swizzled({Channel::X, Channel::X, Channel::X, latc < 2 ? Channel::One : Channel::Y});
}

bool isGlSrgb(uint32_t internalFormat) {
    const std::optional<TexelFormat> compressed = glCompressedFormat(internalFormat);
    return (internalFormat >= GL_SRGB && internalFormat <= GL_COMPRESSED_SLUMINANCE_ALPHA) ||
           internalFormat == GL_SR8_EXT || internalFormat == GL_SRG8_EXT || (compressed && compressed->srgb);
}

std::optional<TexelFormat> clImageFormat(uint32_t channelOrder, uint32_t channelType) {
    const Named* order = rowOf(kClOrders, channelOrder);
    const ClType* type = rowOf(kClTypes, channelType);
    if (!order || !type) return std::nullopt;
    if (!type->bits) return formatNamed(type->name);
    std::string name;
    for (const char letter : order->name) name += fmt::format("{}{}", letter, type->bits);
    const bool srgb = channelOrder >= CL_sRGB && channelOrder <= CL_sBGRA;
    return formatNamed(fmt::format("{}_{}", name, srgb ? "SRGB" : type->name));
}

}  // namespace gpuscope::decode
