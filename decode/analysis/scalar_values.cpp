#include "decode/analysis/scalar_values.h"

#include <algorithm>
#include <memory>

#include "decode/analysis/control_flow.h"
#include "decode/analysis/scalar_alu.h"

namespace gpuscope::decode {
namespace {

ScalarValue constant(uint64_t bits) { return {.resolution = Resolution::Known, .bits = uint32_t(bits)}; }

Resolution worse(Resolution a, Resolution b) { return a == Resolution::Dynamic || b == Resolution::Known ? a : b; }

ScalarValue meet(const ScalarValue& a, const ScalarValue& b) {
    if (a == b) return a;
    return a.isKnown() && b.isKnown() && a.bits == b.bits ? constant(a.bits) : ScalarValue{};
}

// Returns whether `into` changed.
bool meet(ScalarState& into, const ScalarState& other) {
    bool changed = false;
    const auto lower = [&](ScalarValue& value, const ScalarValue& with) {
        const ScalarValue met = meet(value, with);
        changed |= std::exchange(value, met) != met;
    };
    for (size_t i = 0; i < into.sgprs.size(); ++i) lower(into.sgprs[i], other.sgprs[i]);
    for (auto& [lane, value] : into.spilled) {
        const auto found = other.spilled.find(lane);
        lower(value, found == other.spilled.end() ? ScalarValue{} : found->second);
    }
    return changed;
}

class Interpreter {
public:
    Interpreter(const Program& program, const ShaderEntry& entry, const GpuMemory& memory)
        : program_(program), entry_(entry), memory_(memory) {}

    void step(const Instruction& instruction, ScalarState& state) const {
        Results results{};
        ScalarValue scc;
        const Opcode& opcode = *instruction.opcode;
        const std::vector<Operand>& operands = instruction.operands;
        if (opcode.name == "v_writelane_b32") return spill(instruction, state);
        if (opcode.name == "v_readlane_b32") {
            const auto found = state.spilled.find(laneOf(operands[1], operands[2], state).value_or(UINT32_MAX));
            if (found != state.spilled.end()) results[0] = found->second;
        } else if (opcode.name == "s_getpc_b64") {
            const auto next = uint64_t(entry_.code + instruction.offset + 4);
            results = {constant(next), constant(next >> 32)};
        } else if (isCopy(instruction)) {
            results = {state.wordOf(operands[1], 0), state.wordOf(operands[1], 1)};
        } else if (opcode.space == AddressSpace::Constant && opcode.memory == MemoryOperation::Load) {
            load(instruction, state, results);
        } else if (opcode.type == InstructionClass::ScalarAlu) {
            compute(instruction, state, results, scc);
        }
        for (const Operand& operand : operands) {
            if (!operand.written) continue;
            const bool isResult = &operand == operands.data();
            for (unsigned i = 0; i < operand.count; ++i) {
                const ScalarValue value = operand.isScalar(sgpr::kScc)     ? scc
                                          : isResult && i < results.size() ? results[i]
                                                                           : ScalarValue{};
                write(operand.kind, uint16_t(operand.index + i), value, state);
            }
        }
        // Lanes that were parked when a VGPR was set hold something else.
        if (instruction.writesScalar(sgpr::kExec)) state.uniform.clear();
        if (opcode.partial && opcode.type == InstructionClass::ScalarAlu) state.sgprs = {};  // s_movreld
    }

private:
    using Results = std::array<ScalarValue, 16>;

    static bool isCopy(const Instruction& instruction) {
        const std::string& name = instruction.opcode->name;
        const bool plainVectorMove = name == "v_mov_b32" && instruction.text.find(':') == std::string::npos;
        return (name == "s_mov_b32" || name == "s_mov_b64" || name == "v_readfirstlane_b32" || plainVectorMove) &&
               !instruction.operands[0].relative && !instruction.operands[1].relative;
    }

