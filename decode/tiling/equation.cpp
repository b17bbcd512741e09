#include "decode/tiling/equation.h"

#include <fmt/core.h>

#include <array>
#include <cctype>
#include <charconv>
#include <stdexcept>

namespace gpuscope::decode {
namespace {

constexpr std::string_view kAxisLetters = "xyzs";
constexpr size_t kMaxEquationBits = 32;

Terms parseTerms(std::string_view word) {
    if (word == "-") return 0;
    Terms terms = 0;
    for (size_t start = 0; start <= word.size();) {
        const std::string_view name = word.substr(start, word.find('^', start) - start);
        const size_t axis = name.empty() ? name.npos : kAxisLetters.find(char(std::tolower(uint8_t(name[0]))));
        unsigned bit = kAxisBits;
        if (axis == name.npos || std::from_chars(name.data() + 1, name.end(), bit).ptr != name.end() ||
            bit >= kAxisBits)
            throw std::runtime_error(fmt::format(
                "'{:.40}' is no address bit; write terms such as x3^y4, from x, y, z or s and 0 to 15, or -", word));
        terms ^= term(Axis(axis), bit);
        start += name.size() + 1;
    }
    return terms;
}

}  // namespace

Terms allTerms(std::span<const Terms> equation) {
    Terms all = 0;
    for (const Terms terms : equation) all |= terms;
    return all;
}

uint64_t evaluate(std::span<const Terms> equation, Terms coordinates) {
    uint64_t value = 0;
    for (size_t bit = 0; bit < equation.size(); ++bit)
        value |= uint64_t(__builtin_parityll(equation[bit] & coordinates)) << bit;
    return value;
}

std::optional<Terms> solve(std::span<const Terms> equation, Terms unknowns, uint64_t value) {
    // Gaussian elimination over GF(2): pivots[i] is a combination of unknowns whose highest offset bit is i.
    struct Combination {
        uint64_t value = 0;
        Terms terms = 0;
    };
    std::array<Combination, 64> pivots{};
    const auto reduce = [&](Combination combination) {
        while (combination.value && pivots[floorLog2(combination.value)].value) {
            const Combination& pivot = pivots[floorLog2(combination.value)];
            combination = {combination.value ^ pivot.value, combination.terms ^ pivot.terms};
        }
        return combination;
    };
    for (; unknowns; unknowns &= unknowns - 1) {
        const Terms unknown = unknowns & -unknowns;
        const Combination reduced = reduce({evaluate(equation, unknown), unknown});
        if (reduced.value) pivots[floorLog2(reduced.value)] = reduced;
    }
    const Combination rest = reduce({value, 0});
    return rest.value ? std::nullopt : std::optional(rest.terms);
}

std::string formatTerms(Terms terms) {
    std::string text;
    for (; terms; terms &= terms - 1)
        text += fmt::format("{}{}{}", text.empty() ? "" : "^", kAxisLetters[size_t(axisOf(terms))], bitOf(terms));
    return text.empty() ? "-" : text;
}

std::string formatEquation(std::span<const Terms> equation) {
    std::string text;
    for (const Terms terms : equation) text += (text.empty() ? "" : " ") + formatTerms(terms);
    return text;
}

Equation parseEquation(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n,";
    Equation equation;
    for (size_t start = text.find_first_not_of(kSpace); start != text.npos;) {
        if (equation.size() == kMaxEquationBits)
            throw std::runtime_error(fmt::format("an equation has at most {} bits", kMaxEquationBits));
        const size_t end = text.find_first_of(kSpace, start);
        equation.push_back(parseTerms(text.substr(start, end - start)));
        start = text.find_first_not_of(kSpace, end);
    }
    return equation;
}

}  // namespace gpuscope::decode
