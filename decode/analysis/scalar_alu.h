// The results of the scalar operations that compilers use to form addresses and descriptors.
#pragma once

#include <optional>

#include "decode/isa/opcode.h"

namespace gpuscope::decode {

struct ScalarResult {
    uint64_t value = 0;
    bool scc = false;  // Of use only if the opcode writes SCC.
};

// `a` and `b` are the operands that it reads, in order, so `a` is the destination of one that accumulates.
// Nothing for an opcode that is not modelled.
std::optional<ScalarResult> evaluateScalar(const Opcode& opcode, uint64_t a, uint64_t b, bool scc);

}  // namespace gpuscope::decode
