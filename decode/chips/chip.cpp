#include "decode/chips/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <string>

namespace gpuscope::decode {
namespace {

using enum Generation;

constexpr Chip kChips[] = {
    {"rv770", "rv770", R700},     {"juniper", "juniper", Evergreen}, {"cayman", "cayman", Cayman},
    {"pitcairn", "gfx601", Gfx6}, {"hawaii", "gfx701", Gfx7},        {"polaris10", "gfx803", Gfx8},
    {"vega10", "gfx900", Gfx9},   {"navi10", "gfx1010", Gfx10},      {"navi21", "gfx1030", Gfx10_3},
    {"navi31", "gfx1100", Gfx11},
};

}  // namespace

std::span<const Chip> allChips() { return kChips; }

const Chip& chipNamed(std::string_view name) {
    std::string lower(name);
    std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
    std::string known;
    for (const Chip& chip : kChips) {
        if (chip.name == lower || chip.llvmName == lower) return chip;
        known += fmt::format("{}{}", known.empty() ? "" : ", ", chip.name);
    }
    throw std::runtime_error(fmt::format("unknown chip '{}'; choose one of {}", name, known));
}

}  // namespace gpuscope::decode
