// Completes the addresses in a command buffer of the radeon kernel interface, as that kernel does before it runs one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "decode/packets/packet.h"

namespace gpuscope::decode {

struct Relocation {
    uint32_t word;    // The index of the word that holds the address, or its low part.
    uint32_t buffer;  // The index in the submission's relocation list.
    uint64_t offset;  // What the driver wrote: bytes from the start of that buffer.
};

struct RelocationFault {
    uint32_t word;  // The index of the word that needed a buffer.
    std::string message;
};

struct RelocatedBuffer {
    std::vector<uint32_t> words;
    std::vector<Relocation> relocations;
    std::vector<RelocationFault> faults;
};

// `buffers` has an address for each entry of the relocation list; any will do that is a multiple of the buffer's
// alignment and below 2^40. Not for submissions with RADEON_CS_USE_VM, whose addresses are complete.
RelocatedBuffer relocate(Generation generation, Ring ring, std::span<const uint32_t> words,
                         std::span<const GpuAddress> buffers);

}  // namespace gpuscope::decode
