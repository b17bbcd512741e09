// Ties a shader's loads, samples, stores and exports in NIR to the machine instructions that they became.
//
// Nothing records this, so every link is inferred: from an offset or a slot where both sides show one, else from order.
#pragma once

#include "decode/isa/program.h"
#include "decode/nir/nir.h"

namespace gpuscope::decode {

struct IsaLink {
    std::vector<uint32_t> nirLines;
    std::vector<uint32_t> instructions;
    std::string_view what;   // "sample", "constant load", "input", "export"...
    std::string_view basis;  // "slot", "offset", "order", or "kind" where they could only be matched as a group.
};

// `begin` and `end` bound the instructions that came from this NIR.
std::vector<IsaLink> inferIsaLinks(const NirShader& nir, const Program& program, uint32_t begin, uint32_t end);

}  // namespace gpuscope::decode
