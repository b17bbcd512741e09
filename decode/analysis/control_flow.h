// A program's basic blocks and loops.
#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "decode/isa/program.h"

namespace gpuscope::decode {

constexpr uint32_t kNoBlock = UINT32_MAX;
constexpr uint32_t kNoLoop = UINT32_MAX;

// Analyses keep a few kilobytes for each block.
constexpr size_t kMaxBlocks = 500000;

struct BasicBlock {
    uint32_t begin = 0;  // Instructions [begin, end).
    uint32_t end = 0;
    std::vector<uint32_t> successors;  // A call has two: the function, and the place that it returns to.
    std::vector<uint32_t> predecessors;
    uint32_t loop = kNoLoop;  // The innermost one.
    uint32_t rank = 0;        // Its place in `order`.
};

struct Loop {
    uint32_t header = 0;  // Block.
    uint32_t parent = kNoLoop;
    uint32_t depth = 1;
    uint32_t instructions = 0;  // These two include inner loops.
    uint32_t bytes = 0;
};

struct ControlFlow {
    std::vector<BasicBlock> blocks;  // In program order.
    std::vector<Loop> loops;         // Inner ones before those that hold them.
    // Reverse postorder from the entry, then from each block that it does not reach.
    std::vector<uint32_t> order;

    uint32_t blockOf(uint32_t instruction) const;
    uint32_t loopDepth(uint32_t instruction) const;
};

// `alsoEndsBlock` asks for finer blocks than branches alone make. Throws for more than kMaxBlocks.
ControlFlow findControlFlow(const Program& program, bool (*alsoEndsBlock)(const Instruction&) = nullptr);

enum class Direction : uint8_t { Forward, Backward };

// The blocks that a data-flow analysis must still visit, in the order that settles it soonest. It starts full.
class Worklist {
public:
    Worklist(const ControlFlow& flow, Direction direction);

    void add(uint32_t block);
    // kNoBlock when it is empty.
    uint32_t take();

private:
    uint32_t turn(uint32_t rank) const;

    const ControlFlow& flow_;
    Direction direction_;
    std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> turns_;
    std::vector<bool> waiting_;
};

}  // namespace gpuscope::decode
