#include "decode/analysis/lane_flow.h"

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using namespace text;

constexpr uint32_t kNone = UINT32_MAX;
constexpr uint16_t kUnknownMask = UINT16_MAX;

bool writesExec(const Instruction& instruction) { return instruction.writesScalar(sgpr::kExec); }

bool isMask(const Operand& operand) { return operand.kind == OperandKind::Scalar && operand.index < sgpr::kExec; }

// Follows the stack of open regions through the blocks. A region opens where EXEC loses lanes, and is known by the SGPR
// that remembers them. It closes where EXEC gets that register back.
class ExecRegions {
public:
    ExecRegions(const Program& program, LaneFlow& lanes)
        : all_(program.instructions),
          lanes_(lanes),
          blocks_(lanes.wave.blocks),
          topAtEnd_(blocks_.size(), kNone),
          parksAll_(blocks_.size()),
          resumed_(blocks_.size()) {}

    void find() {
        for (uint32_t block : lanes_.wave.order) visit(block);
        for (uint32_t block = 0; block < blocks_.size(); ++block) dropWaveOnlyEdges(block);
    }

private:
    struct Region {
        uint32_t parent, depth, from;
        uint16_t mask;
    };

    uint32_t depth(uint32_t region) const { return region == kNone ? 0 : regions_[region].depth; }

    void visit(uint32_t block) {
        block_ = block;
        top_ = kNone;
        for (uint32_t from : blocks_[block].predecessors)
            if (depth(topAtEnd_[from]) > depth(top_)) top_ = topAtEnd_[from];
        for (uint32_t i = blocks_[block].begin; i + 1 < blocks_[block].end; ++i) followMask(all_[i]);
        const Instruction& last = all_[blocks_[block].end - 1];
        writesExec(last) ? changeExec(last) : followMask(last);
        topAtEnd_[block] = top_;
    }

    // s_xor_b64 else, exec, saved: the lanes for the other side move to a new register.
    void followMask(const Instruction& instruction) {
        if (top_ == kNone || !instruction.opcode->name.starts_with("s_xor_b")) return;
        if (!instruction.readsScalar(sgpr::kExec) || !instruction.readsScalar(regions_[top_].mask)) return;
        Region renamed = regions_[top_];
        renamed.mask = instruction.operands[0].index;
        top_ = uint32_t(regions_.size());
        regions_.push_back(renamed);
    }

    void open(uint16_t mask, bool allLanes = false) {
        regions_.push_back({top_, depth(top_) + 1, block_, mask});
        top_ = uint32_t(regions_.size() - 1);
        parksAll_[block_] = allLanes;
    }

    uint32_t regionWith(uint16_t mask) const {
        constexpr int kMostNested = 64;
        uint32_t region = top_;
        for (int i = 0; i < kMostNested && region != kNone; ++i, region = regions_[region].parent)
            if (regions_[region].mask == mask) return region;
        return kNone;
    }

    // Inner regions close with it: LLVM drops a restore that another follows. A mask that was copied or spilled matches
    // none, and then it is the innermost.
    void close(uint16_t mask) {
        const uint32_t matched = regionWith(mask);
        const uint32_t remaining = depth(matched == kNone ? top_ : matched);
        for (; top_ != kNone && depth(top_) >= remaining; top_ = regions_[top_].parent) {
            if (block_ + 1 == blocks_.size()) continue;
            lanes_.parkings.push_back({block_ + 1, regions_[top_].from});
            resumed_[regions_[top_].from] = true;
        }
    }

    template <class Test>
    const Instruction* lastInBlock(Test test) const {
        for (uint32_t i = blocks_[block_].end - 1; i-- > blocks_[block_].begin;)
            if (test(all_[i])) return &all_[i];
        return nullptr;
    }

    uint16_t savedExec() const {
        const Instruction* save = lastInBlock([](const Instruction& each) {
            return each.opcode->name.starts_with("s_mov_b") && each.operands[1].isScalar(sgpr::kExec);
        });
        return save ? save->operands[0].index : kUnknownMask;
    }

    const Instruction* endOfPreviousBlock() const { return block_ == 0 ? nullptr : &all_[blocks_[block_].begin - 1]; }

    // LLVM's `else` is s_or_saveexec and then s_xor. Unless vector code lies between, the two just swap the lanes.
    bool completesElse(uint16_t mask) const {
        const Instruction* before = endOfPreviousBlock();
        return before && before->opcode->name.starts_with("s_or_saveexec") && before->operands[0].isScalar(mask) &&
               !lastInBlock([](const Instruction& each) { return each.opcode->readsExec; });
    }

