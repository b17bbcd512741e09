// Address equations: each bit of an offset is the XOR of some bits of a texel's coordinates.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decode/align.h"

namespace gpuscope::decode {

enum class Axis : uint8_t { X, Y, Z, Sample };

constexpr unsigned kAxisBits = 16;

// A set of coordinate bits, kAxisBits for each axis. A texel's coordinates are the set of those that are 1.
using Terms = uint64_t;

// Element i holds the terms of offset bit i.
using Equation = std::vector<Terms>;

constexpr Terms coordinateTerms(Axis axis, uint32_t value) {
    return Terms{value & ((1U << kAxisBits) - 1)} << (kAxisBits * unsigned(axis));
}
constexpr uint32_t coordinateOf(Terms terms, Axis axis) {
    return uint32_t(terms >> (kAxisBits * unsigned(axis))) & ((1U << kAxisBits) - 1);
}
constexpr Terms term(Axis axis, unsigned bit) { return bit < kAxisBits ? coordinateTerms(axis, 1U << bit) : 0; }
constexpr Terms termX(unsigned bit) { return term(Axis::X, bit); }
constexpr Terms termY(unsigned bit) { return term(Axis::Y, bit); }
constexpr Terms axisTerms(Axis axis) { return coordinateTerms(axis, ~0U); }

// Of a single term.
constexpr Axis axisOf(Terms single) { return Axis(unsigned(std::countr_zero(single)) / kAxisBits); }
constexpr unsigned bitOf(Terms single) { return unsigned(std::countr_zero(single)) % kAxisBits; }

constexpr unsigned floorLog2(uint64_t value) { return unsigned(std::bit_width(value)) - 1; }

Terms allTerms(std::span<const Terms> equation);
uint64_t evaluate(std::span<const Terms> equation, Terms coordinates);

// The subset of `unknowns` that evaluates to `value`, if there is one.
std::optional<Terms> solve(std::span<const Terms> equation, Terms unknowns, uint64_t value);

// "x3^y3", or "-" for a bit that no coordinate reaches.
std::string formatTerms(Terms terms);
// The bits from the lowest up, with spaces between: "- - x0 y0 x3^y3".
std::string formatEquation(std::span<const Terms> equation);
Equation parseEquation(std::string_view text);

}  // namespace gpuscope::decode
