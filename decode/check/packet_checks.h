// What can be wrong with one packet by itself: its form, its ring, and the memory that it names.
#pragma once

#include "decode/check/addresses.h"
#include "decode/packets/packet.h"

namespace gpuscope::decode {

void checkPacket(const Packet& packet, Ring ring, const Surroundings& around, Findings& findings);

}  // namespace gpuscope::decode
