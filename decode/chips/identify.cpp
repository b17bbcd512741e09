#include "decode/chips/identify.h"

#include <algorithm>

namespace gpuscope::decode {
namespace {

struct IdRange {
    uint32_t first, last;
    std::string_view chip;
};

// clang-format off
// PCI device ids of the radeon driver's chips, from Mesa's pci_ids.
constexpr IdRange kPciIds[] = {
    {0x1304, 0x131d, "kaveri"}, {0x6600, 0x6631, "oland"}, {0x6640, 0x665f, "bonaire"}, {0x6660, 0x666f, "hainan"},
    {0x6700, 0x671f, "cayman"}, {0x6720, 0x673e, "barts"}, {0x6740, 0x675f, "turks"}, {0x6760, 0x677b, "caicos"},
    {0x6780, 0x679f, "tahiti"}, {0x67a0, 0x67be, "hawaii"}, {0x6800, 0x6819, "pitcairn"}, {0x6820, 0x683f, "verde"},
    {0x6840, 0x6849, "turks"}, {0x684c, 0x684c, "pitcairn"}, {0x6850, 0x6859, "turks"}, {0x6880, 0x689b, "cypress"},
    {0x689c, 0x689d, "hemlock"}, {0x689e, 0x689e, "cypress"}, {0x68a0, 0x68bf, "juniper"}, {0x68c0, 0x68de, "redwood"},
    {0x68e0, 0x68fe, "cedar"}, {0x9400, 0x940f, "r600"}, {0x9440, 0x947b, "rv770"}, {0x9480, 0x949f, "rv730"},
    {0x94a0, 0x94b9, "rv740"}, {0x94c0, 0x94cd, "rv610"}, {0x9500, 0x9519, "rv670"}, {0x9540, 0x955f, "rv710"},
    {0x9580, 0x958f, "rv630"}, {0x9590, 0x959b, "rv635"}, {0x95c0, 0x95cf, "rv620"}, {0x9610, 0x9616, "rs780"},
    {0x9640, 0x9641, "sumo"}, {0x9642, 0x9645, "sumo2"}, {0x9647, 0x9648, "sumo"}, {0x9649, 0x9649, "sumo2"},
    {0x964a, 0x964f, "sumo"}, {0x9710, 0x9715, "rs880"}, {0x9802, 0x980a, "palm"}, {0x9830, 0x985f, "kabini"},
    {0x9900, 0x99a4, "aruba"},
};

// amdgpu's family in the upper byte and external revision in the lower, from addrlib's amdgpu_asic_addr.h.
constexpr IdRange kRevisions[] = {
    {0x6e05, 0x6e13, "tahiti"}, {0x6e14, 0x6e27, "pitcairn"}, {0x6e28, 0x6e3b, "verde"}, {0x6e3c, 0x6e45, "oland"},
    {0x6e46, 0x6eff, "hainan"}, {0x7814, 0x7827, "bonaire"}, {0x7828, 0x783b, "hawaii"}, {0x7d01, 0x7d80, "kaveri"},
    {0x7d81, 0x7dff, "kabini"}, {0x8201, 0x8213, "iceland"}, {0x8214, 0x8227, "tonga"}, {0x823c, 0x824f, "fiji"},
    {0x8250, 0x8259, "polaris10"}, {0x825a, 0x8263, "polaris11"}, {0x8264, 0x826d, "polaris12"},
    {0x826e, 0x82ff, "vegam"}, {0x8701, 0x8720, "carrizo"}, {0x8761, 0x87ff, "stoney"}, {0x8d01, 0x8d13, "vega10"},
    {0x8d14, 0x8d27, "vega12"}, {0x8d28, 0x8d31, "vega20"}, {0x8e01, 0x8e80, "raven"}, {0x8e81, 0x8e90, "raven2"},
    {0x8e91, 0x8eff, "renoir"}, {0x8f01, 0x8f09, "navi10"}, {0x8f0a, 0x8f13, "navi12"}, {0x8f14, 0x8f27, "navi14"},
    {0x8f28, 0x8f31, "navi21"}, {0x8f32, 0x8f3b, "navi22"}, {0x8f3c, 0x8f45, "navi23"}, {0x8f46, 0x8f4f, "navi24"},
    {0x9001, 0x90ff, "vangogh"}, {0x9101, 0x910f, "navi31"}, {0x9110, 0x911f, "navi33"}, {0x9120, 0x91ff, "navi32"},
    {0x9201, 0x92ff, "rembrandt"}, {0x9401, 0x94ff, "phoenix"}, {0x9501, 0x95ff, "raphael"}, {0x9701, 0x97ff, "raphael"},
};
// clang-format on

// The layouts of RADEON_INFO_TILING_CONFIG are in Linux's r600d.h and evergreen.c.
void applyTilingConfig(Generation generation, uint32_t config, Addressing& addressing) {
    addressing.tilingConfig = config;
    if (generation < Generation::Evergreen) {
        addressing.pipes = 1U << (config >> 1 & 3);
        addressing.banks = 4U << (config >> 4 & 1);
        addressing.groupBytes = 256U << (config >> 6 & 1);
        addressing.rowBytes = 1024U << (config >> 8 & 3);
        addressing.sampleSplitBytes = 1024U << (config >> 14 & 3);
        return;
    }
    const uint32_t pipes = config & 3, banks = config >> 4 & 3, group = config >> 8 & 1, row = config >> 12 & 3;
    addressing.gbAddrConfig = (addressing.gbAddrConfig & ~0x30000077U) | row << 28 | group << 4 | pipes;
    if (generation >= Generation::Gfx6) {
        addressing.mcArbRamcfg = banks;
        return;
    }
    addressing.pipes = 1U << pipes;
    addressing.banks = 4U << banks;
    addressing.groupBytes = 256U << group;
    addressing.rowBytes = 1024U << row;
}

}  // namespace

std::optional<Chip> identifyChip(const DeviceReport& report) {
    const auto ranges = report.family ? std::span<const IdRange>(kRevisions) : kPciIds;
    const uint32_t id = report.family ? report.family << 8 | (report.externalRevision & 0xff) : report.pciId;
    const auto found =
        std::ranges::find_if(ranges, [&](const IdRange& range) { return range.first <= id && id <= range.last; });
    if (found == ranges.end()) return std::nullopt;

    Chip chip = chipNamed(found->chip);
    chip.board.pciId = uint16_t(report.pciId);
    Addressing& addressing = chip.addressing;
    addressing.known = true;
    std::copy_n(report.tileModes.begin(), 32, addressing.tileModes.begin());
    std::copy_n(report.tileModes.begin() + 32, 16, addressing.macrotileModes.begin());
    if (report.family) {
        addressing.gbAddrConfig = report.gbAddrConfig;
        addressing.mcArbRamcfg = report.mcArbRamcfg;
    } else {
        applyTilingConfig(chip.generation, report.tilingConfig, addressing);
    }
    return chip;
}

}  // namespace gpuscope::decode
