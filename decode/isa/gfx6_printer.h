// Turns gfx6 and gfx7 machine code into text that LLVM's assembler accepts.
#pragma once

#include <span>
#include <string>

#include "decode/chips/chip.h"

namespace gpuscope::decode {

// Returns how many words the first instruction has, or 0 when there is none.
size_t printGfx6(Generation generation, std::span<const uint32_t> words, std::string& text);

}  // namespace gpuscope::decode
