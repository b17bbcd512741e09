// Up to Cayman, descriptors arrive in packets: what the numbered slots of a shader stage hold.
#pragma once

#include <optional>
#include <vector>

#include "decode/descriptors/descriptor.h"
#include "decode/packets/register_state.h"
#include "decode/packets/shader_launch.h"

namespace gpuscope::decode {

struct SlotContents {
    Descriptor descriptor;
    uint32_t registerOffset;  // Of its first word.
};

// `slot` is as an instruction has it. Each gives nothing while a word of the slot is unknown.

// A Buffer or an Image, as its last word says.
std::optional<SlotContents> resourceInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot);
std::optional<SlotContents> samplerInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot);
// The buffer behind a bank of the ALU constant cache.
std::optional<SlotContents> constantBufferInSlot(const RegisterState& state, HardwareStage stage, uint32_t slot);

// R600 and R700 with SQ_CONFIG.DX9_CONSTS: the stage's 256 vectors of the constant file, less unknown ones at the end.
std::vector<std::optional<uint32_t>> constantFile(const RegisterState& state, HardwareStage stage);

}  // namespace gpuscope::decode
