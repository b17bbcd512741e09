#include "decode/descriptors/descriptor.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "decode/descriptors/surface_fields.h"
#include "decode/packets/packet.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using enum Generation;

std::string_view wordPrefix(Generation generation, DescriptorKind kind) {
    const bool vliw = generation <= Cayman;
    if (kind == DescriptorKind::Buffer) return vliw ? "SQ_VTX_CONSTANT_WORD" : "SQ_BUF_RSRC_WORD";
    if (kind == DescriptorKind::Image) return vliw ? "SQ_TEX_RESOURCE_WORD" : "SQ_IMG_RSRC_WORD";
    return vliw ? "SQ_TEX_SAMPLER_WORD" : "SQ_IMG_SAMP_WORD";
}

void readChannels(Descriptor& descriptor, Generation generation) {
    using enum Channel;
    constexpr Channel kVliw[] = {X, Y, Z, W, Zero, One, Zero, Zero}, kGcn[] = {Zero, One, Zero, Zero, X, Y, Z, W};
    for (size_t index = 0; index < 4; ++index) {
        if (const auto select = descriptor.field(fmt::format("DST_SEL_{}", "XYZW"[index]))) {
            descriptor.channels[index] = (generation <= Cayman ? kVliw : kGcn)[*select];
        }
    }
}

void readFormat(Descriptor& descriptor, Generation generation) {
    descriptor.dataFormat = descriptor[generation >= Gfx10 ? "FORMAT" : "DATA_FORMAT"];
    descriptor.numberFormat = descriptor["NUM_FORMAT"];
    if (generation > Cayman) return;
    constexpr uint32_t kByNumFormatAll[] = {kUnorm, kUint, kUscaled, kUnorm};
    const bool isSigned = descriptor["FORMAT_COMP_X"] == 1 || descriptor["FORMAT_COMP_ALL"] == 1;
    descriptor.numberFormat =
        descriptor["FORCE_DEGAMMA"] ? kSrgb : kByNumFormatAll[descriptor["NUM_FORMAT_ALL"]] + (isSigned ? 1 : 0);
}

void readBuffer(Descriptor& buffer, Generation generation) {
    buffer.address = joinAddress(buffer["BASE_ADDRESS"], buffer["BASE_ADDRESS_HI"]);
    buffer.stride = buffer["STRIDE"];
    if (generation <= Cayman) {
        constexpr uint32_t kValidBuffer = 3;
        buffer.bytes = buffer["TYPE"] == kValidBuffer ? uint64_t{buffer["SIZE"]} + 1 : 0;
    } else {
        // Records are counted in strides, except on GFX8 without swizzling and in raw buffers from GFX10 on.
        constexpr uint32_t kRaw = 3;
        const bool inBytes =
            buffer.stride == 0 || (generation == Gfx8 && !buffer["SWIZZLE_ENABLE"]) || buffer["OOB_SELECT"] == kRaw;
        buffer.bytes = uint64_t{buffer["NUM_RECORDS"]} * (inBytes ? 1 : buffer.stride);
    }
    buffer.isNull = buffer.bytes == 0;
    buffer.summary = fmt::format("{} bytes", buffer.bytes);
    if (buffer.stride) buffer.summary += fmt::format(", stride {}", buffer.stride);
    if (const auto format = hardwareFormat(generation, buffer.dataFormat, buffer.numberFormat)) {
        buffer.summary += ", " + format->name;
    }
    buffer.summary += fmt::format(", at {:#x}", uint64_t(buffer.address));
}

struct ImageShape {
    std::string_view name;
    SurfaceType type = SurfaceType::Flat;
    bool multisampled = false;
};

// By DIM up to Cayman, and by TYPE less 8 after.
constexpr ImageShape kShapes[] = {
    {"1D"},       {"2D"},       {"3D", SurfaceType::Volume},     {"cube", SurfaceType::Cube},
    {"1D array"}, {"2D array"}, {"2D", SurfaceType::Flat, true}, {"2D array", SurfaceType::Flat, true}};

void readVliwImage(Descriptor& image, Surface& surface) {
    image.address = GpuAddress{uint64_t{image["BASE_ADDRESS"]} << 8};
    surface.width = image["TEX_WIDTH"] + 1;
    surface.height = image["TEX_HEIGHT"] + 1;
    surface.depth = (image["TEX_DEPTH"] + 1) * (surface.type == SurfaceType::Cube ? 6 : 1);
    surface.pitch = (image["PITCH"] + 1) * 8;
    surface.tile = tileParameters(image);
    const uint32_t base = image["BASE_ADDRESS"], mips = image["MIP_ADDRESS"];
    if (surface.levels > 1 && mips > base) surface.mipOffset = uint64_t{mips - base} << 8;
    // A multisampled texture has no mips, and keeps its FMASK's address there.
    surface.metadata.fmask = surface.samples > 1 && mips != 0 && mips != base;
}

