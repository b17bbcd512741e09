// A program of several scenarios, of which its first argument names one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

struct Scenario {
    Scenario(const char* name, void (*run)());
};

#define SCENARIO(name)                                 \
    static void name();                                \
    static const Scenario name##Scenario(#name, name); \
    static void name()

// The second argument, or "".
const char* scenarioArgument();

inline void require(bool holds, const char* what) {
    if (holds) return;
    std::fprintf(stderr, "failed: %s\n", what);
    std::exit(3);
}

inline void printChecksum(const void* data, size_t size) {
    uint32_t sum = 0;
    for (size_t i = 0; i < size; ++i) sum = sum * 31 + static_cast<const uint8_t*>(data)[i];
    std::printf("%08x\n", sum);
    std::fflush(stdout);
}
