#include "vgpu/checks/barrier_check.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpuscope::vgpu {

void checkBarrier(Findings& findings) {
    const WorkGroup& group = findings.group();
    const Wave& first = *std::ranges::find(group.waves(), WaveStatus::AtBarrier, &Wave::status);
    uint32_t present = 0;
    std::optional<Triple> absent;
    const char* where = "";
    for (const Wave& wave : group.waves()) {
        const bool isHere = wave.status == WaveStatus::AtBarrier && wave.pc == first.pc;
        const uint64_t lanes = group.lanesOf(wave.number), missing = isHere ? lanes & ~wave.exec() : lanes;
        present += std::popcount(lanes & ~missing);
        if (!missing || absent) continue;
        absent = group.localItem(wave.number, std::countr_zero(missing));
        where = isHere ? "is switched off" : wave.status == WaveStatus::Ended ? "has ended" : "is at another barrier";
    }
    if (!absent) return;
    constexpr uint64_t kBarrierBytes = 4;
    const Actor actor{first.pc - kBarrierBytes, first.number, uint32_t(std::countr_zero(first.exec()) % kLanes)};
    if (auto* finding = findings.add(decode::KernelRule::DivergentBarrier, actor)) {
        const Triple& size = group.size();
        finding->problem = fmt::format("{} of the group's {} work-items are at this barrier; local work-item ({}) {}",
                                       present, size[0] * size[1] * size[2], fmt::join(*absent, ", "), where);
    }
}

}  // namespace gpuscope::vgpu
