// Rounding of sizes and offsets.
#pragma once

#include <concepts>
#include <type_traits>

namespace gpuscope::decode {

// It wraps around at the top of T, so widen a value that may be near there.
template <std::unsigned_integral T>
constexpr T alignUp(T value, std::type_identity_t<T> step) {
    return (value + step - 1) / step * step;
}

}  // namespace gpuscope::decode
