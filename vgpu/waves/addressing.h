// Where each lane's bytes are, in each address space, and from there where they are in this process.
#pragma once

#include "vgpu/waves/observer.h"
#include "vgpu/waves/step.h"

namespace gpuscope::vgpu {

// Each fills in the space, the addresses and the masks of an access whose `bytes` is set. `offset` is added to every
// lane's. They return false where a lane's words are not next to each other, and must be located one by one.
using Locate = bool (*)(const Wave& wave, const Step& step, int32_t offset, Access& access);
bool locateGlobal(const Wave& wave, const Step& step, int32_t offset, Access& access);
bool locateLds(const Wave& wave, const Step& step, int32_t offset, Access& access);
bool locateBuffer(const Wave& wave, const Step& step, int32_t offset, Access& access);
bool locateScratch(const Wave& wave, const Step& step, int32_t offset, Access& access);

// Takes the operands and modifiers of MUBUF and MTBUF that locateBuffer reads, and the data.
void bindBuffer(const Decoded& decoded, Step& step);

// An access of the step's kind and size, with nothing located yet.
inline void prepare(const Step& step, Access& access) {
    access.bytes = step.access.bytes;
    access.kind = step.access.update ? AccessKind::Atomic : step.access.stores ? AccessKind::Store : AccessKind::Load;
    access.isScalar = false;
    access.data = nullptr;
}

struct alignas(64) LanePointers : std::array<std::byte*, kLanes> {};

// Tells the observer, and throws on a page fault. Lanes that do not reach memory get up to 16 bytes of their own, which
// are zeros for a load, so that a loop over all 64 needs no branch.
void reach(Wave& wave, const Step& step, const Access& access, LanePointers& pointers);

}  // namespace gpuscope::vgpu
