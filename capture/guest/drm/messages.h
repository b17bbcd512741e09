// What the DRM hook tells the recorder. Each payload is a Kind, its struct, and for some a tail of bytes.
//
// Devices, buffers, mappings and submissions are numbered from 1 within a process, and no number is used twice.
#pragma once

#include <compare>
#include <cstdint>

namespace gpuscope::capture::drm {

// Set to 1, the hook also copies the buffers that each submission names.
constexpr const char* kMemoryVariable = "GPUSCOPE_DRM_MEMORY";

constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kLargestExtent = 64 << 10;

enum class Kind : uint64_t {
    Device,
    Buffer,
    BufferUse,
    Mapped,
    Unmapped,
    Memory,
    Words,
    CommandBuffer,
    Submit,
    Submitted,
    Wait,
    Completed,
    Lost,
    Mark
};

// One open of an amdgpu or radeon device, with its own handles and address space.
struct Device {
    static constexpr Kind kKind = Kind::Device;
    uint64_t device;
    char driver[16];
    char description[64];
    uint32_t pciId, family, externalRevision, gbAddrConfig, tilingConfig, mcArbRamcfg;
    uint32_t tileModes[32 + 16];  // GB_TILE_MODE, then GB_MACROTILE_MODE.
};

struct Buffer {
    static constexpr Kind kKind = Kind::Buffer;
    uint64_t device, buffer, size;
    uint32_t inVram, alwaysResident;
};

struct BufferUse {
    static constexpr Kind kKind = Kind::BufferUse;
    uint64_t buffer;
    uint32_t mappedByProgram, copied;
};

struct Mapped {
    static constexpr Kind kKind = Kind::Mapped;
    uint64_t device, mapping, address, size, buffer, offset, sparse;
};

struct Unmapped {
    static constexpr Kind kKind = Kind::Unmapped;
    uint64_t mapping;
};

// Tail: whole pages that changed since they were last sent, for the next submission.
struct Memory {
    static constexpr Kind kKind = Kind::Memory;
    uint64_t buffer, offset;
};

// Tail: part of the next command buffer.
struct Words {
    static constexpr Kind kKind = Kind::Words;
    uint64_t unused;
};

// As in the `role` column of command_buffers.
enum class Role : uint64_t { Main, Preamble, ConstantEngine, Reached };

// Claims the words sent before it, for the next submission.
struct CommandBuffer {
    static constexpr Kind kKind = Kind::CommandBuffer;
    uint64_t address;
    Role role;
};

// As amdgpu and radeon both number them.
enum class Ring : uint32_t { Graphics, Compute, Dma };

// Submissions in one queue complete in order.
struct Queue {
    uint64_t device;
    uint32_t context;
    Ring ring;
    uint64_t instance;

    auto operator<=>(const Queue&) const = default;
};

// Sent before the kernel sees it. Tail: the numbers of the listed buffers.
struct Submit {
    static constexpr Kind kKind = Kind::Submit;
    uint64_t submission;
    Queue queue;
    uint64_t usesRelocations;
};

struct Submitted {
    static constexpr Kind kKind = Kind::Submitted;
    uint64_t submission, sequence;
    int64_t error;
};

// A thread begins (+1) or ends (-1) a wait for the GPU.
struct Wait {
    static constexpr Kind kKind = Kind::Wait;
    int64_t change;
};

struct Completed {
    static constexpr Kind kKind = Kind::Completed;
    Queue queue;
    uint64_t sequence;
};

// The kernel reported a reset.
struct Lost {
    static constexpr Kind kKind = Kind::Lost;
    uint64_t device;
};

// All since the last mark belongs to this call.
struct Mark {
    static constexpr Kind kKind = Kind::Mark;
    static constexpr uint64_t kLatestEvent = UINT64_MAX;  // The `call` of a program, whose calls the recorder numbers.
    uint64_t call;
    int64_t event;        // Negative for none.
    int64_t errorOffset;  // How far standard error has been written, if it is a file.
};

}  // namespace gpuscope::capture::drm
