// Which operands of a memory instruction make its address.
#pragma once

#include <vector>

#include "decode/isa/instruction.h"

namespace gpuscope::decode {

// For a load, store or atomic in a buffer, flat, global or local memory: the lane's part first, then a descriptor, a
// base or an offset. None for anything else.
std::vector<const Operand*> addressOperands(const Instruction& instruction);

// For one lane, with formats counted as a word for each channel. 0 for an image.
uint32_t accessBytes(const Instruction& instruction);

}  // namespace gpuscope::decode
