#include "decode/analysis/resource_uses.h"

#include <algorithm>
#include <set>

#include "decode/analysis/scalar_values.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

// Shaders patch a word or two of what they load, so the place is the one that most words agree on.
void findPlace(std::span<const ScalarValue> values, DescriptorUse& use) {
    using enum ScalarValue::Source;
    const auto start = [&](size_t i) {
        return std::pair{values[i].source, values[i].place - i * (values[i].source == Memory ? 4 : 1)};
    };
    for (size_t candidate = 0; candidate < values.size(); ++candidate) {
        size_t votes = 0;
        for (size_t i = 0; i < values.size(); ++i) votes += start(i) == start(candidate);
        const auto [source, place] = start(candidate);
        if (2 * votes <= values.size()) continue;
        if (source == Memory) use.address = GpuAddress{place};
        if (source == UserSgpr) use.userSgpr = uint16_t(place);
    }
}

DescriptorUse resolve(uint32_t instruction, DescriptorRole role, const Operand& operand, const ScalarState& state) {
    const std::span values = std::span(state.sgprs).subspan(operand.index, operand.count);
    const auto any = [&](Resolution resolution) {
        return std::ranges::count(values, resolution, &ScalarValue::resolution);
    };
    DescriptorUse use{instruction, role, operand.index};
    if (any(Resolution::Dynamic)) return use;
    use.resolution = any(Resolution::Unrecorded) ? Resolution::Unrecorded : Resolution::Known;
    findPlace(values, use);
    for (const ScalarValue& value : values)
        if (use.resolution == Resolution::Known) use.words.push_back(value.bits);
    return use;
}

// The operands after the data: the lane's address or "off", and then the descriptor and a scalar offset.
ScalarAddress bufferAddress(const Instruction& instruction, const Operand* descriptor, const ScalarState& state) {
    const Operand& lane = descriptor[-1];
    const Operand& scalar = descriptor[1];
    const auto valueOf = [&](const Operand& operand) {
        return operand.kind == OperandKind::Other ? 0 : state.known(operand);
    };
    ScalarAddress address{bufferBase(*descriptor, state)};
    if (valueOf(lane) && valueOf(scalar) && !instruction.modifier("idxen"))
        address.offset = instruction.numericModifier("offset") + int64_t(*valueOf(lane) + *valueOf(scalar));
    return address;
}

ScalarAddress flatAddress(const Instruction& instruction, const ScalarState& state) {
    const int64_t offset = instruction.numericModifier("offset");
    const std::optional<uint64_t> lane = state.known(instruction.operands[1]);
    const Operand& base = instruction.operands[2];
    if (base.kind != OperandKind::Scalar || base.textLength == 0) return {lane, offset};
    return {state.known(base), lane ? std::optional(offset + int64_t(*lane)) : std::nullopt};
}

void addUses(const Program& program, uint32_t index, const ScalarState& state, ResourceUses& uses) {
    const Instruction& instruction = program.instructions[index];
    const Opcode& opcode = *instruction.opcode;
    if (opcode.memory == MemoryOperation::None) return;
    const Operand* descriptor = nullptr;
    for (const Operand& operand : std::span(instruction.operands).subspan(1)) {
        if (operand.kind != OperandKind::Scalar || operand.count < 4) continue;
        const DescriptorRole role = opcode.space != AddressSpace::Image ? DescriptorRole::Buffer
                                    : descriptor                        ? DescriptorRole::Sampler
                                                                        : DescriptorRole::Image;
        uses.descriptors.push_back(resolve(index, role, operand, state));
        descriptor = &operand;
    }
    if (opcode.memory != MemoryOperation::Load || opcode.partial) return;
    ScalarAddress address;
    if (opcode.space == AddressSpace::Constant) address = scalarAddress(program.generation, instruction, state);
    if (opcode.space == AddressSpace::Buffer && descriptor) address = bufferAddress(instruction, descriptor, state);
    if ((opcode.space == AddressSpace::Flat || opcode.space == AddressSpace::Global) && instruction.operands.size() > 2)
        address = flatAddress(instruction, state);
    if (!address.base) return;
    const uint32_t bytes = opcode.accessBytes ? opcode.accessBytes : instruction.operands[0].count * 4u;
    uses.reads.push_back({index, std::nullopt, GpuAddress{*address.base}, address.offset, bytes});
    if (descriptor) uses.reads.back().descriptor = uint32_t(uses.descriptors.size() - 1);
}

}  // namespace

ResourceUses findResourceUses(const Program& program, const ShaderEntry& entry, const GpuMemory& memory) {
    ResourceUses uses;
    if (program.isVliw()) return uses;
    visitScalarStates(program, entry, memory,
                      [&](uint32_t index, const ScalarState& state) { addUses(program, index, state, uses); });
    std::set<GpuAddress> places;
    for (const DescriptorUse& use : uses.descriptors)
        if (use.address) places.insert(*use.address);
    for (ConstantRead& read : uses.reads) {
        if (!read.offset) continue;
        const GpuAddress first = read.base + uint64_t(*read.offset);
        read.loadsDescriptor = places.lower_bound(first) != places.lower_bound(first + read.bytes);
    }
    return uses;
}

std::vector<SlotUse> vliwResourceUses(const Program& program) {
    using enum SlotUse::Kind;
    std::vector<SlotUse> uses;
    for (uint32_t index = 0; index < program.instructions.size(); ++index) {
        const Instruction& instruction = program.instructions[index];
        const auto addNamed = [&](SlotUse::Kind kind, const std::string& name) {
            if (!instruction.modifier(name)) return;
            uses.push_back({index, kind, uint32_t(instruction.numericModifier(name)),
                            instruction.modifier(name + "_index").has_value()});
        };
        for (const Operand& operand : instruction.operands) {
            if (operand.kind != OperandKind::Constant) continue;
            uses.push_back({index, ConstantBuffer, operand.index, text::contains(instruction.textOf(operand), "IDX")});
            if (!operand.relative) uses.back().word = operand.value;
        }
        if (instruction.opcode->memory == MemoryOperation::None) continue;
        addNamed(instruction.encoding == "VTX" ? Buffer : Texture, "resource");
        if (instruction.opcode->memory == MemoryOperation::Sample) addNamed(Sampler, "sampler");
        addNamed(RandomAccessTarget, "rat");
    }
    return uses;
}

}  // namespace gpuscope::decode
