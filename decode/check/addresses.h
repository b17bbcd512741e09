// Whether the GPU can reach a range of addresses.
#pragma once

#include <functional>
#include <optional>

#include "decode/check/finding.h"
#include "decode/gpu_memory.h"

namespace gpuscope::decode {

struct MappedRange {
    GpuAddress start{};
    uint64_t size = 0;
    bool listed = false;  // The submission makes its buffer resident.
    bool sparse = false;  // Its pages come and go, and a missing one does no harm.
};

// What a submission can see. A dump has neither part, and its addresses are checked for alignment alone.
struct Surroundings {
    const GpuMemory* memory = nullptr;
    std::function<std::optional<MappedRange>(GpuAddress)> rangeAt;
};

// Returns the bytes from `address` to the end of its buffer; nothing where that is unknown, or there is a finding.
std::optional<uint64_t> checkReachable(const Surroundings& around, std::string_view field, GpuAddress address,
                                       Findings& findings);

// As checkReachable, and `bytes` must fit.
void checkRange(const Surroundings& around, std::string_view field, GpuAddress address, uint64_t bytes,
                Findings& findings);

void checkAlignment(std::string_view field, GpuAddress address, uint32_t alignment, Findings& findings);

}  // namespace gpuscope::decode
