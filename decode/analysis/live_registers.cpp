#include "decode/analysis/live_registers.h"

#include <algorithm>
#include <map>

#include "decode/analysis/lane_flow.h"
#include "decode/analysis/register_set.h"
#include "decode/isa/vliw_decoder.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using Sets = std::vector<RegisterSet>;

// Of one instruction, a VLIW bundle or a block.
struct Effect {
    RegisterSet read;  // Before any write of its own.
    RegisterSet written;
    RegisterSet replaced;     // Written whole.
    RegisterSet surelyInput;  // Read by name, and not even partly written before.
};

// An operation of three sources must write somewhere. Where only PV or PS carries its result on, Mesa names R123
// without declaring it, and the hardware drops the write.
unsigned vliwLimit(const Program& program) {
    constexpr unsigned kLast = (kFirstClauseTemporary - 1) * 4;
    for (const Instruction& instruction : program.instructions)
        for (const Operand& operand : instruction.operands)
            if (operand.kind == OperandKind::Vector && operand.read && operand.index - kLast < 4) return kLast + 4;
    return kLast;
}

class FileAnalysis {
public:
    FileAnalysis(const Program& program, const LaneFlow& lanes, OperandKind file)
        : program_(program),
          lanes_(lanes),
          blocks_(lanes.wave.blocks),
          file_(file),
          limit_(!isVector()        ? sgpr::kGeneralCount
                 : program.isVliw() ? vliwLimit(program)
                                    : 256) {}

    LiveFile run(std::optional<unsigned> inputs) {
        for (const BasicBlock& block : blocks_) effects_.push_back(effectOfBlock(block));
        solveNeeded();
        parked_.resize(blocks_.size());
        if (isVector()) holdParkedLanes();
        solveDefined(inputs);
        result_.counts.resize(program_.instructions.size());
        result_.ranges.resize(kVectorRegisterCount);
        for (uint32_t block = 0; block < blocks_.size(); ++block) record(block);
        previous_.forEach([&](unsigned i) { result_.ranges[i].back().last = blocks_.back().end - 1; });
        while (!result_.ranges.empty() && result_.ranges.back().empty()) result_.ranges.pop_back();
        result_.used = uint32_t(program_.isVliw() ? (result_.ranges.size() + 3) / 4 : result_.ranges.size());
        return std::move(result_);
    }

private:
    bool isVector() const { return file_ == OperandKind::Vector; }

    const std::vector<uint32_t>& successors(uint32_t block) const {
        return isVector() ? lanes_.successors[block] : blocks_[block].successors;
    }

    // Moves `at` past the instruction, or past its bundle.
    Effect effectOfNext(uint32_t& at) const {
        Effect effect;
        do {
            for (const Operand& operand : program_.instructions[at].operands) {
                if (operand.kind != file_ || operand.index + operand.count > limit_) continue;
                if (operand.read) effect.read.add(operand.index, operand.count);
                if (operand.read && !operand.relative) effect.surelyInput.add(operand.index, operand.count);
                if (operand.written) effect.written.add(operand.index, operand.count);
                if (operand.written && !operand.partial) effect.replaced.add(operand.index, operand.count);
            }
        } while (program_.instructions[at++].bundledWithNext);
        return effect;
    }

    Effect effectOfBlock(const BasicBlock& block) const {
        Effect total;
        for (uint32_t at = block.begin; at < block.end;) {
            const Effect effect = effectOfNext(at);
            total.read |= effect.read - total.replaced;
            total.surelyInput |= effect.surelyInput - total.written;
            total.written |= effect.written;
            total.replaced |= effect.replaced;
        }
        return total;
    }

    RegisterSet neededAfter(uint32_t block) const {
        RegisterSet needed;
        for (uint32_t next : successors(block)) needed |= needed_[next];
        return needed;
    }

    void solveNeeded() {
        std::vector<std::vector<uint32_t>> predecessors(blocks_.size());
        for (uint32_t block = 0; block < blocks_.size(); ++block)
            for (uint32_t next : successors(block)) predecessors[next].push_back(block);
        needed_.resize(blocks_.size());
        Worklist work(lanes_.wave, Direction::Backward);
        for (uint32_t block; (block = work.take()) != kNoBlock;) {
            const RegisterSet needed = effects_[block].read | (neededAfter(block) - effects_[block].replaced);
            if (needed == needed_[block]) continue;
            needed_[block] = needed;
            for (uint32_t from : predecessors[block]) work.add(from);
        }
    }

    // What parked lanes need when they resume stays live in every block that the wave runs meanwhile.
    void holdParkedLanes() {
        // Enough for any nesting that a compiler makes. Past it, holding a value everywhere is still safe.
        size_t budget = 128 * blocks_.size();
        RegisterSet everywhere;
        std::vector<uint32_t> visitedFor(blocks_.size(), kNoBlock);
        std::vector<uint32_t> pending;
        for (const auto& [resume, from] : lanes_.parkings) {
            for (pending = blocks_[from].successors; !pending.empty() && budget > 0;) {
                const uint32_t block = pending.back();
                pending.pop_back();
                if (block == resume || std::exchange(visitedFor[block], resume) == resume) continue;
                --budget;
                parked_[block] |= needed_[resume];
                pending.insert(pending.end(), blocks_[block].successors.begin(), blocks_[block].successors.end());
            }
            if (budget == 0) everywhere |= needed_[resume];
        }
        for (RegisterSet& parked : parked_) parked |= everywhere;
    }