    static std::optional<uint32_t> laneOf(const Operand& vgpr, const Operand& lane, const ScalarState& state) {
        const std::optional<uint64_t> number = state.known(lane);
        return number ? std::optional(vgpr.index * 64u + uint32_t(*number % 64)) : std::nullopt;
    }

    static void spill(const Instruction& instruction, ScalarState& state) {
        const Operand& vgpr = instruction.operands[0];
        const std::optional<uint32_t> lane = laneOf(vgpr, instruction.operands[2], state);
        if (!lane) return write(vgpr.kind, vgpr.index, {}, state);
        state.spilled[*lane] = state.wordOf(instruction.operands[1], 0);
        state.uniform.erase(vgpr.index);
    }

    static void write(OperandKind file, uint16_t index, const ScalarValue& value, ScalarState& state) {
        if (file == OperandKind::Scalar) {
            state.sgprs[index] = value;
            return;
        }
        state.spilled.erase(state.spilled.lower_bound(index * 64u), state.spilled.lower_bound(index * 64u + 64));
        state.uniform.erase(index);
        if (value.isKnown()) state.uniform[index] = value;
    }

    void load(const Instruction& instruction, const ScalarState& state, Results& results) const {
        const Operand& base = instruction.operands[1];
        const ScalarAddress address = scalarAddress(program_.generation, instruction, state);
        if (!address.base || !address.offset) {
            if (address.offset && state.wordOf(base, 0).resolution == Resolution::Unrecorded)
                results.fill({.resolution = Resolution::Unrecorded});
            return;
        }
        const uint64_t first = (*address.base + uint64_t(*address.offset)) & ~uint64_t{3};
        std::array<uint32_t, 16> words{};
        const size_t count = std::min<size_t>(instruction.operands[0].count, words.size());
        const size_t known = memory_.read(GpuAddress{first}, std::as_writable_bytes(std::span(words).first(count))) / 4;
        // A buffer without a stride counts its size in bytes, and reads zeros past it.
        const bool bounded =
            base.count == 4 && state.wordOf(base, 2).isKnown() && (state.wordOf(base, 1).bits >> 16 & 0x3fff) == 0;
        for (size_t i = 0; i < count; ++i) {
            results[i] = {i < known ? Resolution::Known : Resolution::Unrecorded, ScalarValue::Source::Memory,
                          i < known ? words[i] : 0, first + 4 * i};
            if (bounded && uint64_t(*address.offset) + 4 * i >= state.wordOf(base, 2).bits) results[i] = constant(0);
        }
    }

    static void compute(const Instruction& instruction, const ScalarState& state, Results& results, ScalarValue& scc) {
        std::array<uint64_t, 2> inputs{};
        size_t count = 0;
        Resolution resolution = Resolution::Known;
        for (const Operand& operand : instruction.operands) {
            if (!operand.read) continue;
            for (unsigned i = 0; i < operand.count; ++i)
                resolution = worse(resolution, state.wordOf(operand, i).resolution);
            if (operand.textLength == 0 || count == inputs.size()) continue;
            const bool wide = operand.count == 2 || (!operand.isRegister() && instruction.opcode->name.ends_with("64"));
            inputs[count++] =
                state.wordOf(operand, 0).bits | (wide ? uint64_t{state.wordOf(operand, 1).bits} << 32 : 0);
        }
        const auto result = evaluateScalar(*instruction.opcode, inputs[0], inputs[1], state.sgprs[sgpr::kScc].bits);
        if (!result) return;
        results[0] = results[1] = scc = {.resolution = resolution};
        if (resolution != Resolution::Known) return;
        results = {constant(result->value), constant(result->value >> 32)};
        scc = constant(result->scc);
    }

