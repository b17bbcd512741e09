#include "decode/analysis/pointer_origins.h"

#include <algorithm>
#include <array>
#include <map>

#include "decode/analysis/lane_flow.h"
#include "decode/analysis/memory_operands.h"
#include "decode/analysis/resource_uses.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;
using Access = KernelArguments::Access;

// A bit for each pointer argument, and the top one for a value that was loaded.
using Bases = uint64_t;
constexpr Bases kLoaded = Bases{1} << 63;

// An offset may well be loaded, and adding it does not hide the base.
Bases sumOf(std::span<const Bases> terms) {
    Bases based = 0;
    Bases loaded = 0;
    for (Bases term : terms) (term == kLoaded ? loaded : based) |= term;
    return based ? based : loaded;
}

// Stands in for the launch's memory: made-up addresses, which show what the code loads from the argument block.
class ArgumentMemory : public GpuMemory {
public:
    static constexpr uint32_t kBlock = 0x40000000;
    static constexpr uint32_t kTable = 0x20000000;

    size_t read(GpuAddress address, std::span<std::byte> out) const override {
        constexpr uint32_t kEntries[] = {kTable + 0x1000, 0, kBlock, 0, kBlock, 0, kBlock, 0};
        const uint64_t offset = uint64_t(address) - kTable;
        if (offset >= sizeof kEntries) return 0;
        const size_t size = std::min(out.size(), sizeof kEntries - offset);
        std::ranges::copy(std::as_bytes(std::span(kEntries)).subspan(offset, size), out.begin());
        return size;
    }
};

ArgumentLoads findArgumentLoads(const Program& program, const KernelArguments& arguments) {
    ShaderEntry entry;
    entry.initialSgprs.resize(arguments.sgpr);
    entry.initialSgprs.insert(
        entry.initialSgprs.end(),
        {arguments.access == Access::DescriptorTable ? ArgumentMemory::kTable : ArgumentMemory::kBlock, 0});
    ArgumentLoads loads;
    for (const ConstantRead& read : findResourceUses(program, entry, ArgumentMemory()).reads) {
        // Code that is given only an address's lower half supplies the upper itself.
        const uint32_t offset = uint32_t(read.base + uint64_t(read.offset.value_or(0))) - ArgumentMemory::kBlock;
        if (read.offset && offset < (1 << 20)) loads[read.instruction] = offset;
    }
    return loads;
}

struct State {
    std::vector<Bases> vector;
    std::array<Bases, sgpr::kCount> scalar{};
    std::map<uint32_t, Bases> lanes;  // SGPRs that are spilled to lanes, by 64 * VGPR + lane.
};

template <class Registers>
bool merge(Registers& into, const Registers& from) {
    bool changed = false;
    for (size_t i = 0; i < into.size(); ++i) {
        changed |= (from[i] & ~into[i]) != 0;
        into[i] |= from[i];
    }
    return changed;
}

bool mergeScalars(State& into, const State& from) {
    bool changed = merge(into.scalar, from.scalar);
    for (const auto& [lane, bases] : from.lanes) {
        changed |= (bases & ~into.lanes[lane]) != 0;
        into.lanes[lane] |= bases;
    }
    return changed;
}

class Tracker {
public:
    Tracker(const Program& program, const std::vector<KernelArgument>& arguments, ArgumentLoads loads)
        : program_(program), loads_(std::move(loads)) {
        for (uint32_t i = 0; i < arguments.size() && pointers_.size() < 63; ++i) {
            const KernelArgument& argument = arguments[i];
            if (!argument.isPointer()) continue;
            for (uint32_t at = 0; at < std::min(argument.size, 8u); at += 4)
                basesOfWord_[(argument.offset + at) / 4] = Bases{1} << pointers_.size();
            pointers_.push_back(i);
        }
    }

