// The memory that a packet itself reads or writes, as opposed to the shaders that it starts.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::decode {

struct MemoryAccess {
    std::string_view field;  // The address is in the packet's FIELD_LO and FIELD_HI.
    GpuAddress address{};
    uint64_t bytes = 0;      // At least this many; for a tiled or windowed copy only the first is counted.
    uint32_t alignment = 1;  // What the hardware needs of the address.
    bool writes = false;
};

std::vector<MemoryAccess> memoryAccesses(const Packet& packet);

}  // namespace gpuscope::decode
