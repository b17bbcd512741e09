// Finds the descriptors and constants that a shader uses as the hardware does: by following the values of its user
// SGPRs through its scalar code.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "decode/gpu_memory.h"
#include "decode/isa/program.h"

namespace gpuscope::decode {

enum class DescriptorRole : uint8_t { Buffer, Image, Sampler };

enum class Resolution : uint8_t {
    Known,
    Dynamic,     // It depends on values that exist only while the shader runs.
    Unrecorded,  // It is loaded from a fixed address whose bytes are not known.
};

// One descriptor operand of one instruction. A sampling instruction has two.
struct DescriptorUse {
    uint32_t instruction = 0;  // Index in the program.
    DescriptorRole role = DescriptorRole::Buffer;
    uint16_t firstSgpr = 0;
    Resolution resolution = Resolution::Dynamic;
    std::vector<uint32_t> words;  // 4 or 8 when known, as the instruction sees them; else none.
    // Where it came from. With neither, the shader built it (as radeonsi does for constant buffer 0).
    std::optional<GpuAddress> address;
    std::optional<uint16_t> userSgpr;  // Index in `initialSgprs`.
};

// A load from a buffer or through a scalar pointer, whose base is known.
struct ConstantRead {
    uint32_t instruction = 0;
    std::optional<uint32_t> descriptor;  // Index in `descriptors`; none for a load through a pointer.
    GpuAddress base{};                   // The descriptor's base address, or the pointer.
    std::optional<int64_t> offset;       // Bytes from `base`; none when it is computed at run time.
    uint32_t bytes = 0;
    bool loadsDescriptor = false;  // What it loads is later used as a descriptor.
};

struct ResourceUses {
    std::vector<DescriptorUse> descriptors;  // Both in program order.
    std::vector<ConstantRead> reads;
};

struct ShaderEntry {
    GpuAddress code{};  // Of the first instruction.
    // s0 upwards as the wave starts: user data where the hardware puts it (from s8 in merged stages), and nothing for
    // registers that differ from wave to wave.
    std::vector<std::optional<uint32_t>> initialSgprs;
};

// For GCN and RDNA. Up to Cayman instructions name their resources by number: see vliwResourceUses.
ResourceUses findResourceUses(const Program& program, const ShaderEntry& entry, const GpuMemory& memory);

// Up to Cayman: a slot that an instruction names.
struct SlotUse {
    enum class Kind : uint8_t { ConstantBuffer, Buffer, Texture, Sampler, RandomAccessTarget };

    uint32_t instruction = 0;
    Kind kind = Kind::Texture;
    uint32_t slot = 0;             // As encoded, so relative to the stage's first.
    bool dynamicSlot = false;      // An index register is added to it.
    std::optional<uint32_t> word;  // ConstantBuffer: the word that is read; none when it is indexed at run time.
};

std::vector<SlotUse> vliwResourceUses(const Program& program);

}  // namespace gpuscope::decode
