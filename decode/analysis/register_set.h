// A set of the registers of one file.
#pragma once

#include <array>
#include <bit>
#include <functional>

#include "decode/isa/instruction.h"

namespace gpuscope::decode {

class RegisterSet {
public:
    void add(unsigned first, unsigned count = 1) {
        for (unsigned i = first; i < first + count; ++i) words_[i / 64] |= uint64_t{1} << i % 64;
    }
    bool has(unsigned index) const { return words_[index / 64] >> index % 64 & 1; }

    RegisterSet operator|(const RegisterSet& other) const { return combine(other, std::bit_or<>{}); }
    RegisterSet operator&(const RegisterSet& other) const { return combine(other, std::bit_and<>{}); }
    RegisterSet operator-(const RegisterSet& other) const {
        return combine(other, [](uint64_t a, uint64_t b) { return a & ~b; });
    }
    RegisterSet& operator|=(const RegisterSet& other) { return *this = *this | other; }
    bool operator==(const RegisterSet&) const = default;

    // With `inFours`, the aligned groups of four that have a member.
    unsigned count(bool inFours) const {
        unsigned total = 0;
        for (uint64_t word : words_)
            if (word) total += std::popcount(inFours ? (word | word >> 1 | word >> 2 | word >> 3) & kEachFourth : word);
        return total;
    }

    template <class Visit>
    void forEach(Visit visit) const {
        for (size_t i = 0; i < words_.size(); ++i)
            for (uint64_t word = words_[i]; word; word &= word - 1) visit(unsigned(i * 64 + std::countr_zero(word)));
    }

private:
    static constexpr uint64_t kEachFourth = 0x1111111111111111;

    template <class Operation>
    RegisterSet combine(const RegisterSet& other, Operation operation) const {
        RegisterSet result;
        for (size_t i = 0; i < words_.size(); ++i) result.words_[i] = operation(words_[i], other.words_[i]);
        return result;
    }

    std::array<uint64_t, kVectorRegisterCount / 64> words_{};
};

}  // namespace gpuscope::decode
