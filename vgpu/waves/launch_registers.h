// The launch that a dispatch packet starts.
#pragma once

#include "decode/packets/register_state.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

// `ends` are the packet's counts of work-groups. Nothing when the packet starts no shader.
std::optional<Launch> launchOf(const decode::RegisterState& registers, const Triple& ends);

// The MODE register of a new wave, from FLOAT_MODE, DX10_CLAMP and IEEE_MODE in its RSRC1.
uint32_t initialMode(const decode::ShaderLaunch& shader);

}  // namespace gpuscope::vgpu
