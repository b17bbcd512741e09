// Answers DRM_AMDGPU_INFO from a chip's row of facts.
#pragma once

#include <amdgpu_drm.h>

#include "decode/chips/chip.h"
#include "vgpu/shim/buffers.h"

namespace gpuscope::vgpu {

constexpr uint64_t kGttBytes = uint64_t{8} << 30;
constexpr uint64_t kReservedAddresses = 2 << 20;

// One past the last address that a buffer can have, before sign extension.
uint64_t addressLimit(const decode::Chip& chip);
// A bit for each ring of an AMDGPU_HW_IP_* block. There are no video engines.
uint32_t availableRings(const decode::Chip& chip, uint32_t block);
// In one submission to such a block.
uint32_t mostIbs(uint32_t block);

int answerInfo(const decode::Chip& chip, const Buffers& buffers, const drm_amdgpu_info& info);

}  // namespace gpuscope::vgpu
