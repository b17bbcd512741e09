// The opcodes of gfx6 and gfx7, which LLVM can assemble but not disassemble.
#pragma once

#include <array>
#include <string>

#include "decode/isa/gcn_encoding.h"

namespace gpuscope::decode {

struct Gfx6Opcode {
    std::string name;
    // Registers in the destination and in each source, 0 for one that is absent.
    // DS: result, address, data0, data1. Other memory: data only.
    std::array<uint8_t, 4> widths{};
};

// Null for a number that the generation does not use. VOP3 has only the opcodes that no shorter encoding has.
const Gfx6Opcode* findGfx6Opcode(Generation generation, GcnEncoding encoding, uint32_t number);

}  // namespace gpuscope::decode
