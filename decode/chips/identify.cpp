#include "decode/chips/identify.h"

#include <algorithm>

#include "decode/chips/chip_table.h"

namespace gpuscope::decode {
namespace {

bool isReported(const chip_table::Ids& ids, const DeviceReport& report) {
    const uint32_t id = report.family ? report.family << 8 | (report.externalRevision & 0xff) : report.pciId;
    const auto holds = [&](const chip_table::IdRange& range) { return range.first <= id && id <= range.last; };
    return report.family ? std::ranges::any_of(ids.revisions, holds) : std::ranges::any_of(ids.pci, holds);
}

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
    const auto* row =
        std::ranges::find_if(chip_table::kRows, [&](const auto& each) { return isReported(each.ids, report); });
    if (row == std::end(chip_table::kRows)) return std::nullopt;

    Chip chip = chipNamed(row->chip.name);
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
