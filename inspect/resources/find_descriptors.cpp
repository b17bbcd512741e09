// The descriptors that a stage's instructions name: through its scalar code from GFX6 on, and by slot before.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "decode/descriptors/stage_slots.h"
#include "inspect/resources/stage_resources.h"

namespace gpuscope::inspect {
namespace {

using decode::DescriptorKind;
using decode::Resolution;

void addInstruction(StageResources& stage, BoundDescriptor& bound, uint32_t index) {
    using enum decode::MemoryOperation;
    if (bound.instructions.empty() || bound.instructions.back() != index) bound.instructions.push_back(index);
    const decode::MemoryOperation operation = stage.program.instructions[index].opcode->memory;
    bound.written |= operation == Store || operation == Atomic;
}

BoundDescriptor describe(const StageResources& stage, const decode::DescriptorUse& use) {
    constexpr DescriptorKind kKinds[] = {DescriptorKind::Buffer, DescriptorKind::Image, DescriptorKind::Sampler};
    BoundDescriptor bound{stage.launch.stage, {kKinds[size_t(use.role)]}, use.resolution};
    if (use.resolution == Resolution::Known) {
        bound.descriptor = decode::decodeDescriptor(stage.chip.generation, bound.descriptor.kind, use.words);
    } else {
        bound.descriptor.summary = use.resolution == Resolution::Dynamic ? "dynamic: chosen as the shader runs"
                                                                         : "unknown: its memory was not recorded";
    }
    if (use.address) {
        bound.position = uint64_t(*use.address);
        bound.source = fmt::format("memory at {:#x}", bound.position);
    } else if (use.userSgpr) {
        bound.position = *use.userSgpr;
        bound.source = fmt::format("user SGPRs from s{}", bound.position);
    } else {
        bound.source = use.resolution == Resolution::Known ? "built by the shader" : fmt::format("s{}", use.firstSgpr);
    }
    return bound;
}

void findInScalarCode(StageResources& stage) {
    const decode::ResourceUses uses =
        decode::findResourceUses(stage.program, {stage.launch.code, stage.launch.userSgprs}, stage.memory);
    std::map<std::tuple<decode::DescriptorRole, std::vector<uint32_t>, std::string>, uint32_t> seen;
    std::vector<uint32_t> entryOfUse;
    for (const decode::DescriptorUse& use : uses.descriptors) {
        BoundDescriptor bound = describe(stage, use);
        const auto [entry, isNew] = seen.try_emplace({use.role, use.words, bound.source}, stage.descriptors.size());
        if (isNew) stage.descriptors.push_back(std::move(bound));
        addInstruction(stage, stage.descriptors[entry->second], use.instruction);
        entryOfUse.push_back(entry->second);
    }
    for (const decode::ConstantRead& read : uses.reads) {
        if (read.loadsDescriptor) continue;
        const bool isScalar =
            stage.program.instructions[read.instruction].opcode->type == decode::InstructionClass::ScalarMemory;
        const decode::GpuAddress base{uint64_t(read.base) & decode::kAddressMask};
        stage.reads.push_back({read.instruction, std::nullopt, base, read.offset, read.bytes, isScalar});
        if (read.descriptor) stage.reads.back().descriptor = entryOfUse[*read.descriptor];
    }
}

BoundDescriptor describe(const StageResources& stage, const decode::SlotUse& use) {
    using enum decode::SlotUse::Kind;
    const decode::RegisterState& registers = stage.draw.hardware.registers;
    const decode::HardwareStage hardware = stage.launch.stage;
    // By SlotUse::Kind.
    constexpr std::pair<DescriptorKind, std::string_view> kSlots[] = {{DescriptorKind::Buffer, "constant bank"},
                                                                      {DescriptorKind::Buffer, "resource slot"},
                                                                      {DescriptorKind::Image, "resource slot"},
                                                                      {DescriptorKind::Sampler, "sampler slot"},
                                                                      {DescriptorKind::Image, "random-access target"}};
    const auto [kind, slotName] = kSlots[size_t(use.kind)];
    BoundDescriptor bound{hardware, {kind}, Resolution::Known, fmt::format("{} {}", slotName, use.slot), use.slot};
    std::optional<decode::Descriptor> found;
    if (use.kind == RandomAccessTarget) {
        found = decode::colorTarget(registers, use.slot);
        if (found && found->kind == DescriptorKind::ColorTarget) found->kind = DescriptorKind::Image;
    } else {
        const auto slot = use.kind == ConstantBuffer ? decode::constantBufferInSlot(registers, hardware, use.slot)
                          : use.kind == Sampler      ? decode::samplerInSlot(registers, hardware, use.slot)
                                                     : decode::resourceInSlot(registers, hardware, use.slot);
        if (slot) found = slot->descriptor;
    }
    if (use.dynamicSlot) {
        bound.resolution = Resolution::Dynamic;
        bound.source += " plus an index";
        bound.descriptor.summary = "dynamic: chosen as the shader runs";
    } else if (found) {
        bound.descriptor = std::move(*found);
    } else {
        bound.resolution = Resolution::Unrecorded;
        bound.descriptor.summary = "unknown: no packet has set this slot";
    }
    return bound;
}

void findBySlot(StageResources& stage) {
    using enum decode::SlotUse::Kind;
    std::map<std::tuple<decode::SlotUse::Kind, uint32_t, bool>, uint32_t> seen;
    for (const decode::SlotUse& use : decode::vliwResourceUses(stage.program)) {
        const auto kind = use.kind == Texture ? Buffer : use.kind;
        const auto [entry, isNew] = seen.try_emplace({kind, use.slot, use.dynamicSlot}, stage.descriptors.size());
        if (isNew) stage.descriptors.push_back(describe(stage, use));
        BoundDescriptor& bound = stage.descriptors[entry->second];
        addInstruction(stage, bound, use.instruction);
        bound.written = use.kind == RandomAccessTarget;
        if (bound.resolution != Resolution::Known || (use.kind != ConstantBuffer && use.kind != Buffer)) continue;
        const auto offset = use.word ? std::optional(int64_t{4} * *use.word) : std::nullopt;
        stage.reads.push_back(
            {use.instruction, entry->second, bound.descriptor.address, offset, 4, use.kind == ConstantBuffer});
    }
}

}  // namespace

void findDescriptors(StageResources& stage) {
    if (stage.isVliw()) {
        findBySlot(stage);
    } else {
        findInScalarCode(stage);
    }
}

}  // namespace gpuscope::inspect
