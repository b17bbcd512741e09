// A shader's machine code, translated into steps as waves first reach it. Calls and computed jumps need nothing more.
#pragma once

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "decode/isa/gcn_decoder.h"
#include "vgpu/waves/step.h"

namespace gpuscope::vgpu {

// Steps that run one after the other: only the last can branch, wait at a barrier or end the wave.
struct Block {
    struct Entry {
        decode::Instruction instruction;
        uint32_t firstStep = 0;
        uint32_t stepCount = 0;
    };

    uint64_t address = 0;
    uint64_t end = 0;
    std::vector<Entry> instructions;
    std::vector<uint32_t> words;
    std::vector<Step> steps;
    // The blocks that last came next, by falling through and by branching. They spare most look-ups.
    mutable std::array<std::atomic<const Block*>, 2> successors{};
};

// Remembers what it has decoded, since Clover uploads a program to a new address for each kernel object.
class RememberingDecoder {
public:
    explicit RememberingDecoder(const decode::Chip& chip) : decoder_(chip, kLanes) {}

    decode::Instruction decode(std::span<const uint32_t> words);

private:
    decode::GcnDecoder decoder_;
    std::unordered_map<uint64_t, decode::Instruction> known_;
};

class Code {
public:
    Code(const decode::Chip& chip, RememberingDecoder& decoder, const AddressSpace& memory)
        : chip_(chip), decoder_(decoder), memory_(memory) {}

    const decode::Chip& chip() const { return chip_; }

    // Forgets everything if memory no longer holds what was translated. No wave may be running.
    void refresh();

    const Block& entryAt(uint64_t address) { return blockAt(address, &start_); }
    const Block& blockAt(uint64_t address, const Block* previous);
    std::string textAt(uint64_t address);

private:
    decode::Instruction decodeAt(uint64_t address, std::vector<uint32_t>& words);
    void translate(Block& block);

    const decode::Chip& chip_;
    RememberingDecoder& decoder_;
    const AddressSpace& memory_;
    std::mutex mutex_;
    std::unordered_map<uint64_t, Block> blocks_;
    Block start_;  // Empty. Its successor is the entry.
};

}  // namespace gpuscope::vgpu
