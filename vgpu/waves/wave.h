// All that one wavefront holds between two instructions.
#pragma once

#include <array>
#include <cstring>

#include "decode/chips/chip.h"
#include "decode/isa/instruction.h"
#include "vgpu/waves/address_space.h"

namespace gpuscope::vgpu {

constexpr unsigned kLanes = 64;
constexpr uint64_t kAllLanes = ~uint64_t{0};
constexpr uint16_t kVgprCount = 256;
// Room past each register file for the longest operand that can start at its end. No program can name the first.
constexpr uint16_t kSpareRegisters = 32;
constexpr uint16_t kSpareVgpr = kVgprCount + kSpareRegisters / 2;

struct alignas(64) Lanes : std::array<uint32_t, kLanes> {};

enum class WaveStatus : uint8_t { Running, AtBarrier, Ended };

struct Block;
class Observer;
struct GraphicsPorts;

// All that instructions change in a wave, but for its VGPRs.
struct ScalarState {
    // Each is one move: a processor stalls when it reads at once what was written in halves.
    uint64_t pair(unsigned index) const {
        uint64_t value = 0;
        std::memcpy(&value, &sgprs[index], sizeof value);
        return value;
    }
    void setPair(unsigned index, uint64_t value) { std::memcpy(&sgprs[index], &value, sizeof value); }
    uint64_t exec() const { return pair(decode::sgpr::kExec); }
    uint32_t& scc() { return sgprs[decode::sgpr::kScc]; }
    uint32_t& m0() { return sgprs[decode::sgpr::kM0]; }

    std::array<uint32_t, decode::sgpr::kCount + kSpareRegisters> sgprs{};
    uint64_t pc = 0;
    uint32_t mode = 0;          // The MODE register: rounding in bits 0 to 3, denormals in bits 4 to 7.
    bool indexesVgprs = false;  // Between s_set_gpr_idx_on and s_set_gpr_idx_off.
    WaveStatus status = WaveStatus::Ended;
    const Block* block = nullptr;  // The one that it is in or last left, and how many of its instructions have run.
    uint32_t inBlock = 0;
};

struct Wave : ScalarState {
    explicit Wave(const AddressSpace& space) : memory(space) {}

    std::array<Lanes, kVgprCount + kSpareRegisters> vgprs{};
    alignas(16) std::array<std::byte, 16> nowhere{};  // What lanes that do not reach memory read and write.
    std::span<std::byte> lds;
    MemoryCursor memory;
    Observer* observer = nullptr;
    uint32_t number = 0;  // Within its work-group.
    const decode::Chip* chip = nullptr;
    uint64_t borderColors = 0;          // The address of the table that samplers index.
    GraphicsPorts* graphics = nullptr;  // In a draw.
};

}  // namespace gpuscope::vgpu
