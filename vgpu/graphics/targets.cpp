#include "vgpu/graphics/targets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "decode/isa/bits.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;
using decode::Descriptor;
using decode::Element;
using decode::Rgba;

constexpr uint32_t kCopy = 0xc;  // ROP3.

const Descriptor& simple(const Draw& draw, const Descriptor& target) {
    if (!target.surface || target["ENDIAN"]) refuseDraw(fmt::format("the target {}", target.summary));
    const decode::SurfaceMetadata& metadata = target.surface->metadata;
    if (target.surface->samples > 1 || metadata.fmask) refuseDraw("multisampling");
    if ((metadata.dcc || metadata.htile) && !draw.ignoresCompression)
        refuseDraw(fmt::format("a target that {} may have compressed", metadata.dcc ? "DCC" : "HTILE"));
    return target;
}

// Bit 2 * source + destination of ROP3 is the result for those two bits.
Element logicOf(uint32_t table, Element source, Element destination) {
    const auto where = [&](unsigned bit, Element both) { return table >> bit & 1 ? both : 0; };
    return where(0, ~source & ~destination) | where(1, ~source & destination) | where(2, source & ~destination) |
           where(3, source & destination);
}

uint8_t updatedStencil(uint32_t operation, uint8_t old, uint8_t reference, uint8_t operand) {
    // By StencilOp: keep, zero, ones, two replacements, clamped sums, invert, wrapping sums, and six of logic.
    const int results[] = {old,
                           0,
                           0xff,
                           reference,
                           operand,
                           std::min(old + operand, 0xff),
                           std::max(old - operand, 0),
                           ~old,
                           old + operand,
                           old - operand,
                           old & operand,
                           old | operand,
                           old ^ operand,
                           ~(old & operand),
                           ~(old | operand),
                           ~(old ^ operand)};
    return uint8_t(results[operation]);
}

}  // namespace

RenderTarget::RenderTarget(const Draw& draw, const Descriptor& descriptor)
    : image_(draw.chip, simple(draw, descriptor)), memory_(draw.memory) {}

std::byte* RenderTarget::at(uint32_t x, uint32_t y, uint32_t layer) {
    const auto address = image_.addressOf({x, y, std::min(layer, image_.layers - 1)});
    return address ? memory_.at(*address, image_.codec.bytes()) : nullptr;
}

void RenderTarget::write(std::byte* element, Element value, Element mask) const {
    const uint32_t size = image_.codec.bytes();
    if (~mask) value = (value & mask) | (decode::elementAt(element, size) & ~mask);
    decode::putElement(element, value, size);
}

ColorTarget::ColorTarget(const Draw& draw, const Descriptor& descriptor)
    : target_(draw, descriptor),
      written_(target_.image().codec.bitsFor(bits(draw.value("CB_TARGET_MASK"), 4 * descriptor.slot, 4))),
      clamps_(descriptor["BLEND_CLAMP"]),
      isOpaque_(descriptor["FORCE_DST_ALPHA_1"]) {
    const std::string control = fmt::format("CB_BLEND{}_CONTROL", descriptor.slot);
    blends_ = draw.field(control, "ENABLE") && !descriptor["BLEND_BYPASS"];
    const bool isFloat = target_.image().codec.format().fields[0].number == decode::TexelNumber::Float;
    logic_ = draw.field(control, "DISABLE_ROP3") || isFloat ? kCopy : draw.field("CB_COLOR_CONTROL", "ROP3") & 0xf;
    for (size_t i = 0; blends_ && i < 2; ++i) {
        const std::string part = i && draw.field(control, "SEPARATE_ALPHA_BLEND") ? "ALPHA_" : "COLOR_";
        equations_[i] = {draw.field(control, part + "SRCBLEND"), draw.field(control, part + "COMB_FCN"),
                         draw.field(control, part + "DESTBLEND")};
        const auto isKnown = [](uint32_t factor) { return factor <= 20 && factor != 11 && factor != 12; };
        if (!isKnown(equations_[i].sourceFactor) || !isKnown(equations_[i].destinationFactor) ||
            equations_[i].function > 4)
            refuseDraw(fmt::format("{} {:#x}", control, draw.value(control)));
    }
    constant_ = {draw.value("CB_BLEND_RED"), draw.value("CB_BLEND_GREEN"), draw.value("CB_BLEND_BLUE"),
                 draw.value("CB_BLEND_ALPHA")};
    if (descriptor.surface->metadata.cmask) expandFastClear(draw, descriptor);
}

