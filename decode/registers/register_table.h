// The names and fields of one generation's registers, descriptor words and packets.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "decode/chips/chip.h"
#include "decode/registers/packet_effects.h"
#include "decode/registers/word_format.h"

namespace gpuscope::decode {

// Packets reach byte offsets below this.
constexpr uint32_t kRegisterSpaceBytes = 0x40000;

struct Register : WordFormat {
    uint32_t offset = 0;  // In bytes.
};

struct PacketWordFormat : WordFormat {
    const Register* target = nullptr;  // The register that the packet loads from this word, if any.
};

struct PacketFormat {
    std::string_view name;
    std::vector<PacketWordFormat> words;  // The header first.
    uint32_t requiredWords = 1;           // The rest of `words` may be left off.
    bool hasData = false;                 // Any number of words may follow `words`.
    uint32_t dataBeyondCount = 0;         // Of DMA packets: how many more data words there are than COUNT says.
    bool loadsRegisters = false;          // Some word has a target.
    bool setsRegisters = false;           // A SET_* packet: its data words go to consecutive registers.
    bool runsBuffer = false;              // It calls or chains to the command buffer at IB_BASE_ADDR.
    // Of SET_*_REG and LOAD_*_REG: the byte offsets that it reaches. Offsets in the packet count from the first.
    uint32_t firstRegister = 0;
    uint32_t endRegister = 0;
    // Of DMA packets: those whose header has `opcode` under `opcodeMask` are of this format.
    uint32_t opcode = 0;
    uint32_t opcodeMask = 0;
    PacketWork work = PacketWork::None;
    std::vector<AccessRule> accesses;
};

struct RegisterValue {
    uint32_t offset;
    uint32_t value;
};

class RegisterTable {
public:
    // Read from the built-in text on first use, which takes a few milliseconds.
    static const RegisterTable& of(Generation generation);

    Generation generation() const { return generation_; }

    // These give null for what the generation lacks.
    const Register* at(uint32_t offset) const;
    const Register* named(std::string_view name) const;
    // A descriptor word, or else a register.
    const WordFormat* word(std::string_view name) const;
    const PacketFormat* pm4Packet(uint8_t opcode) const { return pm4Packets_[opcode]; }
    const PacketFormat* dmaPacket(uint32_t header) const;

    // A register with no name is called by its offset, "0x28f00".
    DecodedWord decode(uint32_t offset, uint32_t value) const;
    // Consecutive registers. Up to Cayman, the words of a whole resource are named by what its last word says it is.
    std::vector<DecodedWord> decodeRun(uint32_t offset, std::span<const uint32_t> values) const;
    // Up to Cayman: the words in a texture or vertex fetch constant.
    uint32_t resourceWords() const;

    // What CLEAR_STATE loads.
    std::span<const RegisterValue> clearState() const { return clearState_; }

private:
    friend class TableReader;
    explicit RegisterTable(Generation generation);

    Generation generation_;
    std::deque<std::vector<EnumValue>> enums_;
    std::deque<std::vector<Field>> fields_;
    std::deque<Register> registers_;
    std::deque<WordFormat> words_;
    std::deque<PacketFormat> packets_;
    std::vector<const Register*> registerAtWord_;
    std::unordered_map<std::string_view, Register*> registerNamed_;
    std::unordered_map<std::string_view, const WordFormat*> wordNamed_;
    std::array<const PacketFormat*, 256> pm4Packets_{};
    std::vector<const PacketFormat*> dmaPackets_;
    std::vector<RegisterValue> clearState_;
};

}  // namespace gpuscope::decode