    const Program& program_;
    const ShaderEntry& entry_;
    const GpuMemory& memory_;
};

}  // namespace

ScalarValue ScalarState::wordOf(const Operand& operand, unsigned word) const {
    const unsigned index = operand.index + word;
    if (operand.kind == OperandKind::Scalar && word < operand.count) return sgprs[index];
    if (operand.kind == OperandKind::Float && word == 0) return constant(operand.value);
    // Inline integers are sign-extended, and literals are not.
    if (operand.kind == OperandKind::Integer)
        return constant(word == 0 ? operand.value : operand.value >= -16u ? -1u : 0);
    const auto found = operand.kind == OperandKind::Vector ? uniform.find(uint16_t(index)) : uniform.end();
    return found == uniform.end() ? ScalarValue{} : found->second;
}

std::optional<uint64_t> ScalarState::known(const Operand& operand) const {
    const ScalarValue low = wordOf(operand, 0);
    const ScalarValue high = operand.count > 1 ? wordOf(operand, 1) : constant(0);
    return low.isKnown() && high.isKnown() ? std::optional(low.bits | uint64_t{high.bits} << 32) : std::nullopt;
}

std::optional<uint64_t> bufferBase(const Operand& descriptor, const ScalarState& state) {
    const std::optional<uint64_t> words = state.known(descriptor);
    return words ? std::optional(*words & kAddressMask) : std::nullopt;
}

ScalarAddress scalarAddress(Generation generation, const Instruction& instruction, const ScalarState& state) {
    ScalarAddress address{bufferBase(instruction.operands[1], state), instruction.numericModifier("offset")};
    const Operand& offset = instruction.operands[2];
    if (offset.kind == OperandKind::Integer) {
        *address.offset += generation < Generation::Gfx8 ? int64_t{offset.value} * 4 : int32_t(offset.value);
    } else if (offset.kind == OperandKind::Scalar) {
        const std::optional<uint64_t> bytes = state.known(offset);
        address.offset = bytes ? std::optional(*address.offset + int64_t(*bytes)) : std::nullopt;
    }
    return address;
}

void visitScalarStates(const Program& program, const ShaderEntry& entry, const GpuMemory& memory,
                       const std::function<void(uint32_t, const ScalarState&)>& visit) {
    const ControlFlow flow = findControlFlow(program);
    if (flow.blocks.empty()) return;
    const Interpreter interpreter(program, entry, memory);
    std::vector<std::unique_ptr<ScalarState>> arriving(flow.blocks.size());
    arriving[0] = std::make_unique<ScalarState>();
    for (size_t i = 0; i < std::min<size_t>(entry.initialSgprs.size(), sgpr::kGeneralCount); ++i)
        if (const std::optional<uint32_t> bits = entry.initialSgprs[i])
            arriving[0]->sgprs[i] = {Resolution::Known, ScalarValue::Source::UserSgpr, *bits, i};

    Worklist work(flow, Direction::Forward);
    for (uint32_t index; (index = work.take()) != kNoBlock;) {
        if (!arriving[index]) continue;
        const BasicBlock& block = flow.blocks[index];
        ScalarState state = *arriving[index];
        for (uint32_t i = block.begin; i < block.end; ++i) interpreter.step(program.instructions[i], state);
        state.uniform.clear();
        const bool calls = program.instructions[block.end - 1].flow == Flow::Call;
        for (uint32_t next : block.successors) {
            ScalarState leaving = state;
            // LLVM's convention: a function keeps s0 to s3, which are the scratch descriptor, and s32 on.
            if (calls && next == index + 1) std::fill(&leaving.sgprs[4], &leaving.sgprs[32], ScalarValue{});
            if (arriving[next] && !meet(*arriving[next], leaving)) continue;
            if (!arriving[next]) arriving[next] = std::make_unique<ScalarState>(leaving);
            work.add(next);
        }
    }
    for (uint32_t index = 0; index < flow.blocks.size(); ++index) {
        ScalarState state = arriving[index] ? *arriving[index] : ScalarState{};
        for (uint32_t i = flow.blocks[index].begin; i < flow.blocks[index].end; ++i) {
            visit(i, state);
            interpreter.step(program.instructions[i], state);
        }
    }
}

}  // namespace gpuscope::decode
