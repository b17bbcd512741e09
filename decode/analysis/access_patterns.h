// Patterns in how code forms addresses.
#pragma once

#include "decode/analysis/control_flow.h"

namespace gpuscope::decode {

// Narrow loads, or stores, of one block that lie side by side in memory and would fit one wider access.
struct SplitAccess {
    std::vector<uint32_t> instructions;  // By address.
    uint32_t bytesEach = 0;
};

std::vector<SplitAccess> findSplitAccesses(const Program& program, const ControlFlow& flow, bool hasScratch);

// Full 32-bit vector multiplies whose product goes into an address: index arithmetic, where factors are mostly small.
std::vector<uint32_t> findIndexMultiplies(const Program& program);

}  // namespace gpuscope::decode
