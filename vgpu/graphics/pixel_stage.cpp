#include "vgpu/graphics/pixel_stage.h"

#include <fmt/core.h>

#include "decode/isa/bits.h"
#include "decode/texel/numbers.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;

constexpr uint32_t kNoParameter = 32;

// SPI_SHADER_EX_FORMAT.
constexpr uint32_t kFloat16 = 4, kUnorm16 = 5, kSnorm16 = 6, kUint16 = 7, kSint16 = 8;

// The bits of SPI_PS_INPUT_ADDR. With one sample, a pixel's centre, centroid and sample are one place.
enum SystemInput : uint8_t {
    PullModel = 3,
    LineStipple = 7,
    PositionX,
    PositionY,
    PositionZ,
    PositionW,
    FrontFace,
    Ancillary,
    Coverage,
    FixedPosition,
    InputCount,
};

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

}  // namespace

PixelStage::PixelStage(const Draw& draw)
    : wave_(draw, draw.hardware.shaders.back()),
      targets_(decode::renderTargets(draw.hardware.registers)),
      depthStencil_(draw, targets_),
      spriteControl_(draw.value("SPI_INTERP_CONTROL_0")),
      allocatedInputs_(draw.value("SPI_PS_INPUT_ADDR")),
      loadedInputs_(draw.value("SPI_PS_INPUT_ENA")),
      colorFormats_(draw.value("SPI_SHADER_COL_FORMAT")),
      depthFormat_(draw.field("SPI_SHADER_Z_FORMAT", "Z_EXPORT_FORMAT")),
      centre_(draw.field("SPI_BARYC_CNTL", "POS_FLOAT_ULC") ? 0 : 0.5F),
      facesAreIntegers_(draw.field("SPI_BARYC_CNTL", "FRONT_FACE_ALL_BITS")),
      testsEarly_(draw.field("DB_SHADER_CONTROL", "DEPTH_BEFORE_SHADER")),
      exportsDepth_(draw.field("DB_SHADER_CONTROL", "Z_EXPORT_ENABLE")),
      exportsStencil_(draw.field("DB_SHADER_CONTROL", "STENCIL_TEST_VAL_EXPORT_ENABLE")) {
    constexpr uint32_t kDisabled = 0, kEliminateFastClear = 2;
    const uint32_t mode = draw.field("CB_COLOR_CONTROL", "MODE");
    if (mode > kEliminateFastClear) refuseDraw("a resolve or a decompression");
    onlyExpandsClears_ = mode == kEliminateFastClear;

    for (uint32_t i = 0; i < draw.hardware.shaders.back().interpolants; ++i) {
        const std::string control = fmt::format("SPI_PS_INPUT_CNTL_{}", i);
        if (draw.field(control, "FP16_INTERP_MODE")) refuseDraw("interpolants of 16 bits");
        inputs_.push_back({draw.field(control, "OFFSET"), draw.field(control, "DEFAULT_VAL"),
                           draw.field(control, "FLAT_SHADE") && bits(spriteControl_, 0, 1),
                           draw.field(control, "PT_SPRITE_TEX") && bits(spriteControl_, 1, 1)});
    }
    // The shader's exports go in turn to the targets that CB_SHADER_MASK names.
    const uint32_t mask = draw.value("CB_SHADER_MASK");
    for (const decode::Descriptor& target : targets_) {
        if (target.kind != decode::DescriptorKind::ColorTarget || mode == kDisabled) continue;
        if (!bits(mask, 4 * target.slot, 4) && !onlyExpandsClears_) continue;
        uint32_t earlier = 0;
        for (uint32_t slot = 0; slot < target.slot; ++slot) earlier += bits(mask, 4 * slot, 4) != 0;
        outputs_.push_back({{draw, target}, earlier});
    }
}

void PixelStage::begin(const Primitive& primitive, bool isFront, uint32_t layer) {
    isFront_ = isFront;
    layer_ = layer;
    const uint32_t one = bitsOf(1);
    for (size_t i = 0; i < inputs_.size(); ++i) {
        const Input& input = inputs_[i];
        const size_t slot = kPositionVectors + input.parameter;
        for (size_t c = 0; c < 4; ++c) {
            GraphicsPorts::Interpolant& plane = wave_.ports().attributes[i][c];
            const auto at = [&](size_t vertex) { return std::bit_cast<float>(primitive.vertices[vertex][slot][c]); };
            if (input.parameter >= kNoParameter || slot >= primitive.provoking.size()) {
                plane = {0, 0, input.defaultValue & (c == 3 ? 1 : 2) ? one : 0};
            } else if (input.isFlat || primitive.shape == Primitive::Shape::Point) {
                plane = {0, 0, primitive.provoking[slot][c]};
            } else {
                plane = {bitsOf(at(1) - at(0)), bitsOf(at(2) - at(0)), bitsOf(at(0))};
            }
            if (!input.isSpriteCoordinate || primitive.shape != Primitive::Shape::Point) continue;
            // By PNT_SPRITE_OVRD: zero, one, S, T, or the parameter.
            const bool topIsOne = bits(spriteControl_, 14, 1);
            const GraphicsPorts::Interpolant choices[] = {
                {}, {0, 0, one}, {one, 0, 0}, {0, bitsOf(topIsOne ? -1 : 1), topIsOne ? one : 0}, plane};
            plane = choices[std::min(bits(spriteControl_, 2 + 3 * c, 3), 4U)];
        }
    }
}