    void moveToExec(uint16_t mask) {
        const Instruction* before = endOfPreviousBlock();
        const bool endsWholeWave = before && contains(before->opcode->name, "or_saveexec") &&
                                   before->operands[0].isScalar(mask) && !isMask(before->operands[1]);
        const Instruction* source = lastInBlock([&](const Instruction& each) { return each.writesScalar(mask); });
        if (source && source->opcode->name.starts_with("s_and")) return open(savedExec());
        if (!endsWholeWave) close(mask);
    }

    void changeExec(const Instruction& instruction) {
        const std::string_view name = instruction.opcode->name;
        const std::vector<Operand>& operands = instruction.operands;
        const bool andsNot = startsWithAny(name, {"s_andn2_", "s_and_not1_"});
        if (name.starts_with("v_cmp")) return open(savedExec());
        if (contains(name, "saveexec")) {
            const bool widens = andsNot || name.starts_with("s_or_");
            if (widens && isMask(operands[1])) close(operands[1].index);
            if (name.starts_with("s_and")) open(operands[0].index, andsNot);
            return;
        }
        if (name.starts_with("s_mov_b") && isMask(operands[1])) return moveToExec(operands[1].index);
        if (!startsWithAny(name, {"s_and", "s_or_b", "s_xor_b"}) || !instruction.readsScalar(sgpr::kExec)) return;
        const bool execFirst = operands[1].isScalar(sgpr::kExec);
        const Operand& mask = operands[execFirst ? 2 : 1];
        if (!isMask(mask)) return;
        if (name.starts_with("s_or_b")) return close(mask.index);
        const bool isXor = name.starts_with("s_xor_b");
        if (isXor && completesElse(mask.index) && !lanes_.parkings.empty() && lanes_.parkings.back().resume == block_) {
            for (auto each = lanes_.parkings.rbegin(); each != lanes_.parkings.rend() && each->resume == block_; ++each)
                each->resume = std::min<uint32_t>(block_ + 1, uint32_t(blocks_.size() - 1));
            return open(mask.index, true);
        }
        const bool swaps = (isXor || (andsNot && !execFirst)) && regionWith(mask.index) != kNone;
        if (swaps) close(mask.index);
        open(isXor || andsNot ? mask.index : savedExec(), swaps);
    }

    // A branch on EXEC being zero is taken by a wave, never by a lane that runs.
    void dropWaveOnlyEdges(uint32_t block) {
        std::vector<uint32_t>& successors = lanes_.successors[block];
        if (parksAll_[block] && resumed_[block]) successors.clear();
        if (successors.size() != 2 || topAtEnd_[block] == kNone || !resumed_[regions_[topAtEnd_[block]].from]) return;
        const std::string& name = all_[blocks_[block].end - 1].opcode->name;
        if (name == "s_cbranch_execz") successors.pop_back();
        if (name == "s_cbranch_execnz") successors.erase(successors.begin());
    }

    const std::vector<Instruction>& all_;
    LaneFlow& lanes_;
    const std::vector<BasicBlock>& blocks_;
    std::vector<Region> regions_;
    std::vector<uint32_t> topAtEnd_;
    std::vector<bool> parksAll_;
    std::vector<bool> resumed_;
    uint32_t block_ = 0;
    uint32_t top_ = kNone;
};

void findVliwParkings(const Program& program, LaneFlow& lanes) {
    const std::vector<BasicBlock>& blocks = lanes.wave.blocks;
    for (uint32_t block = 0; block + 1 < blocks.size(); ++block) {
        const Instruction& last = program.instructions[blocks[block].end - 1];
        const std::string_view name = last.opcode->name;
        if (name == "LOOP_START_DX10") lanes.successors[block] = {block + 1};
        if (last.target == kNoInstruction || !isAnyOf(name, {"JUMP", "ELSE", "LOOP_BREAK", "LOOP_CONTINUE"})) continue;
        // A JUMP names its ELSE and a break its LOOP_END, and the lanes resume after that.
        const bool resumesAfter = name == "LOOP_BREAK" || program.instructions[last.target].opcode->name == "ELSE";
        const uint32_t resume = lanes.wave.blockOf(last.target) + (resumesAfter && name != "ELSE");
        if (resume == blocks.size()) continue;
        lanes.successors[block].assign(name == "JUMP", block + 1);
        lanes.parkings.push_back({resume, block});
    }
}

}  // namespace

LaneFlow findLaneFlow(const Program& program) {
    LaneFlow lanes{findControlFlow(program, writesExec)};
    for (const BasicBlock& block : lanes.wave.blocks) lanes.successors.push_back(block.successors);
    program.isVliw() ? findVliwParkings(program, lanes) : ExecRegions(program, lanes).find();
    std::ranges::sort(lanes.parkings);
    for (const Parking& parking : lanes.parkings) lanes.successors[parking.from].push_back(parking.resume);
    return lanes;
}

}  // namespace gpuscope::decode
