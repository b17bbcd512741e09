// How checkers, profiles and watchpoints follow a launch. An observer hears of one thread's work-groups, in order.
#pragma once

#include "vgpu/waves/wave.h"

namespace gpuscope::vgpu {

class WorkGroup;

// Global has plain addresses, and Buffer goes through a descriptor. Scratch is a buffer that gives each lane its own.
enum class MemorySpace : uint8_t { Global, Buffer, Scratch, Image, Lds };
enum class AccessKind : uint8_t { Load, Store, Atomic };

// One trip of a wave to memory. An instruction can make several: ds_read2 makes two.
struct Access {
    // GPU addresses, or offsets in LDS. A lane's means nothing unless it is in `lanes` or `dropped`.
    alignas(64) std::array<uint64_t, kLanes> addresses;
    uint64_t lanes;    // Those that reach memory.
    uint64_t dropped;  // Active, but outside the descriptor or the LDS: they read zero, and write nothing.
    uint32_t bytes;    // Of each lane.
    MemorySpace space;
    AccessKind kind;
    bool isScalar;      // One address for the wave, given as lane 0's.
    const Lanes* data;  // The words that a store writes, where they are plain registers; else null.
};

// What an observer throws stops the launch, with the wave's PC at the instruction.
class Observer {
public:
    virtual ~Observer() = default;

    // The group, and the waves in it, stay valid until groupEnded.
    virtual void groupStarted(const WorkGroup&) {}
    // Before it runs. The wave's PC is its address.
    virtual void instructionStarts(const Wave&, const decode::Instruction&) {}
    // Before memory is touched, and before a page fault.
    virtual void accesses(const Wave&, uint64_t /*instructionAddress*/, const Access&) {}
    // Every wave now waits at a barrier or has ended, and those that wait are about to go on.
    virtual void barrierReached(const WorkGroup&) {}
    virtual void groupEnded(const WorkGroup&) {}
};

}  // namespace gpuscope::vgpu
