// Converts between C values and the 64-bit slots that hold a call's arguments.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace gpuscope::api {

static_assert(sizeof(void*) == 8 && std::endian::native == std::endian::little);

template <class T>
uint64_t toSlot(T value) {
    if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<uint32_t>(value);
    else if constexpr (std::is_same_v<T, double> || std::is_pointer_v<T>)
        return std::bit_cast<uint64_t>(value);
    else
        return static_cast<uint64_t>(value);
}

template <class T>
T fromSlot(uint64_t slot) {
    if constexpr (std::is_same_v<T, float>)
        return std::bit_cast<float>(uint32_t(slot));
    else if constexpr (std::is_same_v<T, double> || std::is_pointer_v<T>)
        return std::bit_cast<T>(slot);
    else
        return static_cast<T>(slot);
}

}  // namespace gpuscope::api
