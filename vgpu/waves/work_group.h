// The waves and LDS of one work-group. A thread has one, and runs one group after another in it.
#pragma once

#include <stop_token>

#include "vgpu/waves/code.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

constexpr uint32_t waveCount(const Triple& size) { return (size[0] * size[1] * size[2] + kLanes - 1) / kLanes; }

class WorkGroup {
public:
    // `slot` tells its scratch memory from that of the groups that run beside it.
    WorkGroup(const AddressSpace& memory, uint32_t slot) : memory_(memory), slot_(slot) {}

    void run(const Launch& launch, Code& code, const Triple& id, const std::stop_source& stop);

private:
    std::span<Wave> start(const Launch& launch, const Triple& id);

    const AddressSpace& memory_;
    uint32_t slot_;
    std::vector<Wave> waves_;
    std::vector<std::byte> lds_;
};

}  // namespace gpuscope::vgpu
