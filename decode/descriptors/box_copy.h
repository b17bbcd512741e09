// The DMA packets that copy a box of elements between surfaces, tiled or not.
#pragma once

#include "decode/packets/packet.h"
#include "decode/tiling/layout.h"

namespace gpuscope::decode {

struct CopySide {
    GpuAddress address{};  // Of a tiled surface, with the swizzle bits still in it.
    // Up to GFX8 a packet knows only one level, at its padded size, and no slice past those that it copies.
    std::optional<Surface> tiled;
    uint32_t pitch = 0;  // Of a linear side, in elements.
    uint64_t slicePitch = 0;
    Texel origin;
};

struct BoxCopy {
    CopySide source;
    CopySide destination;
    uint32_t bytesPerElement = 1;
    Extent size;
};

// Nothing for any other packet, and for the forms that no open driver submits: those with partial rows or DCC.
std::optional<BoxCopy> boxCopyOf(const Packet& packet);

}  // namespace gpuscope::decode
