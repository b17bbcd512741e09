// Decodes long code quickly. Most instructions differ from an earlier one only in their VGPRs, and renumbering that one
// costs a fifth of decoding.
#pragma once

#include <array>

#include "decode/isa/gcn_decoder.h"

namespace gpuscope::decode {

class PatternCache {
public:
    PatternCache(const Chip& chip, uint32_t waveSize, size_t expectedWords);

    // Appends what GcnDecoder::decode would give. `decoded` must be the same, unchanged, list each time.
    void append(std::span<const uint32_t> words, size_t at, std::vector<Instruction>& decoded);

private:
    static constexpr size_t kMostOperands = 6;

    struct Pattern {
        uint64_t fixedBits = 0;  // Of the first two words.
        uint64_t value = 0;      // What those bits are.
        uint32_t example = kNoInstruction;
        std::array<int8_t, kMostOperands> fieldOf{};  // The bit at which each operand's VGPR is; -1 for a fixed one.
    };

    Pattern learn(uint64_t encoded, uint64_t fields, const Instruction& instruction) const;
    bool renumber(const Pattern& pattern, uint64_t encoded, Instruction& instruction) const;

    GcnDecoder decoder_;
    Generation generation_;
    unsigned vgprLimit_;
    std::vector<Pattern> patterns_;
};

}  // namespace gpuscope::decode