    // Code also reads registers that hold nothing: the unused half of a pair, or a variable that only one side of an
    // `if` sets. They must not be live all the way back to the entry, so liveness is cut to where a value may exist.
    // The hardware fills registers from 0 up, as far as the last that is read before any write.
    void solveDefined(std::optional<unsigned> knownInputs) {
        defined_.resize(blocks_.size());
        unsigned inputs = isVector() ? 3 : 0;
        for (uint32_t block : lanes_.wave.order) {
            (effects_[block].surelyInput - defined_[block]).forEach([&](unsigned i) {
                inputs = std::max(inputs, i + 1);
            });
            for (uint32_t next : blocks_[block].successors) defined_[next] |= defined_[block] | effects_[block].written;
        }
        RegisterSet filled;
        filled.add(0, knownInputs.value_or(inputs));
        for (RegisterSet& defined : defined_) defined |= filled;
        Worklist work(lanes_.wave, Direction::Forward);
        for (uint32_t block; (block = work.take()) != kNoBlock;) {
            for (uint32_t next : blocks_[block].successors) {
                const RegisterSet defined = defined_[next] | defined_[block] | effects_[block].written;
                if (std::exchange(defined_[next], defined) != defined) work.add(next);
            }
        }
    }

    void record(uint32_t block) {
        steps_.clear();
        for (uint32_t at = blocks_[block].begin; at < blocks_[block].end;) {
            const uint32_t first = at;
            const Effect effect = effectOfNext(at);
            steps_.push_back({first, at, effect.read, effect.written, effect.replaced});
        }
        RegisterSet needed = neededAfter(block);
        for (auto step = steps_.rbegin(); step != steps_.rend(); ++step)
            step->needed = needed = step->needed | (needed - step->replaced);
        RegisterSet defined = defined_[block];
        for (const Step& step : steps_) {
            const RegisterSet arriving = (step.needed | parked_[block]) & defined;
            const RegisterSet live = arriving | step.written;
            const RegisterSet continuing = previous_ & arriving;
            (previous_ - continuing).forEach([&](unsigned i) { result_.ranges[i].back().last = step.begin - 1; });
            (live - continuing).forEach([&](unsigned i) { result_.ranges[i].push_back({step.begin, step.begin}); });
            previous_ = live;
            defined |= step.written;
            const unsigned count = live.count(program_.isVliw());
            std::fill(&result_.counts[step.begin], result_.counts.data() + step.end, uint16_t(count));
            if (count > result_.peak) result_.peakInstruction = step.begin;
            result_.peak = std::max(result_.peak, count);
        }
    }

    struct Step {
        uint32_t begin, end;
        RegisterSet needed, written, replaced;
    };

    const Program& program_;
    const LaneFlow& lanes_;
    const std::vector<BasicBlock>& blocks_;
    OperandKind file_;
    unsigned limit_;
    std::vector<Effect> effects_;
    Sets needed_, parked_, defined_;  // At the start of each block.
    std::vector<Step> steps_;
    RegisterSet previous_;
    LiveFile result_;
};

}  // namespace

std::vector<uint16_t> LiveFile::liveAt(uint32_t instruction) const {
    std::vector<uint16_t> live;
    for (size_t i = 0; i < ranges.size(); ++i) {
        const auto range = std::ranges::lower_bound(ranges[i], instruction, {}, &LiveRange::last);
        if (range != ranges[i].end() && range->first <= instruction) live.push_back(uint16_t(i));
    }
    return live;
}

LiveRegisters findLiveRegisters(const Program& program, bool isCompute) {
    const LaneFlow lanes = findLaneFlow(program);
    const unsigned ids = program.isVliw() ? 8 : 3;  // R0 and R1, or v0 to v2.
    return {FileAnalysis(program, lanes, OperandKind::Vector).run(isCompute ? std::optional(ids) : std::nullopt),
            FileAnalysis(program, lanes, OperandKind::Scalar).run(std::nullopt)};
}

std::vector<LiveValue> liveValuesAt(const Program& program, const LiveFile& vectors, uint32_t instruction) {
    const std::vector<Instruction>& all = program.instructions;
    while (all[instruction].bundledWithNext) ++instruction;
    std::vector<uint32_t> above(kVectorRegisterCount, kNoInstruction);
    std::vector<uint32_t> below = above;
    for (uint32_t i = 0; i < all.size(); ++i) {
        for (const Operand& operand : all[i].operands) {
            if (operand.kind != OperandKind::Vector || !operand.written) continue;
            for (unsigned k = operand.index; k < operand.index + operand.count; ++k)
                i <= instruction ? above[k] = i : below[k] = std::min(below[k], i);
        }
    }
    std::map<uint32_t, LiveValue> byAge;
    for (uint16_t index : vectors.liveAt(instruction)) {
        const LiveRange& range = *std::ranges::lower_bound(vectors.ranges[index], instruction, {}, &LiveRange::last);
        uint32_t writer = above[index];
        // A sum is better known by what adds to it than by the move that clears it.
        const bool isMove =
            writer != kNoInstruction && text::isAnyOf(all[writer].opcode->name, {"v_mov_b32", "v_dual_mov_b32", "MOV"});
        if (writer == kNoInstruction ? range.first > 0 : isMove && below[index] <= range.last) writer = below[index];
        LiveValue& value = byAge[writer + 1];
        value.writer = writer;
        value.registers.push_back(index);
    }
    std::vector<LiveValue> values;
    for (auto& [age, value] : byAge) values.push_back(std::move(value));
    return values;
}

}  // namespace gpuscope::decode
