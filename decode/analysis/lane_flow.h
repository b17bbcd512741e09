// The paths that one lane can take through a program, as opposed to the path of its wave.
//
// A wave runs both sides of a divergent `if`, while each lane is parked for one of them. This recovers where lanes are
// parked and where they resume: from the EXEC idioms of LLVM and ACO, or from the structured control flow of R600.
#pragma once

#include "decode/analysis/control_flow.h"

namespace gpuscope::decode {

struct Parking {
    uint32_t resume = 0;  // The block that the lanes run next.
    uint32_t from = 0;    // The block at whose end they stop.

    auto operator<=>(const Parking&) const = default;
};

struct LaneFlow {
    ControlFlow wave;                               // Its blocks also end wherever EXEC changes.
    std::vector<std::vector<uint32_t>> successors;  // Of each block, for one lane.
    std::vector<Parking> parkings;                  // Sorted.
};

LaneFlow findLaneFlow(const Program& program);

}  // namespace gpuscope::decode
