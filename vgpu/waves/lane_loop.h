// The means to write a loop over 64 lanes that the compiler turns into vector instructions.
#pragma once

#include <bit>

#include "vgpu/waves/wave.h"

// The loader picks the copy that the processor can run. Clang cannot copy templates so, and ThreadSanitizer would
// instrument the picking, which comes before its own start.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define GPUSCOPE_LANE_LOOP __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define GPUSCOPE_LANE_LOOP
#endif

namespace gpuscope::vgpu {

constexpr auto kLaneBits = [] {
    std::array<uint32_t, 32> bits{};
    for (unsigned lane = 0; lane < bits.size(); ++lane) bits[lane] = 1U << lane;
    return bits;
}();

// Calls `visit` with each lane and its bit of `mask`.
template <class Visit>
void forMask(uint64_t mask, Visit visit) {
    for (unsigned first = 0; first < kLanes; first += 32) {
        const auto half = uint32_t(mask >> first);
        for (size_t lane = 0; lane < 32; ++lane) visit(first + lane, (half & kLaneBits[lane]) != 0);
    }
}

// Calls `visit` with each lane that is in `mask`. This one is not vectorised.
template <class Visit>
void forLanes(uint64_t mask, Visit visit) {
    for (; mask; mask &= mask - 1) visit(unsigned(std::countr_zero(mask)));
}

// Each flag is 0 or 1.
inline uint64_t maskOfLanes(const Lanes& flags) {
    uint64_t mask = 0;
#ifdef __SSE2__
    using Sixteen = char __attribute__((vector_size(16), may_alias));
    alignas(Sixteen) std::array<char, kLanes> signs;
    for (unsigned lane = 0; lane < kLanes; ++lane) signs[lane] = char(-flags[lane]);
#pragma GCC unroll 4
    for (unsigned lane = 0; lane < kLanes; lane += 16)
        mask |= uint64_t(__builtin_ia32_pmovmskb128(*reinterpret_cast<const Sixteen*>(&signs[lane]))) << lane;
#else
    for (unsigned lane = 0; lane < kLanes; ++lane) mask |= uint64_t{flags[lane]} << lane;
#endif
    return mask;
}

inline void blend(uint64_t exec, Lanes& __restrict to, const Lanes& __restrict from) {
    if (exec == kAllLanes) {
        for (unsigned lane = 0; lane < kLanes; ++lane) to[lane] = from[lane];
        return;
    }
    forMask(exec, [&](size_t lane, bool active) {
        const uint32_t old = to[lane], now = from[lane];
        to[lane] = active ? now : old;
    });
}

}  // namespace gpuscope::vgpu
