// Which pointer argument each load and store of a kernel is based on.
//
// A pointer keeps its base through copies and arithmetic, so `p += id` is still p. Where a select or two paths bring
// different bases together, as in `c ? a : b`, the access has them all.
#pragma once

#include <map>

#include "decode/analysis/kernel_arguments.h"
#include "decode/isa/program.h"

namespace gpuscope::decode {

struct PointerOrigin {
    uint32_t instruction = 0;
    std::vector<uint32_t> arguments;  // Indexes in the argument list.
    bool fromMemory = false;          // It may be a pointer that was itself loaded.

    bool isAmbiguous() const { return arguments.size() + fromMemory > 1; }
};

// In program order. It leaves out the loads of the arguments themselves, and accesses whose address comes from neither
// an argument nor memory, such as those of a `local` array.
std::vector<PointerOrigin> findPointerOrigins(const Program& program, const KernelArguments& arguments);

// For each instruction that loads from the argument block, the offset.
using ArgumentLoads = std::map<uint32_t, uint32_t>;

// The same, where a real launch has shown which loads those are.
std::vector<PointerOrigin> findPointerOrigins(const Program& program, const std::vector<KernelArgument>& arguments,
                                              ArgumentLoads loads);

}  // namespace gpuscope::decode