    std::vector<PointerOrigin> run() {
        const LaneFlow lanes = findLaneFlow(program_);
        const std::vector<BasicBlock>& blocks = lanes.wave.blocks;
        size_t vectors = 0;
        for (const Instruction& instruction : program_.instructions)
            for (const Operand& operand : instruction.operands)
                if (operand.kind == OperandKind::Vector)
                    vectors = std::max<size_t>(vectors, operand.index + operand.count);
        std::vector<State> arriving(blocks.size(), State{std::vector<Bases>(vectors)});
        Worklist work(lanes.wave, Direction::Forward);
        for (uint32_t block; (block = work.take()) != kNoBlock;) {
            const State state = runBlock(blocks[block], arriving[block], nullptr);
            for (uint32_t next : lanes.successors[block])
                if (merge(arriving[next].vector, state.vector)) work.add(next);
            for (uint32_t next : blocks[block].successors)
                if (mergeScalars(arriving[next], state)) work.add(next);
        }
        std::vector<PointerOrigin> origins;
        for (size_t block = 0; block < blocks.size(); ++block) runBlock(blocks[block], arriving[block], &origins);
        return origins;
    }

private:
    Bases basesOfWord(uint32_t word) const {
        const auto found = basesOfWord_.find(word);
        return found == basesOfWord_.end() ? 0 : found->second;
    }

    // With `word`, only that word of an operand that has as many as the result.
    Bases basesOf(const Instruction& instruction, const Operand& operand, const State& state,
                  std::optional<unsigned> word = {}) const {
        if (operand.kind == OperandKind::Constant) return operand.index == 0 ? basesOfWord(operand.value) : kLoaded;
        if (operand.kind == OperandKind::Other) {
            const std::string_view text = instruction.textOf(operand);
            if (contains(text, "PV.")) return forwarded_[slotIndex(after(text, ".")[0])];
            return text.ends_with("PS") ? forwarded_[4] : text.starts_with("LDS_") ? kLoaded : 0;
        }
        Bases bases = 0;
        for (unsigned i = 0; operand.isRegister() && i < operand.count; ++i) {
            if (word && operand.count == instruction.operands[0].count && i != *word) continue;
            bases |=
                operand.kind == OperandKind::Vector ? state.vector[operand.index + i] : state.scalar[operand.index + i];
        }
        return bases;
    }

    static size_t slotIndex(char slot) { return std::string_view("xyzwt").find(slot); }

    Bases computed(const Instruction& instruction, const State& state, unsigned word) const {
        const std::string_view name = instruction.opcode->name;
        if (containsAny(name, {"_cmp", "_cvt", "SET", "_TO_"})) return 0;
        std::array<Bases, 4> sources{};
        size_t count = 0;
        for (const Operand& operand : instruction.operands)
            if (operand.read && operand.textLength != 0 && count < sources.size())
                sources[count++] = basesOf(instruction, operand, state, word);
        if (containsAny(name, {"cndmask", "cselect", "cmov"})) return sources[0] | sources[1];
        if (name.starts_with("CND")) return sources[1] | sources[2];  // After its condition.
        // The distance between two pointers is no pointer.
        if (containsAny(name, {"_sub", "SUB"}) && (sources[0] & ~kLoaded) && (sources[1] & ~kLoaded)) return 0;
        return sumOf(sources);
    }

    Bases resultOf(uint32_t index, const State& state, unsigned word) const {
        const Instruction& instruction = program_.instructions[index];
        if (const auto load = loads_.find(index); load != loads_.end()) return basesOfWord(load->second / 4 + word);
        if (instruction.opcode->memory != MemoryOperation::None) return kLoaded;
        if (instruction.opcode->name != "v_readlane_b32") return computed(instruction, state, word);
        const auto lane = state.lanes.find(instruction.operands[1].index * 64u + instruction.operands[2].value % 64);
        return lane == state.lanes.end() ? 0 : lane->second;
    }

