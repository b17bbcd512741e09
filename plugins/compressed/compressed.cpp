// The compressed texel formats: BC1 to BC3 through libsquish, ASTC through Arm's astcenc, and the others by blocks.h.
#include <astcenc.h>
#include <gpuscope/plugin.h>
#include <squish.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/compressed/blocks.h"

namespace gpuscope::compressed {
namespace {

void decodeS3tc(const uint8_t* block, int kind, unsigned channels, Pixels& pixels) {
    uint8_t bytes[16][4];
    squish::Decompress(bytes[0], block, kind);
    for (size_t i = 0; i < pixels.size(); ++i)
        for (unsigned channel = 0; channel < channels; ++channel) pixels[i][channel] = float(bytes[i][channel]) / 255;
}

struct Family {
    const char* name;
    std::array<const char*, 2> variants;
    uint32_t bytes;
    const char* description;
    // Where the second variant is signed, `second` says so. sRGB needs no other decoding.
    void (*decode)(const uint8_t* block, bool second, Pixels& pixels);
};

constexpr std::array kColour = {"UNORM", "SRGB"};
constexpr std::array kSigned = {"UNORM", "SNORM"};

constexpr Family kFamilies[] = {
    {"BC1_RGB", kColour, 8, "S3TC DXT1, opaque", [](auto* b, bool, auto& p) { decodeS3tc(b, squish::kDxt1, 3, p); }},
    {"BC1_RGBA", kColour, 8, "S3TC DXT1", [](auto* b, bool, auto& p) { decodeS3tc(b, squish::kDxt1, 4, p); }},
    {"BC2", kColour, 16, "S3TC DXT3", [](auto* b, bool, auto& p) { decodeS3tc(b, squish::kDxt3, 4, p); }},
    {"BC3", kColour, 16, "S3TC DXT5", [](auto* b, bool, auto& p) { decodeS3tc(b, squish::kDxt5, 4, p); }},
    {"BC4", kSigned, 8, "RGTC1", [](auto* b, bool s, auto& p) { decodeBc4(b, s, 0, p); }},
    {"BC5", kSigned, 16, "RGTC2", [](auto* b, bool s, auto& p) { decodeBc4(b, s, 0, p), decodeBc4(b + 8, s, 1, p); }},
    {"BC6H", {"UFLOAT", "SFLOAT"}, 16, "BPTC float", decodeBc6h},
    {"BC7", kColour, 16, "BPTC", [](auto* b, bool, auto& p) { decodeBc7(b, p); }},
    {"ETC2_RGB8", kColour, 8, "ETC2, and ETC1", [](auto* b, bool, auto& p) { decodeEtc2(b, false, p); }},
    {"ETC2_RGB8A1", kColour, 8, "ETC2 with punch-through alpha",
     [](auto* b, bool, auto& p) { decodeEtc2(b, true, p); }},
    {"ETC2_RGBA8", kColour, 16, "ETC2 with EAC alpha",
     [](auto* b, bool, auto& p) { decodeEacAlpha(b, p), decodeEtc2(b + 8, false, p); }},
    {"EAC_R11", kSigned, 8, "EAC", [](auto* b, bool s, auto& p) { decodeEac11(b, s, 0, p); }},
    {"EAC_RG11", kSigned, 16, "EAC",
     [](auto* b, bool s, auto& p) { decodeEac11(b, s, 0, p), decodeEac11(b + 8, s, 1, p); }},
};

int decodeFamily(const GpuscopeTexelFormat* self, const uint8_t* blocks, size_t count, float* rgba) {
    const auto& family = *static_cast<const Family*>(self->data);
    const bool second = std::string_view(self->name).ends_with(family.variants[1]);
    for (size_t i = 0; i < count; ++i) {
        Pixels pixels;
        pixels.fill({0, 0, 0, 1});
        family.decode(blocks + i * family.bytes, second, pixels);
        std::memcpy(rgba + i * sizeof pixels / sizeof(float), pixels.data(), sizeof pixels);
    }
    return 1;
}

struct AstcProfile {
    const char* variant;
    const char* description;
    astcenc_profile profile;
};

constexpr AstcProfile kAstcProfiles[] = {{"UNORM", "ASTC LDR", ASTCENC_PRF_LDR},
                                         {"SRGB", "ASTC LDR", ASTCENC_PRF_LDR_SRGB},
                                         {"FLOAT", "ASTC HDR", ASTCENC_PRF_HDR}};
constexpr std::pair<uint32_t, uint32_t> kAstcBlocks[] = {{4, 4},  {5, 4},   {5, 5},   {6, 5},  {6, 6},
                                                         {8, 5},  {8, 6},   {8, 8},   {10, 5}, {10, 6},
                                                         {10, 8}, {10, 10}, {12, 10}, {12, 12}};

// Making a context takes milliseconds, so each thread keeps the last one.
astcenc_context* astcContext(const GpuscopeTexelFormat& format) {
    thread_local std::unique_ptr<astcenc_context, void (*)(astcenc_context*)> context(nullptr, astcenc_context_free);
    thread_local const GpuscopeTexelFormat* owner = nullptr;
    if (owner == &format) return context.get();
    astcenc_config config{};
    astcenc_context* made = nullptr;
    if (astcenc_config_init(static_cast<const AstcProfile*>(format.data)->profile, format.block_width,
                            format.block_height, 1, ASTCENC_PRE_FASTEST, ASTCENC_FLG_DECOMPRESS_ONLY,
                            &config) != ASTCENC_SUCCESS ||
        astcenc_context_alloc(&config, 1, &made) != ASTCENC_SUCCESS)
        return nullptr;
    context.reset(made);
    owner = &format;
    return made;
}

int decodeAstc(const GpuscopeTexelFormat* self, const uint8_t* blocks, size_t count, float* rgba) {
    astcenc_context* context = astcContext(*self);
    if (!context) return 0;
    // A picture one block wide has its pixels in the order that is wanted.
    void* slice = rgba;
    astcenc_image image{self->block_width, unsigned(self->block_height * count), 1, ASTCENC_TYPE_F32, &slice};
    const astcenc_swizzle unchanged{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    const astcenc_error status = astcenc_decompress_image(context, blocks, count * 16, &image, &unchanged, 0);
    astcenc_decompress_reset(context);
    // astcenc marks an illegal block with NaNs, which is the HDR profile's error colour. The LDR profile's is magenta.
    if (static_cast<const AstcProfile*>(self->data)->profile != ASTCENC_PRF_HDR)
        for (float* pixel = rgba; pixel != rgba + size_t{image.dim_x} * image.dim_y * 4; pixel += 4)
            if (std::isnan(pixel[0])) std::ranges::copy(std::array{1.0F, 0.0F, 1.0F, 1.0F}, pixel);
    return status == ASTCENC_SUCCESS;
}

struct Contents {
    Contents() {
        for (const Family& family : kFamilies)
            for (const char* variant : family.variants)
                formats.push_back(
                    {named(family.name, variant), family.description, 4, 4, family.bytes, decodeFamily, &family});
        for (const auto& [width, height] : kAstcBlocks)
            for (const AstcProfile& profile : kAstcProfiles)
                formats.push_back(
                    {named("ASTC_" + std::to_string(width) + "x" + std::to_string(height), profile.variant),
                     profile.description, width, height, 16, decodeAstc, &profile});
        plugin.texel_formats = formats.data();
        plugin.texel_format_count = formats.size();
    }

    const char* named(const std::string& family, const char* variant) {
        return names.emplace_back(family + "_" + variant).c_str();
    }

    std::deque<std::string> names;
    std::vector<GpuscopeTexelFormat> formats;
    GpuscopePlugin plugin{
        .version = GPUSCOPE_PLUGIN_VERSION, .name = "compressed", .description = "BC1 to BC7, ETC2, EAC and ASTC"};
};

}  // namespace
}  // namespace gpuscope::compressed

const GpuscopePlugin* gpuscope_plugin() {
    static const gpuscope::compressed::Contents contents;
    return &contents.plugin;
}