// A driver only ever fills the whole of CMASK, with zeros for "cleared", and leaves its layout to the chip. This chip
// keeps one byte for each layer there.
void ColorTarget::expandFastClear(const Draw& draw, const Descriptor& descriptor) {
    const auto value = [&](std::string_view name) {
        return uint64_t{draw.value(fmt::format("CB_COLOR{}_{}", descriptor.slot, name))};
    };
    const uint64_t cmask = (value("CMASK_BASE_EXT") << 32 | value("CMASK")) << 8;
    const uint64_t color = value("CLEAR_WORD1") << 32 | value("CLEAR_WORD0");
    const Image& image = target_.image();
    const decode::Extent size = image.sizeAt(0);
    MemoryCursor cursor(draw.memory);
    for (uint32_t layer = 0; layer < image.layers; ++layer) {
        std::byte& state = *cursor.at(cmask + image.firstLayer + layer, 1);
        if (state != std::byte{0}) continue;
        for (uint32_t y = 0; y < size.height; ++y) {
            for (uint32_t x = 0; x < size.width; ++x) {
                if (std::byte* element = target_.at(x, y, layer)) target_.write(element, color, ~Element{0});
            }
        }
        state = std::byte{0xff};
    }
}

Channels ColorTarget::blended(const Channels& color, const Channels& second, const std::byte* element) const {
    const TexelCodec& codec = target_.image().codec;
    const double least = codec.format().fields[0].number == decode::TexelNumber::Snorm ? -1 : 0;
    const auto valuesOf = [&](const Channels& registers) {
        Rgba values = codec.valuesOf(registers);
        for (double& value : values) value = clamps_ ? std::fmin(std::fmax(value, least), 1) : value;
        return values;
    };
    const Rgba source = valuesOf(color), other = valuesOf(second), constant = valuesOf(constant_);
    Rgba old = codec.selected(codec.fieldsAt(element)), result{};
    if (isOpaque_) old[3] = 1;
    for (size_t c = 0; c < 4; ++c) {
        const double saturated = c == 3 ? 1 : std::min(source[3], 1 - old[3]);
        // By BlendOp.
        const double factors[] = {0,
                                  1,
                                  source[c],
                                  1 - source[c],
                                  source[3],
                                  1 - source[3],
                                  old[3],
                                  1 - old[3],
                                  old[c],
                                  1 - old[c],
                                  saturated,
                                  0,
                                  0,
                                  constant[c],
                                  1 - constant[c],
                                  other[c],
                                  1 - other[c],
                                  other[3],
                                  1 - other[3],
                                  constant[3],
                                  1 - constant[3]};
        const Equation& equation = equations_[c == 3];
        const auto times = [&](double value, uint32_t factor) {
            return factors[factor] == 0 ? 0 : value * factors[factor];
        };
        const double a = times(source[c], equation.sourceFactor), b = times(old[c], equation.destinationFactor);
        const double byFunction[] = {a + b, a - b, std::fmin(a, b), std::fmax(a, b), b - a};
        result[c] = byFunction[equation.function];
    }
    return codec.registersOf(result);
}

