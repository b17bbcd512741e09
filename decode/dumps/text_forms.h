// The two readers of text dumps. Lines come trimmed, and without colour codes.
#pragma once

#include <span>

#include "decode/dumps/dump.h"

namespace gpuscope::decode {

// Nothing when no line is in the form of a known tool.
std::optional<Dump> readToolDump(std::span<const std::string_view> lines, Ring ring);

Dump readPlainHex(std::span<const std::string_view> lines);

struct HexNumber {
    uint64_t value = 0;  // Of the last 16 digits.
    uint32_t digits = 0;
    bool prefixed = false;
};

// The whole token, with or without 0x and C's suffixes.
std::optional<HexNumber> hexNumber(std::string_view token);

// Puts the oldest word of a whole ring, the one at the write pointer, first.
void unwrapRing(Dump& dump, uint64_t readPointer, uint64_t writePointer);

}  // namespace gpuscope::decode
