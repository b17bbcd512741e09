// Tells which chip a kernel driver is describing.
#pragma once

#include <optional>

#include "decode/chips/chip.h"

namespace gpuscope::decode {

struct DeviceReport {
    uint32_t pciId = 0;
    uint32_t family = 0;  // From amdgpu, like the revision, GB_ADDR_CONFIG and MC_ARB_RAMCFG; 0 from radeon.
    uint32_t externalRevision = 0;
    uint32_t gbAddrConfig = 0;
    uint32_t tilingConfig = 0;  // From radeon.
    uint32_t mcArbRamcfg = 0;
    std::array<uint32_t, 32 + 16> tileModes{};  // GB_TILE_MODE, then GB_MACROTILE_MODE.
};

// The chip's row, with the addressing of this very board. Nothing for a chip that is not in the table.
std::optional<Chip> identifyChip(const DeviceReport& report);

}  // namespace gpuscope::decode