void ColorTarget::write(uint32_t x, uint32_t y, uint32_t layer, const Channels& color, const Channels& second) {
    std::byte* element = target_.at(x, y, layer);
    if (!element) return;
    const TexelCodec& codec = target_.image().codec;
    const Channels result = blends_ ? blended(color, second, element) : color;
    if (!last_ || last_->first != std::bit_cast<Element>(result))
        last_ = {std::bit_cast<Element>(result), codec.pack(result)};
    const Element packed = last_->second;
    target_.write(element,
                  logic_ == kCopy ? packed : logicOf(logic_, packed, decode::elementAt(element, codec.bytes())),
                  written_);
}

DepthStencil::DepthStencil(const Draw& draw, std::span<const Descriptor> targets) {
    const auto control = [&](std::string_view field) { return draw.field("DB_DEPTH_CONTROL", field); };
    for (const Descriptor& target : targets) {
        if (target.kind == decode::DescriptorKind::DepthTarget && control("Z_ENABLE")) depth_.emplace(draw, target);
        if (target.kind == decode::DescriptorKind::StencilTarget && control("STENCIL_ENABLE"))
            stencil_.emplace(draw, target);
    }
    relation_ = control("ZFUNC");
    writesDepth_ = control("Z_WRITE_ENABLE") && !draw.field("DB_DEPTH_VIEW", "Z_READ_ONLY");
    const bool clamps = !draw.field("DB_RENDER_OVERRIDE", "DISABLE_VIEWPORT_CLAMP");
    nearest_ = clamps ? draw.real("PA_SC_VPORT_ZMIN_0") : -INFINITY;
    farthest_ = clamps ? draw.real("PA_SC_VPORT_ZMAX_0") : INFINITY;
    for (const bool isFront : {false, true}) {
        const bool isOwn = !isFront && control("BACKFACE_ENABLE");
        const uint32_t operations = draw.value("DB_STENCIL_CONTROL") >> (isOwn ? 12 : 0);
        const uint32_t values = draw.value(isOwn ? "DB_STENCILREFMASK_BF" : "DB_STENCILREFMASK");
        faces_[isFront] = {control(isOwn ? "STENCILFUNC_BF" : "STENCILFUNC"),
                           {bits(operations, 0, 4), bits(operations, 4, 4), bits(operations, 8, 4)},
                           uint8_t(values),
                           uint8_t(values >> 8),
                           uint8_t(draw.field("DB_DEPTH_VIEW", "STENCIL_READ_ONLY") ? 0 : values >> 16),
                           uint8_t(values >> 24)};
    }
}

bool DepthStencil::passes(uint32_t x, uint32_t y, uint32_t layer, bool isFront, float z,
                          std::optional<uint8_t> exported) {
    const Face& face = faces_[isFront];
    std::byte* stencil = stencil_ ? stencil_->at(x, y, layer) : nullptr;
    const uint8_t reference = exported.value_or(face.reference), old = stencil ? uint8_t(*stencil) : 0;
    const bool stencilPasses = !stencil || holds(face.relation, reference & face.testMask, old & face.testMask);

    bool depthPasses = true;
    if (std::byte* depth = depth_ && stencilPasses ? depth_->at(x, y, layer) : nullptr) {
        const TexelCodec& codec = depth_->image().codec;
        const Element stored = codec.pack({std::bit_cast<uint32_t>(std::fmin(std::fmax(z, nearest_), farthest_))});
        depthPasses =
            holds(relation_, codec.fieldsAt(reinterpret_cast<const std::byte*>(&stored))[0], codec.fieldsAt(depth)[0]);
        if (depthPasses && writesDepth_) depth_->write(depth, stored, ~Element{0});
    }
    if (stencil) {
        const uint32_t operation = face.operations[!stencilPasses ? 0 : depthPasses ? 1 : 2];
        stencil_->write(stencil, updatedStencil(operation, old, reference, face.operand), face.writeMask);
    }
    return stencilPasses && depthPasses;
}

}  // namespace gpuscope::vgpu