void readGcnImage(Descriptor& image, Surface& surface, Generation generation) {
    image.address = GpuAddress{uint64_t{image["BASE_ADDRESS_HI"]} << 40 | uint64_t{image["BASE_ADDRESS"]} << 8};
    surface.width = (generation >= Gfx10 ? image["WIDTH_HI"] << 2 | image["WIDTH_LO"] : image["WIDTH"]) + 1;
    surface.height = image["HEIGHT"] + 1;
    surface.depth = image["DEPTH"] + 1;
    surface.metadata.dcc = image["COMPRESSION_EN"];
    if (const auto pitch = image.field("PITCH")) surface.pitch = *pitch + 1;
    if (generation <= Gfx8) {
        if (surface.type == SurfaceType::Cube) surface.depth *= 6;
        surface.tileIndex = image["TILING_INDEX"];
        surface.pow2Pad = image["POW2_PAD"];
        return;
    }
    // From here on DEPTH is the view's last layer, and MAX_MIP the resource's last level.
    image.lastLayer = image["DEPTH"];
    if (surface.samples == 1) surface.levels = image["MAX_MIP"] + 1;
    surface.swizzleMode = image["SW_MODE"];
    if (surface.swizzleMode != 0) surface.pitch = 0;
    constexpr uint32_t kType2d = 9;
    const bool linear2d = image["TYPE"] == kType2d && surface.swizzleMode == 0;
    if (generation >= Gfx10_3 && linear2d && image["DEPTH"] > image["BASE_ARRAY"]) {
        // A linear 2D image has no use for a last layer, and may have its pitch in that field.
        surface.pitch = (image.words[4].value & 0x3fff) + 1;
        surface.depth = 1;
        image.lastLayer = 0;
    }
}

void readImage(Descriptor& image, Generation generation) {
    constexpr uint32_t kValidTexture = 2, kFirstImageType = 8;
    const bool vliw = generation <= Cayman;
    image.isNull = image.dataFormat == 0 || (vliw ? image["TYPE"] != kValidTexture : image["TYPE"] < kFirstImageType);
    if (image.isNull) {
        image.summary = "no image";
        return;
    }
    const ImageShape& shape = kShapes[vliw ? image["DIM"] : image["TYPE"] - kFirstImageType];
    Surface surface{.type = shape.type};
    if (shape.multisampled) {
        surface.samples = 1U << image["LAST_LEVEL"];
    } else {
        image.baseLevel = image["BASE_LEVEL"];
        image.lastLevel = image["LAST_LEVEL"];
        surface.levels = image.lastLevel + 1;
    }
    image.baseLayer = image["BASE_ARRAY"];
    image.lastLayer = image["LAST_ARRAY"];
    if (vliw) {
        readVliwImage(image, surface);
    } else {
        readGcnImage(image, surface, generation);
    }
    completeSurface(image, generation, surface, shape.name);
}

void readSampler(Descriptor& sampler, Generation generation) {
    const auto name = [&](std::string_view field) {
        const std::string full = valueName(sampler, field);
        std::string_view rest = full;
        text::consume(rest, "SQ_TEX_");
        for (const std::string_view prefix : {"XY_FILTER_", "MIP_FILTER_", "DEPTH_COMPARE_"})
            text::consume(rest, prefix);
        return std::string(rest);
    };
    const double unit = generation <= R700 ? 64 : 256;
    sampler.summary = fmt::format("min {}, mag {}, mip {}; wrap {} {} {}; LOD {:g} to {:g}", name("XY_MIN_FILTER"),
                                  name("XY_MAG_FILTER"), name("MIP_FILTER"), name("CLAMP_X"), name("CLAMP_Y"),
                                  name("CLAMP_Z"), sampler["MIN_LOD"] / unit, sampler["MAX_LOD"] / unit);
    if (const uint32_t ratio = sampler["MAX_ANISO_RATIO"])
        sampler.summary += fmt::format("; {}x anisotropic", 1 << ratio);
    const std::string_view compare = generation <= Cayman ? "DEPTH_COMPARE_FUNCTION" : "DEPTH_COMPARE_FUNC";
    if (sampler[compare]) sampler.summary += "; compare " + name(compare);
    if (sampler["FORCE_UNNORMALIZED"]) sampler.summary += "; unnormalised";
}

}  // namespace

std::string_view nameOf(DescriptorKind kind) {
    constexpr std::string_view kNames[] = {"buffer",        "image",        "sampler",
                                           "colour target", "depth target", "stencil target"};
    return kNames[size_t(kind)];
}

std::optional<uint32_t> Descriptor::field(std::string_view name) const {
    for (const DecodedWord& word : words) {
        if (const auto value = word.field(name)) return value;
    }
    return std::nullopt;
}

uint32_t descriptorWords(Generation generation, DescriptorKind kind) {
    if (generation > Cayman) return kind == DescriptorKind::Image ? 8 : 4;
    return kind == DescriptorKind::Sampler ? 3 : RegisterTable::of(generation).resourceWords();
}

Descriptor decodeDescriptor(Generation generation, DescriptorKind kind, std::span<const uint32_t> words) {
    const uint32_t size = descriptorWords(generation, kind);
    if (words.size() < size && !(generation > Cayman && words.size() == 4)) {
        throw std::runtime_error(fmt::format("{} {} descriptors have {} words, and there are only {}",
                                             generationName(generation), nameOf(kind), size, words.size()));
    }
    const RegisterTable& table = RegisterTable::of(generation);
    Descriptor descriptor{kind};
    for (size_t index = 0; index < std::min<size_t>(size, words.size()); ++index) {
        const WordFormat& format = *table.word(fmt::format("{}{}", wordPrefix(generation, kind), index));
        descriptor.words.push_back(decodeWord(format, words[index]));
    }
    if (kind == DescriptorKind::Sampler) {
        readSampler(descriptor, generation);
        return descriptor;
    }
    readChannels(descriptor, generation);
    readFormat(descriptor, generation);
    if (kind == DescriptorKind::Buffer) {
        readBuffer(descriptor, generation);
    } else {
        readImage(descriptor, generation);
    }
    return descriptor;
}

}  // namespace gpuscope::decode
