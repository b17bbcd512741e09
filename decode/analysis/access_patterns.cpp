#include "decode/analysis/access_patterns.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "decode/analysis/memory_operands.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

// A register's value, as an unknown plus a constant.
struct Sum {
    uint64_t unknown = 0;
    int64_t constant = 0;
};

class BlockAddresses {
public:
    struct Member {
        int64_t offset;
        uint32_t instruction;
        auto operator<=>(const Member&) const = default;
    };
    // The opcode, the width, and the unknowns of the address.
    using Key = std::tuple<std::string_view, uint32_t, std::vector<uint64_t>>;

    void add(uint32_t index, const Instruction& instruction, bool hasScratch) {
        const Opcode& opcode = *instruction.opcode;
        const bool isPlain = opcode.memory == MemoryOperation::Load || opcode.memory == MemoryOperation::Store;
        const bool hasFixedWidth =
            opcode.accessBytes > 0 || (instruction.encoding == "VTX" && instruction.modifier("format"));
        // Scratch is interleaved between lanes by words, so it cannot be read wider. It is reached through a buffer.
        const bool mayBeScratch = hasScratch && opcode.name.starts_with("buffer_") && !instruction.modifier("addr64");
        if (isPlain && opcode.type == InstructionClass::VectorMemory && hasFixedWidth && !mayBeScratch)
            addAccess(index, instruction);
        const std::optional<Sum> sum = resultOf(instruction);
        for (const Operand& operand : instruction.operands)
            for (unsigned i = 0; operand.written && i < operand.count; ++i) values_[keyOf(operand) + i] = {++unknowns_};
        if (sum) values_[keyOf(instruction.operands[0])] = *sum;
    }

    std::map<Key, std::vector<Member>> groups;

private:
    static uint32_t keyOf(const Operand& operand) { return uint32_t(operand.kind) << 16 | operand.index; }

    Sum valueOf(const Operand& operand) {
        if (!operand.isRegister()) return {0, operand.kind == OperandKind::Integer ? int32_t(operand.value) : 0};
        return values_.try_emplace(keyOf(operand), Sum{++unknowns_}).first->second;
    }

    std::optional<Sum> resultOf(const Instruction& instruction) {
        const std::string_view name = instruction.opcode->name;
        const bool adds =
            isAnyOf(name, {"v_add_u32", "v_add_i32", "v_add_co_u32", "v_add_nc_u32", "s_add_u32", "s_add_i32"});
        if ((!adds && name != "v_mov_b32" && name != "s_mov_b32") || contains(instruction.text, "_sel:"))
            return std::nullopt;
        Sum sum;
        for (const Operand& operand : instruction.operands) {
            if (!operand.read || operand.textLength == 0) continue;
            const Sum term = valueOf(operand);
            if (sum.unknown && term.unknown) return std::nullopt;
            sum = {sum.unknown | term.unknown, sum.constant + term.constant};
        }
        return sum;
    }

    void addAccess(uint32_t index, const Instruction& instruction) {
        Key key{
            instruction.opcode->name, accessBytes(instruction), {uint64_t(instruction.numericModifier("resource"))}};
        int64_t offset = instruction.numericModifier("offset");
        const std::vector<const Operand*> operands = addressOperands(instruction);
        for (const Operand* operand : operands) {
            const Sum term = valueOf(*operand);
            std::get<2>(key).push_back(term.unknown);
            offset += term.constant;
        }
        if (!operands.empty()) groups[key].push_back({offset, index});
    }

    std::map<uint32_t, Sum> values_;
    uint64_t unknowns_ = 0;
};

bool isFullMultiply(const Instruction& instruction) {
    const auto isLarge = [](const Operand& operand) {
        return operand.kind == OperandKind::Integer && std::abs(int64_t{int32_t(operand.value)}) >= 1 << 23;
    };
    return startsWithAny(instruction.opcode->name,
                         {"v_mul_lo_u32", "v_mul_lo_i32", "v_mad_u64_u32", "v_mad_i64_i32", "MULLO_"}) &&
           std::ranges::none_of(instruction.operands, isLarge);
}

