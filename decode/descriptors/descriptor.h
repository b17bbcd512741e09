// Buffer, image and sampler descriptors and render targets, decoded to their fields and to what these add up to.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/gpu_memory.h"
#include "decode/registers/word_format.h"
#include "decode/texel/format.h"
#include "decode/tiling/surface.h"

namespace gpuscope::decode {

class RegisterState;

enum class DescriptorKind : uint8_t { Buffer, Image, Sampler, ColorTarget, DepthTarget, StencilTarget };

std::string_view nameOf(DescriptorKind kind);  // "colour target"

struct Descriptor {
    DescriptorKind kind = DescriptorKind::Buffer;
    std::vector<DecodedWord> words;
    // One line: "2D 256x256 8_8_8_8 UNORM, tile index 14, at 0x100200000".
    std::string summary;
    // Nothing is bound: a buffer with no records, or an image or target of no valid type or format.
    bool isNull = false;

    GpuAddress address{};  // Of an image or a target, with the swizzle bits still in it.

    // Buffers.
    uint64_t bytes = 0;
    uint32_t stride = 0;

    // As an image descriptor of this generation would hold them, also for a target: what hardwareFormat takes.
    uint32_t dataFormat = 0;
    uint32_t numberFormat = 0;
    Swizzle channels{Channel::X, Channel::Y, Channel::Z, Channel::W};

    // Images and targets. Absent where the format has no known size.
    std::optional<Surface> surface;
    uint32_t baseLevel = 0;
    uint32_t lastLevel = 0;
    uint32_t baseLayer = 0;
    uint32_t lastLayer = 0;

    uint32_t slot = 0;  // Of a colour target.

    // The first field of this name in any word.
    std::optional<uint32_t> field(std::string_view name) const;
    // The same, with 0 for a field that this generation lacks.
    uint32_t operator[](std::string_view name) const { return field(name).value_or(0); }
};

// Of a Buffer, Image or Sampler. Up to Cayman, a Buffer is a vertex fetch constant and an Image a texture fetch
// constant.
uint32_t descriptorWords(Generation generation, DescriptorKind kind);

// Throws if there are too few words; from GFX6 on an image may have four, as instructions with R128 read it.
Descriptor decodeDescriptor(Generation generation, DescriptorKind kind, std::span<const uint32_t> words);

// Absent while its registers are unknown or its format is invalid. On Evergreen and Cayman it may be a random-access
// target, and then perhaps a Buffer.
std::optional<Descriptor> colorTarget(const RegisterState& state, uint32_t slot);

// The colour targets that a draw can write, then its depth and stencil targets.
std::vector<Descriptor> renderTargets(const RegisterState& state);

}  // namespace gpuscope::decode
