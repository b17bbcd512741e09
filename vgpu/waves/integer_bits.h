// Bit operations that the scalar and the vector ALU share.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

namespace gpuscope::vgpu {

template <class T>
constexpr unsigned kBitsOf = sizeof(T) * 8;

template <class T>
constexpr T shiftLeft(T value, uint32_t count) {
    return T(value << count % kBitsOf<T>);
}

template <class T>
constexpr T shiftRight(T value, uint32_t count) {
    return T(value >> count % kBitsOf<T>);
}

// A signed type extends the field's sign.
template <class T>
constexpr T bitField(T value, uint32_t first, uint32_t width) {
    first %= kBitsOf<T>;
    if (width == 0) return 0;
    if (first + width >= kBitsOf<T>) return value >> first;
    return T(value << (kBitsOf<T> - first - width)) >> (kBitsOf<T> - width);
}

template <class T>
constexpr T bitMask(uint32_t width, uint32_t first) {
    return shiftLeft<T>(shiftLeft<T>(1, width) - 1, first);
}

template <class T>
constexpr T reverseBits(T value) {
    T reversed = 0;
    for (unsigned bit = 0; bit < kBitsOf<T>; ++bit) reversed |= (value >> bit & 1) << (kBitsOf<T> - 1 - bit);
    return reversed;
}

// Each gives all ones where there is no such bit.
template <class T>
constexpr uint32_t lowestOne(T value) {
    return value ? uint32_t(std::countr_zero(value)) : ~0U;
}

// Counted from the top. In a signed type, the first bit that differs from the sign.
template <class T>
constexpr uint32_t highestOne(T value) {
    if constexpr (std::is_signed_v<T>) {
        return highestOne(std::make_unsigned_t<T>(value < 0 ? ~value : value));
    } else {
        return value ? uint32_t(std::countl_zero(value)) : ~0U;
    }
}

}  // namespace gpuscope::vgpu