// The multiply inside get_global_id is not the programmer's to change. It takes the group's size from R600's launch
// constants, and on GCN has only scalars, or a copy of one, for factors.
bool multipliesLaunchValues(const Program& program, uint32_t multiply) {
    constexpr uint32_t kLaunchWords = 9;
    constexpr uint32_t kReach = 32;
    const std::span factors = std::span(program.instructions[multiply].operands)
                                  .subspan(program.instructions[multiply].opcode->destinations)
                                  .first(2);
    if (program.isVliw()) {
        return std::ranges::any_of(program.instructions[multiply].operands, [](const Operand& each) {
            return each.kind == OperandKind::Constant && each.index == 0 && each.value < kLaunchWords;
        });
    }
    return std::ranges::all_of(factors, [&](const Operand& factor) {
        for (uint32_t i = multiply; factor.kind == OperandKind::Vector && i-- > 0 && multiply - i < kReach;) {
            if (program.instructions[i + 1].labelled) break;
            const std::vector<Operand>& earlier = program.instructions[i].operands;
            const auto writes = [&](const Operand& each) {
                return each.written && each.kind == factor.kind && unsigned(factor.index - each.index) < each.count;
            };
            if (std::ranges::any_of(earlier, writes))
                return program.instructions[i].opcode->name.ends_with("mov_b32") &&
                       earlier[1].kind == OperandKind::Scalar;
        }
        return factor.kind != OperandKind::Vector;
    });
}

// Follows products through vector registers, down the listing.
class Products {
public:
    using Multiplies = std::vector<uint32_t>;

    void add(uint32_t index, const Instruction& instruction, bool isMultiply) {
        for (const Operand* operand : addressOperands(instruction))
            for (uint32_t multiply : heldBy(instruction, *operand)) inAddresses.insert(multiply);
        Multiplies result(isMultiply, index);
        for (const Operand& operand : instruction.operands) {
            if (!operand.read || instruction.opcode->type != InstructionClass::VectorAlu) continue;
            for (uint32_t multiply : heldBy(instruction, operand))
                if (result.size() < kMostFollowed && std::ranges::count(result, multiply) == 0)
                    result.push_back(multiply);
        }
        for (const Operand& operand : instruction.operands)
            if (operand.kind == OperandKind::Vector && operand.written)
                std::fill_n(&registers_[operand.index], operand.count, result);
        if (instruction.slot) bundle_[instruction.slot] = result;
        if (instruction.slot && !instruction.bundledWithNext) forwarded_ = std::exchange(bundle_, {});
    }

    std::set<uint32_t> inAddresses;

private:
    static constexpr size_t kMostFollowed = 4;

    const Multiplies& heldBy(const Instruction& instruction, const Operand& operand) {
        if (operand.kind == OperandKind::Vector) return registers_[operand.index];
        const std::string_view text = instruction.textOf(operand);
        return forwarded_[text == "PS" ? 't' : text.starts_with("PV.") ? text.back() : '\0'];
    }

    std::vector<Multiplies> registers_{kVectorRegisterCount};
    std::map<char, Multiplies> bundle_, forwarded_;  // VLIW: by slot, of this bundle and of the one before.
};

}  // namespace

std::vector<SplitAccess> findSplitAccesses(const Program& program, const ControlFlow& flow, bool hasScratch) {
    constexpr uint32_t kWidest = 16;
    std::vector<SplitAccess> found;
    for (const BasicBlock& block : flow.blocks) {
        BlockAddresses addresses;
        for (uint32_t i = block.begin; i < block.end; ++i) addresses.add(i, program.instructions[i], hasScratch);
        for (auto& [key, members] : addresses.groups) {
            const uint32_t bytes = std::get<1>(key);
            std::ranges::sort(members);
            for (size_t first = 0, end = 0; first < members.size() && bytes * 2 <= kWidest; first = end) {
                SplitAccess run{{members[first].instruction}, bytes};
                for (end = first + 1; end < members.size() && members[end].offset == members[end - 1].offset + bytes;
                     ++end)
                    run.instructions.push_back(members[end].instruction);
                if (run.instructions.size() > 1) found.push_back(std::move(run));
            }
        }
    }
    std::ranges::sort(found, {}, &SplitAccess::instructions);
    return found;
}

std::vector<uint32_t> findIndexMultiplies(const Program& program) {
    Products products;
    for (uint32_t i = 0; i < program.instructions.size(); ++i) {
        const Instruction& instruction = program.instructions[i];
        products.add(i, instruction, isFullMultiply(instruction) && !multipliesLaunchValues(program, i));
    }
    return {products.inAddresses.begin(), products.inAddresses.end()};
}

}  // namespace gpuscope::decode
