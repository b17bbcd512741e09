// One command packet, as the walker finds it, and what its words mean.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/gpu_memory.h"
#include "decode/registers/register_table.h"

namespace gpuscope::decode {

// Graphics and compute rings take PM4. The DMA ring takes DMA packets up to GFX6 and SDMA packets after.
enum class Ring : uint8_t { Graphics, Compute, Dma };

std::string_view nameOf(Ring ring);

enum class PacketType : uint8_t { Type0, Type1, Type2, Type3, Dma };

enum class PacketFault : uint8_t {
    None,
    Truncated,           // The header asks for more words than the buffer has left.
    BadType,             // Type 1; or type 0, from GFX7 on.
    UnknownOpcode,       // On the DMA ring its length is unknown too, so it takes the rest of the buffer.
    BadLength,           // The count does not fit the opcode.
    RegisterOutOfRange,  // It writes past the registers that its opcode reaches.
    UnreadableBuffer,    // It calls a buffer whose contents are not all known.
    EndlessChain,        // It calls a buffer that is already being run, or nests deeper than the hardware can.
};

// No submission is followed through more words than this, however its buffers call each other.
constexpr size_t kMaxFollowedWords = size_t{64} << 20;

// Addresses have 48 bits. Drivers extend the upper half's with ones, which the hardware ignores, and so does this.
constexpr GpuAddress joinAddress(uint32_t low, uint32_t high) {
    return GpuAddress{uint64_t{high & 0xffff} << 32 | low};
}

struct FieldPlace {
    uint32_t word;
    const Field* field;
};

struct Packet {
    const RegisterTable* table = nullptr;
    const PacketFormat* format = nullptr;  // Null except for type 3 and DMA packets with a known opcode.
    std::span<const uint32_t> words;       // The header first. Never empty.
    GpuAddress buffer{};                   // The address of the command buffer that holds it.
    uint32_t offset = 0;                   // From the start of that buffer, in bytes.
    uint32_t statedWords = 0;              // The length that the header gives.
    PacketType type = PacketType::Type3;
    PacketFault fault = PacketFault::None;
    uint8_t depth = 0;  // 0 in the submitted buffer and those chained to it, 1 in a buffer that these call.

    // "SET_SH_REG", "TYPE0", or "UNKNOWN_0x9c".
    std::string name() const;
    bool is(std::string_view formatName) const { return format && format->name == formatName; }

    // A field by the name that decode/registers/tables gives it. Absent where the packet has none, or is too short.
    std::optional<uint32_t> field(std::string_view fieldName) const;
    // The address in the fields NAME_LO and NAME_HI, or in NAME_256B.
    std::optional<GpuAddress> address(std::string_view name) const;
    // The first field whose name is the two put together.
    std::optional<FieldPlace> find(std::string_view stem, std::string_view suffix = {}) const;
};

// Consecutive registers that a packet sets from its own words.
struct RegisterRun {
    uint32_t offset = 0;
    std::span<const uint32_t> values;
};

// Of type 0 and SET_* packets, cut to the registers that the opcode reaches; empty for any other.
RegisterRun registerRun(const Packet& packet);

// One entry for each of the packet's words.
std::vector<DecodedWord> decodeWords(const Packet& packet);

// A sentence on what is wrong with the packet; empty for PacketFault::None.
std::string describeFault(const Packet& packet);

}  // namespace gpuscope::decode
