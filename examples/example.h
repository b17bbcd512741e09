// What every example needs: a way to fail, and a checksum of its result.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>

namespace example {

inline void require(bool condition, const std::string& failure) {
    if (condition) return;
    std::fprintf(stderr, "error: %s\n", failure.c_str());
    std::exit(1);
}

// FNV-1a.
inline uint32_t checksum(std::span<const std::byte> bytes) {
    uint32_t hash = 2166136261u;
    for (std::byte byte : bytes) hash = (hash ^ uint32_t(byte)) * 16777619u;
    return hash;
}

}  // namespace example
