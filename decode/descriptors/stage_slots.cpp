#include "decode/descriptors/stage_slots.h"

#include <fmt/core.h>

namespace gpuscope::decode {
namespace {

struct StageSlots {
    uint32_t r600Resource;
    uint32_t evergreenResource;
    uint32_t sampler;
    std::string_view constants;
};

// The first slots, by HardwareStage. ES has those of VS, as has the fetch shader before Evergreen; CS has the constant
// banks of LS.
constexpr StageSlots kSlots[] = {
    {160, 992, 18, "VS"}, {0, 656, 72, "LS"},   {0, 496, 54, "HS"}, {160, 176, 18, "VS"},
    {336, 336, 36, "GS"}, {160, 176, 18, "VS"}, {0, 0, 0, "PS"},    {0, 816, 90, "LS"},
};

std::optional<SlotContents> contents(const RegisterState& state, const std::string& firstWord, DescriptorKind kind) {
    const Register* first = state.table().named(firstWord);
    if (!first) return std::nullopt;
    std::vector<uint32_t> words;
    while (words.size() < descriptorWords(state.generation(), kind)) {
        const auto value = state.value(first->offset + 4 * uint32_t(words.size()));
        if (!value) return std::nullopt;
        words.push_back(*value);
    }
    if (kind == DescriptorKind::Image && words.back() >> 30 & 1) kind = DescriptorKind::Buffer;
    return SlotContents{decodeDescriptor(state.generation(), kind, words), first->offset};
}

}  // namespace

std::optional<SlotContents> resourceInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot) {
    const StageSlots& slots = kSlots[size_t(stage)];
    const uint32_t first = state.generation() <= Generation::R700 ? slots.r600Resource : slots.evergreenResource;
    return contents(state, fmt::format("SQ_TEX_RESOURCE_WORD0_{}", first + slot), DescriptorKind::Image);
}

std::optional<SlotContents> samplerInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot) {
    const uint32_t number = kSlots[size_t(stage)].sampler + slot;
    return contents(state, fmt::format("SQ_TEX_SAMPLER_WORD0_{}", number), DescriptorKind::Sampler);
}

std::optional<SlotContents> constantBufferInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot) {
    Descriptor buffer{DescriptorKind::Buffer};
    for (const std::string_view name : {"CACHE", "BUFFER_SIZE"}) {
        const Register* format =
            state.table().named(fmt::format("SQ_ALU_CONST_{}_{}_{}", name, kSlots[size_t(stage)].constants, slot));
        const auto value = format ? state.value(format->offset) : std::nullopt;
        if (!value) return std::nullopt;
        buffer.words.push_back(state.table().decode(format->offset, *value));
    }
    // Both count in units of 256 bytes.
    buffer.address = GpuAddress{uint64_t{buffer.words[0].value} << 8};
    buffer.bytes = uint64_t{buffer.words[1].value & 0x1ff} << 8;
    buffer.isNull = buffer.bytes == 0;
    buffer.summary = fmt::format("{} bytes, at {:#x}", buffer.bytes, uint64_t(buffer.address));
    const uint32_t offset = *buffer.words[0].registerOffset;
    return SlotContents{std::move(buffer), offset};
}

std::vector<std::optional<uint32_t>> constantFile(const RegisterState& state, HardwareStage stage) {
    std::vector<std::optional<uint32_t>> words;
    if (!state.field("SQ_CONFIG", "DX9_CONSTS").value_or(0)) return words;
    if (stage != HardwareStage::Ps && stage != HardwareStage::Vs) return words;
    const uint32_t first =
        state.table().named(stage == HardwareStage::Ps ? "SQ_ALU_CONSTANT0_0" : "SQ_ALU_CONSTANT0_256")->offset;
    for (uint32_t word = 0; word < 4 * 256; ++word) words.push_back(state.value(first + 4 * word));
    while (!words.empty() && !words.back()) words.pop_back();
    return words;
}

}  // namespace gpuscope::decode
