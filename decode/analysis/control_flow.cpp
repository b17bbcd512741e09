#include "decode/analysis/control_flow.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace gpuscope::decode {
namespace {

void cutBlocks(const Program& program, bool (*alsoEndsBlock)(const Instruction&), ControlFlow& flow) {
    const std::vector<Instruction>& all = program.instructions;
    for (uint32_t begin = 0, end = 1; end <= all.size(); ++end) {
        const Instruction& last = all[end - 1];
        if (end == all.size() || all[end].labelled || last.flow != Flow::Next ||
            (alsoEndsBlock && alsoEndsBlock(last))) {
            flow.blocks.push_back({begin, end});
            begin = end;
        }
    }
    if (flow.blocks.size() > kMaxBlocks)
        throw std::runtime_error(
            fmt::format("the code has more than {} basic blocks, which is too many to analyse", kMaxBlocks));
    for (uint32_t from = 0; from < flow.blocks.size(); ++from) {
        const Instruction& last = all[flow.blocks[from].end - 1];
        std::vector<uint32_t>& successors = flow.blocks[from].successors;
        if (last.flow != Flow::Jump && last.flow != Flow::End && from + 1 < flow.blocks.size())
            successors.push_back(from + 1);
        if (last.target != kNoInstruction && (successors.empty() || last.target != flow.blocks[from].end))
            successors.push_back(flow.blockOf(last.target));
        for (uint32_t to : successors) flow.blocks[to].predecessors.push_back(from);
    }
}

struct DepthFirstTree {
    std::vector<uint32_t> preorder;
    std::vector<uint32_t> entered;  // A block's place in `preorder`.
    std::vector<uint32_t> left;     // The place after its last descendant.

    bool isAncestor(uint32_t a, uint32_t b) const { return entered[a] <= entered[b] && entered[b] < left[a]; }
};

DepthFirstTree orderBlocks(ControlFlow& flow) {
    const size_t count = flow.blocks.size();
    DepthFirstTree tree{{}, std::vector(count, kNoBlock), std::vector(count, kNoBlock)};
    std::vector<std::pair<uint32_t, size_t>> path;  // Each block, and how many successors it has left.
    const auto enter = [&](uint32_t block) {
        if (tree.entered[block] != kNoBlock) return;
        tree.entered[block] = uint32_t(tree.preorder.size());
        tree.preorder.push_back(block);
        path.emplace_back(block, flow.blocks[block].successors.size());
    };
    for (uint32_t root = 0; root < count; ++root) {
        const auto firstNew = ptrdiff_t(flow.order.size());
        for (enter(root); !path.empty();) {
            auto& [block, remaining] = path.back();
            if (remaining > 0) {
                enter(flow.blocks[block].successors[--remaining]);
                continue;
            }
            tree.left[block] = uint32_t(tree.preorder.size());
            flow.order.push_back(block);
            path.pop_back();
        }
        std::reverse(flow.order.begin() + firstNew, flow.order.end());
    }
    for (uint32_t rank = 0; rank < count; ++rank) flow.blocks[flow.order[rank]].rank = rank;
    return tree;
}

// Havlak, "Nesting of reducible and irreducible loops" (1997): from the innermost header out, walk back from the
// edges that return to it, and let the header stand for all that the walk meets.
void findLoops(const DepthFirstTree& tree, ControlFlow& flow) {
    std::vector<uint32_t> standIns(flow.blocks.size());
    std::iota(standIns.begin(), standIns.end(), 0);
    const auto standIn = [&](uint32_t block) {
        while (standIns[block] != block) block = standIns[block] = standIns[standIns[block]];
        return block;
    };
    std::vector<uint32_t> pending;
    for (size_t place = tree.preorder.size(); place-- > 0;) {
        const uint32_t header = tree.preorder[place];
        const auto walkBackFrom = [&](uint32_t block) {
            for (uint32_t from : flow.blocks[block].predecessors)
                if (tree.isAncestor(header, from)) pending.push_back(from);
        };
        walkBackFrom(header);
        if (pending.empty()) continue;
        const uint32_t loop = flow.blocks[header].loop = uint32_t(flow.loops.size());
        flow.loops.push_back({header});
        while (!pending.empty()) {
            const uint32_t member = standIn(pending.back());
            pending.pop_back();
            if (member == header) continue;
            standIns[member] = header;
            uint32_t& inner = flow.blocks[member].loop;
            (inner == kNoLoop ? inner : flow.loops[inner].parent) = loop;
            walkBackFrom(member);
        }
    }
}

void measureLoops(const Program& program, ControlFlow& flow) {
    for (const BasicBlock& block : flow.blocks) {
        if (block.loop == kNoLoop) continue;
        flow.loops[block.loop].instructions += block.end - block.begin;
        for (uint32_t i = block.begin; i < block.end; ++i) flow.loops[block.loop].bytes += program.instructions[i].size;
    }
    for (const Loop& loop : flow.loops) {
        if (loop.parent == kNoLoop) continue;
        flow.loops[loop.parent].instructions += loop.instructions;
        flow.loops[loop.parent].bytes += loop.bytes;
    }
    for (auto loop = flow.loops.rbegin(); loop != flow.loops.rend(); ++loop)
        if (loop->parent != kNoLoop) loop->depth = flow.loops[loop->parent].depth + 1;
}

}  // namespace

uint32_t ControlFlow::blockOf(uint32_t instruction) const {
    return uint32_t(std::ranges::upper_bound(blocks, instruction, {}, &BasicBlock::end) - blocks.begin());
}

uint32_t ControlFlow::loopDepth(uint32_t instruction) const {
    const uint32_t loop = blocks[blockOf(instruction)].loop;
    return loop == kNoLoop ? 0 : loops[loop].depth;
}

ControlFlow findControlFlow(const Program& program, bool (*alsoEndsBlock)(const Instruction&)) {
    ControlFlow flow;
    cutBlocks(program, alsoEndsBlock, flow);
    findLoops(orderBlocks(flow), flow);
    measureLoops(program, flow);
    return flow;
}

Worklist::Worklist(const ControlFlow& flow, Direction direction)
    : flow_(flow), direction_(direction), waiting_(flow.blocks.size(), true) {
    for (uint32_t i = 0; i < flow.blocks.size(); ++i) turns_.push(i);
}

uint32_t Worklist::turn(uint32_t rank) const {
    return direction_ == Direction::Forward ? rank : uint32_t(flow_.order.size()) - 1 - rank;
}

void Worklist::add(uint32_t block) {
    if (!waiting_[block]) turns_.push(turn(flow_.blocks[block].rank));
    waiting_[block] = true;
}

uint32_t Worklist::take() {
    if (turns_.empty()) return kNoBlock;
    const uint32_t block = flow_.order[turn(turns_.top())];
    turns_.pop();
    waiting_[block] = false;
    return block;
}

}  // namespace gpuscope::decode
