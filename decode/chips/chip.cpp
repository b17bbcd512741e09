#include "decode/chips/chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "decode/chips/virtual_boards.h"
#include "decode/text.h"

namespace gpuscope::decode {
namespace {

using enum Generation;

// A chip with no virtual board. Its SIMDs are those of the virtual chip that it is `like`.
struct Relative {
    std::string_view name;
    std::string_view llvmName;
    Generation generation;
    std::string_view product;
    std::string_view like;
    Addressing addressing;  // Where given, a typical board's.
};

constexpr Addressing r600Addressing(uint32_t tilingConfig, uint32_t pipes, uint32_t banks) {
    return {true, 0, tilingConfig, pipes, banks, 256, 2048, 2048};
}

constexpr Addressing evergreenAddressing(uint32_t gbAddrConfig, uint32_t tilingConfig, uint32_t pipes, uint32_t banks) {
    return {true, gbAddrConfig, tilingConfig, pipes, banks, 256, 1024};
}

constexpr Relative kRelatives[] = {
    {"r600", "r600", R600, "Radeon HD 2900 XT", "rv770"},
    {"rv610", "rs880", R600, "Radeon HD 2400", "rv770", r600Addressing(0x4900, 1, 4)},
    {"rv630", "r630", R600, "Radeon HD 2600", "rv770"},
    {"rv670", "rv670", R600, "Radeon HD 3870", "rv770"},
    {"rv620", "rs880", R600, "Radeon HD 3450", "rv770"},
    {"rv635", "r630", R600, "Radeon HD 3650", "rv770"},
    {"rs780", "rs880", R600, "Radeon HD 3200", "rv770"},
    {"rs880", "rs880", R600, "Radeon HD 4200", "rv770"},
    {"rv730", "rv730", R700, "Radeon HD 4670", "rv770", r600Addressing(0x4914, 4, 8)},
    {"rv710", "rv710", R700, "Radeon HD 4350", "rv770", r600Addressing(0x4902, 2, 4)},
    {"rv740", "rv770", R700, "Radeon HD 4770", "rv770"},
    {"cedar", "cedar", Evergreen, "Radeon HD 5450", "juniper", evergreenAddressing(0x2010001, 0x11, 2, 8)},
    {"redwood", "redwood", Evergreen, "Radeon HD 5670", "juniper", evergreenAddressing(0x2010002, 0x2, 4, 4)},
    {"cypress", "cypress", Evergreen, "Radeon HD 5870", "juniper", evergreenAddressing(0x2011003, 0x13, 8, 8)},
    {"hemlock", "cypress", Evergreen, "Radeon HD 5970", "juniper"},
    {"palm", "cedar", Evergreen, "Radeon HD 6310", "juniper"},
    {"sumo", "sumo", Evergreen, "Radeon HD 6550D", "juniper"},
    {"sumo2", "sumo", Evergreen, "Radeon HD 6410D", "juniper"},
    {"barts", "barts", Evergreen, "Radeon HD 6870", "juniper"},
    {"turks", "turks", Evergreen, "Radeon HD 6670", "juniper"},
    {"caicos", "caicos", Evergreen, "Radeon HD 6450", "juniper"},
    {"aruba", "cayman", Cayman, "Radeon HD 7660D", "cayman"},
    {"tahiti", "gfx600", Gfx6, "Radeon HD 7970", "pitcairn"},
    {"verde", "gfx601", Gfx6, "Radeon HD 7770", "pitcairn"},
    {"oland", "gfx602", Gfx6, "Radeon R7 240", "pitcairn"},
    {"hainan", "gfx602", Gfx6, "Radeon R5 M330", "pitcairn"},
    {"bonaire", "gfx704", Gfx7, "Radeon R7 260X", "hawaii"},
    {"kaveri", "gfx700", Gfx7, "A10-7850K", "hawaii"},
    {"kabini", "gfx703", Gfx7, "Athlon 5350", "hawaii"},
    {"tonga", "gfx802", Gfx8, "Radeon R9 285", "vega10"},
    {"iceland", "gfx802", Gfx8, "Radeon R7 M260", "vega10"},
    {"carrizo", "gfx801", Gfx8, "FX-8800P", "vega10"},
    {"fiji", "gfx803", Gfx8, "Radeon R9 Fury X", "vega10"},
    {"stoney", "gfx810", Gfx8, "A9-9410", "vega10"},
    {"polaris11", "gfx803", Gfx8, "Radeon RX 560", "polaris10"},
    {"polaris12", "gfx803", Gfx8, "Radeon RX 550", "polaris10"},
    {"vegam", "gfx803", Gfx8, "Radeon RX Vega M GH", "polaris10"},
    {"vega12", "gfx904", Gfx9, "Radeon Pro Vega 20", "vega10"},
    {"vega20", "gfx906", Gfx9, "Radeon VII", "vega10"},
    {"raven", "gfx902", Gfx9, "Ryzen 5 2400G", "vega10"},
    {"raven2", "gfx909", Gfx9, "Ryzen 3 3200U", "vega10"},
    {"renoir", "gfx90c", Gfx9, "Ryzen 7 4700G", "vega10"},
    {"navi12", "gfx1011", Gfx10, "Radeon Pro 5600M", "navi10"},
    {"navi14", "gfx1012", Gfx10, "Radeon RX 5500 XT", "navi10"},
    {"navi22", "gfx1031", Gfx10_3, "Radeon RX 6700 XT", "navi21"},
    {"navi23", "gfx1032", Gfx10_3, "Radeon RX 6600", "navi21"},
    {"vangogh", "gfx1033", Gfx10_3, "Steam Deck", "navi21"},
    {"navi24", "gfx1034", Gfx10_3, "Radeon RX 6500 XT", "navi21"},
    {"rembrandt", "gfx1035", Gfx10_3, "Radeon 680M", "navi21"},
    {"raphael", "gfx1036", Gfx10_3, "Ryzen 9 7950X", "navi21"},
    {"navi32", "gfx1101", Gfx11, "Radeon RX 7800 XT", "navi31"},
    {"navi33", "gfx1102", Gfx11, "Radeon RX 7600", "navi21"},
    {"phoenix", "gfx1103", Gfx11, "Radeon 780M", "navi21"},
};

std::vector<Chip> listChips() {
    std::vector<Chip> chips(std::begin(kVirtualChips), std::end(kVirtualChips));
    for (const Relative& relative : kRelatives) {
        Cores cores = std::ranges::find(kVirtualChips, relative.like, &Chip::name)->cores;
        cores.shaderEngines = cores.arraysPerEngine = cores.computeUnits = cores.unitsPerArray = 0;
        cores.renderBackends = 0;
        chips.push_back({relative.name, relative.llvmName, relative.generation, relative.product, false, cores,
                         relative.addressing});
    }
    return chips;
}

std::string virtualNames() {
    std::string names;
    for (const Chip& chip : kVirtualChips) names += fmt::format("{}{}", names.empty() ? "" : ", ", chip.name);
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

std::span<const Chip> virtualChips() { return allChips().first(std::size(kVirtualChips)); }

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
