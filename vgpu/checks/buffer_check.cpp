#include "vgpu/checks/buffer_check.h"

#include <fmt/core.h>

#include <algorithm>

#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using decode::KernelRule;

const char* verbOf(const Access& access) { return access.kind == AccessKind::Load ? "reads" : "writes"; }

GPUSCOPE_LANE_LOOP uint64_t lanesInside(const Access& access, uint64_t first, uint64_t last) {
    Lanes inside;
    for (unsigned lane = 0; lane < kLanes; ++lane) inside[lane] = access.addresses[lane] - first <= last;
    return maskOfLanes(inside);
}

uint64_t lanesOutside(const Access& access, const std::vector<ArgumentBuffer>& buffers) {
    uint64_t outside = access.lanes;
    for (const ArgumentBuffer& buffer : buffers) {
        // Compilers widen a scalar load to the next size that exists, so only its start must be inside.
        if (access.isScalar) {
            if (access.addresses[0] - (buffer.address & ~uint64_t{3}) < buffer.bytes + buffer.address % 4) return 0;
        } else if (buffer.bytes >= access.bytes) {
            outside &= ~lanesInside(access, buffer.address, buffer.bytes - access.bytes);
        }
    }
    return outside;
}

}  // namespace

void checkBuffers(const AllowedBuffers& allowed, const Wave& wave, uint64_t address, const Access& access,
                  Findings& findings) {
    // Compilers read constants ahead of the test that guards them, as the descriptor makes that safe.
    if (access.space == MemorySpace::Buffer && access.dropped && !access.isScalar) {
        const Actor actor{address, wave.number, uint32_t(std::countr_zero(access.dropped))};
        if (auto* finding = findings.add(KernelRule::OutsideBuffer, actor)) {
            finding->problem = fmt::format("it {} past the end of the range that is bound", verbOf(access));
            finding->isByDescriptor = true;
        }
    }
    if (access.space != MemorySpace::Global) return;
    const auto buffers = allowed.find(address);
    const uint64_t outside = buffers == allowed.end() ? 0 : lanesOutside(access, buffers->second);
    if (!outside) return;
    const uint64_t target = access.addresses[std::countr_zero(outside)];
    const auto lane = uint32_t(std::countr_zero(access.isScalar ? wave.exec() : outside) % kLanes);
    if (auto* finding = findings.add(KernelRule::OutsideBuffer, {address, wave.number, lane})) {
        const ArgumentBuffer nearest = std::ranges::min(buffers->second, {}, [&](const ArgumentBuffer& buffer) {
            return target < buffer.address ? buffer.address - target
                                           : target - std::min(target, buffer.address + buffer.bytes);
        });
        finding->problem = fmt::format("it {} {} bytes at offset {} of a buffer of {} bytes", verbOf(access),
                                       access.bytes, int64_t(target - nearest.address), nearest.bytes);
        finding->argument = int(nearest.argument);
    }
}

}  // namespace gpuscope::vgpu
