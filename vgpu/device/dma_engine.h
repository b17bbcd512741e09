// Executes the packets of a DMA ring: the async DMA of R600 to GFX6, and SDMA after.
#pragma once

#include "vgpu/commands/device_protocol.h"
#include "vgpu/waves/address_space.h"

namespace gpuscope::vgpu {

// What it throws loses the device. Where work is skipped, a packet that cannot be executed is passed over.
void runDma(const decode::Chip& chip, const AddressSpace& memory, const Submission& submission);

}  // namespace gpuscope::vgpu
