#include "decode/chips/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "decode/chips/chip_table.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using chip_table::kRows;
using chip_table::Row;

constexpr size_t kVirtualCount = std::ranges::count_if(kRows, [](const Row& row) { return row.chip.isVirtual; });

constexpr const Row* rowNamed(std::string_view name) {
    return std::ranges::find(kRows, name, [](const Row& row) { return row.chip.name; });
}

static_assert(std::ranges::all_of(kRows, [](const Row& row) {
    return row.chip.isVirtual || rowNamed(row.like)->chip.isVirtual;
}));

std::vector<Chip> listChips() {
    std::vector<Chip> chips;
    for (const Row& row : kRows) {
        Chip& chip = chips.emplace_back(row.chip);
        if (chip.isVirtual) continue;
        Cores& cores = chip.cores = rowNamed(row.like)->chip.cores;
        cores.shaderEngines = cores.arraysPerEngine = cores.computeUnits = cores.unitsPerArray = 0;
        cores.renderBackends = 0;
    }
    std::ranges::stable_partition(chips, &Chip::isVirtual);
    return chips;
}

std::string virtualNames() {
    std::string names;
    for (const Chip& chip : virtualChips()) names += fmt::format("{}{}", names.empty() ? "" : ", ", chip.name);
    return names;
}

}  // namespace

std::string_view generationName(Generation generation) {
    constexpr std::string_view kNames[] = {"R600", "R700", "Evergreen", "Cayman",  "GFX6", "GFX7",
                                           "GFX8", "GFX9", "GFX10",     "GFX10.3", "GFX11"};
    return kNames[size_t(generation)];
}

std::span<const Chip> allChips() {
    static const std::vector<Chip> chips = listChips();
    return chips;
}

std::span<const Chip> virtualChips() { return allChips().first(kVirtualCount); }

const Chip& chipNamed(std::string_view name) {
    const std::string lower = text::lowerCase(name);
    // Several chips share one LLVM processor, so a chip's own name wins.
    for (auto key : {&Chip::name, &Chip::llvmName}) {
        if (auto found = std::ranges::find(allChips(), lower, key); found != allChips().end()) return *found;
    }
    throw std::runtime_error(fmt::format("unknown chip '{}'; choose one of {}", name, virtualNames()));
}

const Chip& virtualChipNamed(std::string_view name) {
    const Chip& chip = chipNamed(name);
    if (chip.isVirtual) return chip;
    throw std::runtime_error(
        fmt::format("{} can be decoded but has no virtual chip; choose one of {}", chip.name, virtualNames()));
}

}  // namespace gpuscope::decode