    void report(uint32_t index, const State& state, std::vector<PointerOrigin>& origins) const {
        const Instruction& instruction = program_.instructions[index];
        std::vector<Bases> terms;
        for (const Operand* operand : addressOperands(instruction)) {
            // Of a pair or a descriptor, the low word says most: the high one is often shared or constant.
            Operand low = *operand;
            low.count = 1;
            terms.push_back(basesOf(instruction, low, state));
        }
        const Bases bases = sumOf(terms);
        // An index into a `local` array may be loaded, but a pointer to one hardly ever is.
        if (bases == kLoaded && instruction.opcode->space == AddressSpace::Lds) return;
        if (bases == 0 || loads_.contains(index)) return;
        origins.push_back({index, {}, (bases & kLoaded) != 0});
        for (size_t bit = 0; bit < pointers_.size(); ++bit)
            if (bases >> bit & 1) origins.back().arguments.push_back(pointers_[bit]);
    }

    State runBlock(const BasicBlock& block, State state, std::vector<PointerOrigin>* origins) {
        std::vector<std::pair<Bases*, Bases>> writes;
        for (uint32_t index = block.begin; index < block.end; ++index) {
            const Instruction& instruction = program_.instructions[index];
            const std::vector<Operand>& operands = instruction.operands;
            if (origins) report(index, state, *origins);
            if (instruction.opcode->name == "v_writelane_b32") {
                state.lanes[operands[0].index * 64u + operands[2].value % 64] =
                    basesOf(instruction, operands[1], state);
                continue;
            }
            if (instruction.slot)
                writes.emplace_back(&forwarded_[slotIndex(instruction.slot)], resultOf(index, state, 0));
            for (const Operand& operand : operands) {
                // A second destination is a carry or a mask, except in a dual operation or a fetch.
                const bool isResult = &operand == operands.data() || operand.kind == OperandKind::Vector;
                for (unsigned i = 0; operand.written && i < operand.count; ++i) {
                    Bases& place = operand.kind == OperandKind::Vector ? state.vector[operand.index + i]
                                                                       : state.scalar[operand.index + i];
                    const Bases result = !isResult                        ? 0
                                         : instruction.encoding == "VOPD" ? dualResult(instruction, operand, state)
                                                                          : resultOf(index, state, i);
                    writes.emplace_back(&place, result | (operand.partial ? place : 0));
                }
            }
            if (instruction.bundledWithNext) continue;
            for (const auto& [place, bases] : writes) *place = bases;
            writes.clear();
        }
        return state;
    }

    // Each half of "x :: y" has its own destination and sources.
    Bases dualResult(const Instruction& instruction, const Operand& destination, const State& state) const {
        const size_t divider = instruction.text.find(" :: ");
        const bool isSecond = destination.textBegin > divider;
        std::string_view text = std::string_view(instruction.text).substr(isSecond ? divider + 4 : 0);
        Instruction half{.opcode = &gcnOpcode(takeUntil(text, ' ')), .text = instruction.text};
        for (const Operand& operand : instruction.operands)
            if ((operand.textBegin > divider) == isSecond) half.operands.push_back(operand);
        return computed(half, state, 0);
    }

    const Program& program_;
    ArgumentLoads loads_;
    std::map<uint32_t, Bases> basesOfWord_;  // By word of the argument block.
    std::vector<uint32_t> pointers_;         // The argument that each bit stands for.
    std::array<Bases, 5> forwarded_{};       // VLIW: PV.x to PV.w, and PS.
};

}  // namespace

std::vector<PointerOrigin> findPointerOrigins(const Program& program, const KernelArguments& arguments) {
    if (arguments.access == Access::Unknown || arguments.list.empty()) return {};
    return findPointerOrigins(program, arguments.list, findArgumentLoads(program, arguments));
}

std::vector<PointerOrigin> findPointerOrigins(const Program& program, const std::vector<KernelArgument>& arguments,
                                              ArgumentLoads loads) {
    return Tracker(program, arguments, std::move(loads)).run();
}

}  // namespace gpuscope::decode
