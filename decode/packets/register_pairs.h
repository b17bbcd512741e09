// GFX11's SET_*_REG_PAIRS packets, which give each register's offset beside its value.
#pragma once

#include "decode/packets/packet.h"

namespace gpuscope::decode {

struct RegisterPair {
    uint32_t offset = 0;
    uint32_t word = 0;  // The index of its value in the packet.
};

// Empty for any other packet. Registers that the opcode does not reach are left out.
std::vector<RegisterPair> registerPairs(const Packet& packet);

}  // namespace gpuscope::decode