void PixelStage::add(const Quad& quad) {
    pixels_.insert(pixels_.end(), quad.begin(), quad.end());
    if (pixels_.size() == kLanes) end();
}

void PixelStage::loadInputs(Wave& wave) const {
    size_t next = 0;
    bool isLoaded = false;
    const auto load = [&](auto valueOf) {
        Lanes& lanes = wave.vgprs[next++];
        for (size_t lane = 0; isLoaded && lane < pixels_.size(); ++lane) lanes[lane] = valueOf(pixels_[lane]);
    };
    const uint32_t face = facesAreIntegers_ ? isFront_ : bitsOf(isFront_ ? 1 : -1);
    for (uint32_t input = 0; input < InputCount; ++input) {
        if (!bits(allocatedInputs_, input, 1)) continue;
        isLoaded = bits(loadedInputs_, input, 1);
        switch (input) {
        case PullModel:
            for (size_t i = 0; i < 3; ++i)
                load([&](const Pixel& pixel) { return bitsOf((i < 2 ? pixel.perspective[i] : 1) / pixel.w); });
            break;
        case LineStipple: ++next; break;  // Only lines have it, but drivers ask for it as the cheapest input.
        case PositionX: load([&](const Pixel& pixel) { return bitsOf(float(pixel.x) + centre_); }); break;
        case PositionY: load([&](const Pixel& pixel) { return bitsOf(float(pixel.y) + centre_); }); break;
        case PositionZ: load([](const Pixel& pixel) { return bitsOf(pixel.z); }); break;
        case PositionW: load([](const Pixel& pixel) { return bitsOf(pixel.w); }); break;
        case FrontFace: load([&](const Pixel&) { return face; }); break;
        case Ancillary: load([&](const Pixel&) { return layer_ << 16; }); break;
        case Coverage: load([](const Pixel& pixel) { return pixel.isCovered; }); break;
        case FixedPosition: load([](const Pixel& pixel) { return pixel.y << 16 | pixel.x; }); break;
        default:
            for (size_t i = 0; i < 2; ++i)
                load([&](const Pixel& pixel) {
                    return bitsOf((input < PullModel ? pixel.perspective : pixel.linear)[i]);
                });
        }
    }
}

Channels PixelStage::colorOf(uint32_t target, size_t lane) {
    const GraphicsPorts::Export& words = wave_.ports().exports[target];
    const uint32_t format = bits(colorFormats_, 4 * target, 4);
    Channels color{words[0][lane], words[1][lane], words[2][lane], words[3][lane]};
    if (format < kFloat16 || format > kSint16) return color;
    const uint64_t packed = uint64_t{color[1]} << 32 | color[0];
    auto& [lastPacked, lastColor] = unpacked_[target];
    if (lastPacked == packed) return lastColor;
    using enum decode::TexelNumber;
    const decode::TexelField field{.bits = 16,
                                   .number = format == kUnorm16   ? Unorm
                                             : format == kSnorm16 ? Snorm
                                                                  : Float};
    for (uint32_t c = 0; c < 4; ++c) {
        const uint32_t half = bits(words[c / 2][lane], 16 * (c % 2), 16);
        color[c] = format == kUint16   ? half
                   : format == kSint16 ? uint32_t(int16_t(half))
                                       : bitsOf(float(decode::numberOf(field, half)));
    }
    unpacked_[target] = {packed, color};
    return color;
}

bool PixelStage::passesTests(size_t lane, bool isShaded) {
    const Pixel& pixel = pixels_[lane];
    const GraphicsPorts::Export& words = wave_.ports().exports[GraphicsPorts::kDepth];
    std::optional<uint8_t> stencil;
    if (isShaded && exportsStencil_) stencil = depthFormat_ == kUint16 ? words[0][lane] >> 16 : words[1][lane];
    const float z = isShaded && exportsDepth_ ? std::bit_cast<float>(words[0][lane]) : pixel.z;
    const bool passes = !depthStencil_.isOn() || depthStencil_.passes(pixel.x, pixel.y, layer_, isFront_, z, stencil);
    passed_ += passes;
    return passes;
}

// Also called for each full wave.
void PixelStage::end() {
    uint64_t lanes = 0;
    for (size_t lane = 0; lane < pixels_.size(); ++lane)
        lanes |= uint64_t{pixels_[lane].isCovered && (!testsEarly_ || passesTests(lane, false))} << lane;
    if (lanes) {
        loadInputs(wave_.start());
        wave_.run(lanes);
    }
    const GraphicsPorts& ports = wave_.ports();
    for (lanes &= ports.alive; lanes; lanes &= lanes - 1) {
        const size_t lane = std::countr_zero(lanes);
        if (!testsEarly_ && !passesTests(lane, true)) continue;
        for (auto& [target, exported] : outputs_) {
            if (!(ports.exported >> exported & 1)) continue;
            const Channels second = exported == 0 && ports.exported & 2 ? colorOf(1, lane) : Channels{};
            target.write(pixels_[lane].x, pixels_[lane].y, layer_, colorOf(exported, lane), second);
        }
    }
    pixels_.clear();
}

}  // namespace gpuscope::vgpu
