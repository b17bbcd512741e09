// The test that a packet such as WAIT_REG_MEM makes of a word.
#pragma once

#include <cstdint>

namespace gpuscope::decode {

// `function` is the packet's FUNCTION field; higher bits are ignored.
constexpr bool satisfies(uint32_t function, uint32_t value, uint32_t reference) {
    const bool outcomes[] = {true,
                             value < reference,
                             value <= reference,
                             value == reference,
                             value != reference,
                             value >= reference,
                             value > reference,
                             true};
    return outcomes[function & 7];
}

}  // namespace gpuscope::decode
