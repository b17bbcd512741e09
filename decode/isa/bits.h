// Fields of instruction words.
#pragma once

#include <cstdint>

namespace gpuscope::decode {

constexpr uint32_t bits(uint32_t word, unsigned first, unsigned count) {
    return (word >> first) & uint32_t((uint64_t{1} << count) - 1);
}

constexpr int32_t signedBits(uint32_t word, unsigned first, unsigned count) {
    return int32_t(word << (32 - first - count)) >> (32 - count);
}

}  // namespace gpuscope::decode
