// Turns gfx8 and later machine code into assembly text, through LLVM MC.
#pragma once

#include <span>
#include <string>

#include "decode/chips/chip.h"

namespace gpuscope::decode {

struct LlvmModule;

// One for each thread.
class LlvmPrinter {
public:
    // Throws when gpuscope was built without LLVM.
    LlvmPrinter(const Chip& chip, uint32_t waveSize);
    ~LlvmPrinter();
    LlvmPrinter(const LlvmPrinter&) = delete;
    LlvmPrinter& operator=(const LlvmPrinter&) = delete;

    // Returns how many words the first instruction has, or 0 when there is none.
    size_t print(std::span<const uint32_t> words, std::string& text) const;

private:
    const LlvmModule& module_;
    Generation generation_;
    void* context_;
};

}  // namespace gpuscope::decode
