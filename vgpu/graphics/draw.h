// Executes a simple draw: a vertex and a pixel shader, with filled primitives of one sample between them.
#pragma once

#include <bit>

#include "decode/packets/hardware_draw.h"
#include "vgpu/waves/executor.h"

namespace gpuscope::vgpu {

struct Draw {
    const decode::Chip& chip;
    const AddressSpace& memory;
    Executor& executor;
    const decode::HardwareDraw& hardware;
    uint64_t instructionLimit;
    // Whether a target that DCC or HTILE may compress is written as plain pixels. Nothing may then read it.
    bool ignoresCompression;

    // A register that no packet has set counts as zero.
    uint32_t value(std::string_view name) const { return hardware.registers.value(name).value_or(0); }
    float real(std::string_view name) const { return std::bit_cast<float>(value(name)); }
    uint32_t field(std::string_view name, std::string_view part) const {
        return hardware.registers.field(name, part).value_or(0);
    }
};

// Returns how many samples an occlusion query counts. Throws, before it writes anything, for a draw that is not simple.
uint64_t execute(const Draw& draw);

// Throws the cause for a draw with `what`, such as "multisampling".
[[noreturn]] void refuseDraw(std::string_view what);

}  // namespace gpuscope::vgpu
