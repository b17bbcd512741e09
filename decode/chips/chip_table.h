// Every chip, one row each. Data only, so that the shim shares it without linking decode/.
//
// PCI ids are those of Mesa's pci_ids, and revisions those of addrlib's amdgpu_asic_addr.h.
//
// Of the boards, Pitcairn and Polaris 10 to Navi 31 are dumps of real ones, published with Mesa's drm-shim. Hawaii is
// transcribed from Linux's gfx_v7_0.c for a full part. Up to Cayman, GB_ADDR_CONFIG is the Linux radeon driver's, and
// banks and rows, which vary by board, are typical values. Clocks and memory sizes of the chips without a dump are
// those of the retail card.
#pragma once

#include "decode/chips/chip.h"

namespace gpuscope::decode::chip_table {

using enum Generation;

// Both ends are included. An unused one is empty.
struct IdRange {
    uint32_t first = 1;
    uint32_t last = 0;
};

// How the kernel drivers name a chip.
struct Ids {
    IdRange pci[3];        // radeon's: the PCI device id.
    IdRange revisions[2];  // amdgpu's: the family in the upper byte, and the external revision in the lower.
};

struct Row {
    Chip chip;
    Ids ids;
    std::string_view like;  // Of a chip with no board: the virtual one whose SIMDs it has.
};

// A virtual chip, which stands in for one whole board.
constexpr Row board(std::string_view name, std::string_view llvmName, Generation generation, std::string_view product,
                    const Ids& ids, const Cores& cores, const Addressing& addressing, const Board& facts) {
    return {{name, llvmName, generation, product, true, cores, addressing, facts}, ids};
}

// A chip that is only decoded. Its addressing, where given, is a typical board's.
constexpr Row relative(std::string_view name, std::string_view llvmName, Generation generation,
                       std::string_view product, std::string_view like, const Ids& ids,
                       const Addressing& addressing = {}) {
    return {{name, llvmName, generation, product, false, {}, addressing}, ids, like};
}

constexpr Addressing r600Addressing(uint32_t tilingConfig, uint32_t pipes, uint32_t banks) {
    return {true, 0, tilingConfig, pipes, banks, 256, 2048, 2048};
}

constexpr Addressing evergreenAddressing(uint32_t gbAddrConfig, uint32_t tilingConfig, uint32_t pipes, uint32_t banks) {
    return {true, gbAddrConfig, tilingConfig, pipes, banks, 256, 1024};
}

// clang-format off
inline constexpr Row kRows[] = {
    board("rv770", "rv770", R700, "Radeon HD 4870",
        {.pci = {{0x9440, 0x947b}}},
        {.shaderEngines = 1, .arraysPerEngine = 1, .computeUnits = 10, .unitsPerArray = 10, .renderBackends = 4,
         .simdsPerUnit = 1, .wavesPerSimd = 32, .vgprsPerSimd = 256, .ldsBytesPerUnit = 16384},
        {.known = true, .tilingConfig = 0x8a16, .pipes = 8, .banks = 8, .groupBytes = 256, .rowBytes = 4096,
         .sampleSplitBytes = 4096},
        {.pciId = 0x9440, .backendMask = 0xf, .engineKhz = 750000, .memoryKhz = 900000, .counterKhz = 27000,
         .vramMib = 512, .vramType = 5, .vramBits = 256}),
    board("juniper", "juniper", Evergreen, "Radeon HD 5770",
        {.pci = {{0x68a0, 0x68bf}}},
        {.shaderEngines = 1, .arraysPerEngine = 1, .computeUnits = 10, .unitsPerArray = 10, .renderBackends = 4,
         .simdsPerUnit = 1, .wavesPerSimd = 32, .vgprsPerSimd = 256, .ldsBytesPerUnit = 32768},
        {.known = true, .gbAddrConfig = 0x2010002, .tilingConfig = 0x22, .pipes = 4, .banks = 16, .groupBytes = 256,
         .rowBytes = 1024},
        {.pciId = 0x68b8, .backendMask = 0xf, .engineKhz = 850000, .memoryKhz = 1200000, .counterKhz = 27000,
         .vramMib = 1024, .vramType = 5, .vramBits = 128}),
    board("cayman", "cayman", Cayman, "Radeon HD 6970",
        {.pci = {{0x6700, 0x671f}}},
        {.shaderEngines = 2, .arraysPerEngine = 1, .computeUnits = 24, .unitsPerArray = 12, .renderBackends = 8,
         .simdsPerUnit = 1, .wavesPerSimd = 32, .vgprsPerSimd = 256, .ldsBytesPerUnit = 32768},
        {.known = true, .gbAddrConfig = 0x12011003, .tilingConfig = 0x1023, .pipes = 8, .banks = 16, .groupBytes = 256,
         .rowBytes = 2048},
        {.pciId = 0x6718, .backendMask = 0xff, .engineKhz = 880000, .memoryKhz = 1375000, .counterKhz = 27000,
         .vramMib = 2048, .vramType = 5, .vramBits = 256}),
    board("pitcairn", "gfx601", Gfx6, "Radeon HD 7870",
        {.pci = {{0x6800, 0x6819}, {0x684c, 0x684c}}, .revisions = {{0x6e14, 0x6e27}}},
        {.shaderEngines = 2, .arraysPerEngine = 2, .computeUnits = 20, .unitsPerArray = 5, .renderBackends = 8,
         .simdsPerUnit = 4, .wavesPerSimd = 10, .vgprsPerSimd = 256, .sgprsPerSimd = 512, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x12011003, .mcArbRamcfg = 0x25a, .tileModes = {0x00360292, 0x00360a92,
         0x00361292, 0x00122a92, 0x0000028a, 0x00021a92, 0x00031292, 0x00022112, 0x00000004, 0x00000288, 0x00361290,
         0x00351290, 0x00301a90, 0x00000289, 0x00321291, 0x00311291, 0x00301a91, 0x00302a91, 0x0000028d, 0x00302aa1,
         0x00302a9d, 0x00131291, 0x00121291, 0x00031291, 0x00021a91, 0x00022111, 0x00022111, 0x00022111, 0x00022111,
         0x00022111, 0x00012911, 0x00000000}},
        {.pciId = 0x6818, .family = 110, .chipRevision = 1, .externalRevision = 21, .backendMask = 0xff,
         .cacheBlocks = 8, .rasterConfig = 0x2a001260, .engineKhz = 1100000, .memoryKhz = 1250000, .counterKhz = 27000,
         .vramMib = 2048, .vramType = 5, .vramBits = 256, .firmwareFeature = 29, .meFirmware = 145, .pfpFirmware = 84}),
    board("hawaii", "gfx701", Gfx7, "Radeon R9 290X",
        {.pci = {{0x67a0, 0x67be}}, .revisions = {{0x7828, 0x783b}}},
        {.shaderEngines = 4, .arraysPerEngine = 1, .computeUnits = 44, .unitsPerArray = 11, .renderBackends = 16,
         .simdsPerUnit = 4, .wavesPerSimd = 10, .vgprsPerSimd = 256, .sgprsPerSimd = 512, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x12011003, .mcArbRamcfg = 0x7262, .tileModes = {0x00800450, 0x00800c50,
         0x00801450, 0x00801c50, 0x00802c50, 0x00802c48, 0x00802c54, 0x00802954, 0x00000444, 0x00000448, 0x02000450,
         0x06000454, 0x06000158, 0x00400448, 0x02400450, 0x02400470, 0x06400454, 0x06400154, 0x0040044c, 0x0100044c,
         0x0100045c, 0x01000474, 0x01000464, 0x01000164, 0x0040045c, 0x01000460, 0x01000478, 0x00c00448, 0x02c00450,
         0x06c00454, 0x06c00154, 0x00000000}, .macrotileModes = {0xd8, 0xd4, 0xc0, 0xc0, 0x80, 0x40, 0x40, 0x00, 0xd8,
         0xd4, 0xc0, 0x80, 0xd0, 0x90, 0x40, 0x00}},
        {.pciId = 0x67b0, .family = 120, .externalRevision = 40, .backendMask = 0xffff, .cacheBlocks = 16,
         .rasterConfig = 0x3a00161a, .rasterConfig1 = 0x2e, .engineKhz = 1000000, .memoryKhz = 1250000,
         .counterKhz = 27000, .vramMib = 4096, .vramType = 5, .vramBits = 512, .firmwareFeature = 29, .meFirmware = 187,
         .pfpFirmware = 229, .mecFirmware = 421}),
    board("polaris10", "gfx803", Gfx8, "Radeon RX 580",
        {.revisions = {{0x8250, 0x8259}}},
        {.shaderEngines = 4, .arraysPerEngine = 1, .computeUnits = 36, .unitsPerArray = 9, .renderBackends = 8,
         .simdsPerUnit = 4, .wavesPerSimd = 8, .vgprsPerSimd = 256, .sgprsPerSimd = 800, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x22011003, .mcArbRamcfg = 0x60a2, .tileModes = {0x00800310, 0x00800b10,
         0x00801310, 0x00801b10, 0x00802b10, 0x00802b08, 0x00802b14, 0x00802954, 0x00000304, 0x02000308, 0x02000310,
         0x06000314, 0x06000154, 0x02400308, 0x02400310, 0x02400330, 0x06400314, 0x06400154, 0x0040030c, 0x0100030c,
         0x0100031c, 0x01000334, 0x01000324, 0x01000164, 0x0040031c, 0x01000320, 0x01000338, 0x02c00308, 0x02c00310,
         0x06c00314, 0x06c00154, 0x00000000}, .macrotileModes = {0xe8, 0xe8, 0xe8, 0xe8, 0xd4, 0xc0, 0xc0, 0x00, 0xec,
         0xe8, 0xd4, 0xd0, 0x80, 0x40, 0x40, 0x00}},
        {.pciId = 0x67df, .pciRevision = 0xe7, .family = 130, .chipRevision = 1, .externalRevision = 81,
         .backendMask = 0xff, .cacheBlocks = 8, .rasterConfig = 0x16000012, .rasterConfig1 = 0x2a, .engineKhz = 1360000,
         .memoryKhz = 2000000, .counterKhz = 25000, .vramMib = 8192, .vramType = 5, .vramBits = 256,
         .firmwareFeature = 49, .meFirmware = 167, .pfpFirmware = 254, .mecFirmware = 730}),
    board("vega10", "gfx900", Gfx9, "Radeon RX Vega 64",
        {.revisions = {{0x8d01, 0x8d13}}},
        {.shaderEngines = 4, .arraysPerEngine = 1, .computeUnits = 64, .unitsPerArray = 16, .renderBackends = 16,
         .simdsPerUnit = 4, .wavesPerSimd = 10, .vgprsPerSimd = 256, .sgprsPerSimd = 800, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x2a114042},
        {.pciId = 0x687f, .pciRevision = 0xc1, .family = 141, .chipRevision = 1, .externalRevision = 1,
         .backendMask = 0xffff, .cacheBlocks = 16, .engineKhz = 1630000, .memoryKhz = 945000, .counterKhz = 27000,
         .vramMib = 8192, .vramType = 6, .vramBits = 2048, .firmwareFeature = 53, .meFirmware = 166, .pfpFirmware = 194,
         .mecFirmware = 33236}),
    board("navi10", "gfx1010", Gfx10, "Radeon RX 5700 XT",
        {.revisions = {{0x8f01, 0x8f09}}},
        {.shaderEngines = 2, .arraysPerEngine = 2, .computeUnits = 40, .unitsPerArray = 10, .renderBackends = 16,
         .simdsPerUnit = 2, .wavesPerSimd = 20, .vgprsPerSimd = 512, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x100044},
        {.pciId = 0x731f, .pciRevision = 0xc1, .family = 143, .chipRevision = 2, .externalRevision = 3,
         .backendMask = 0xffff, .cacheBlocks = 16, .tileSteering = 0x122000, .engineKhz = 2100000, .memoryKhz = 875000,
         .counterKhz = 100000, .vramMib = 8192, .vramType = 9, .vramBits = 256, .firmwareFeature = 34,
         .meFirmware = 100, .pfpFirmware = 155, .mecFirmware = 146}),
    board("navi21", "gfx1030", Gfx10_3, "Radeon RX 6800",
        {.revisions = {{0x8f28, 0x8f31}}},
        {.shaderEngines = 4, .arraysPerEngine = 2, .computeUnits = 60, .unitsPerArray = 10, .renderBackends = 16,
         .simdsPerUnit = 2, .wavesPerSimd = 16, .vgprsPerSimd = 512, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x444},
        {.pciId = 0x73bf, .pciRevision = 0xc3, .family = 143, .chipRevision = 1, .externalRevision = 41,
         .disabledEngines = 0x2, .backendMask = 0xff0f, .cacheBlocks = 16, .engineKhz = 2475000, .memoryKhz = 1000000,
         .counterKhz = 100000, .vramMib = 16384, .vramType = 9, .vramBits = 256, .firmwareFeature = 42,
         .meFirmware = 64, .pfpFirmware = 95, .mecFirmware = 104}),
    board("navi31", "gfx1100", Gfx11, "Radeon RX 7900 XTX",
        {.revisions = {{0x9101, 0x910f}}},
        {.shaderEngines = 6, .arraysPerEngine = 2, .computeUnits = 96, .unitsPerArray = 8, .renderBackends = 24,
         .simdsPerUnit = 2, .wavesPerSimd = 16, .vgprsPerSimd = 768, .ldsBytesPerUnit = 65536},
        {.known = true, .gbAddrConfig = 0x545},
        {.pciId = 0x744c, .pciRevision = 0xc8, .family = 145, .externalRevision = 1, .backendMask = 0xffffff,
         .cacheBlocks = 24, .engineKhz = 2371000, .memoryKhz = 1249000, .counterKhz = 100000, .vramMib = 24576,
         .vramType = 9, .vramBits = 384, .firmwareFeature = 29, .meFirmware = 1486, .pfpFirmware = 1525,
         .mecFirmware = 494}),

    relative("r600", "r600", R600, "Radeon HD 2900 XT", "rv770", {.pci = {{0x9400, 0x940f}}}),
    relative("rv610", "rs880", R600, "Radeon HD 2400", "rv770", {.pci = {{0x94c0, 0x94cd}}},
        r600Addressing(0x4900, 1, 4)),
    relative("rv630", "r630", R600, "Radeon HD 2600", "rv770", {.pci = {{0x9580, 0x958f}}}),
    relative("rv670", "rv670", R600, "Radeon HD 3870", "rv770", {.pci = {{0x9500, 0x9519}}}),
    relative("rv620", "rs880", R600, "Radeon HD 3450", "rv770", {.pci = {{0x95c0, 0x95cf}}}),
    relative("rv635", "r630", R600, "Radeon HD 3650", "rv770", {.pci = {{0x9590, 0x959b}}}),
    relative("rs780", "rs880", R600, "Radeon HD 3200", "rv770", {.pci = {{0x9610, 0x9616}}}),
    relative("rs880", "rs880", R600, "Radeon HD 4200", "rv770", {.pci = {{0x9710, 0x9715}}}),
    relative("rv730", "rv730", R700, "Radeon HD 4670", "rv770", {.pci = {{0x9480, 0x949f}}},
        r600Addressing(0x4914, 4, 8)),
    relative("rv710", "rv710", R700, "Radeon HD 4350", "rv770", {.pci = {{0x9540, 0x955f}}},
        r600Addressing(0x4902, 2, 4)),
    relative("rv740", "rv770", R700, "Radeon HD 4770", "rv770", {.pci = {{0x94a0, 0x94b9}}}),
    relative("cedar", "cedar", Evergreen, "Radeon HD 5450", "juniper", {.pci = {{0x68e0, 0x68fe}}},
        evergreenAddressing(0x2010001, 0x11, 2, 8)),
    relative("redwood", "redwood", Evergreen, "Radeon HD 5670", "juniper", {.pci = {{0x68c0, 0x68de}}},
        evergreenAddressing(0x2010002, 0x2, 4, 4)),
    relative("cypress", "cypress", Evergreen, "Radeon HD 5870", "juniper",
        {.pci = {{0x6880, 0x689b}, {0x689e, 0x689e}}}, evergreenAddressing(0x2011003, 0x13, 8, 8)),
    relative("hemlock", "cypress", Evergreen, "Radeon HD 5970", "juniper", {.pci = {{0x689c, 0x689d}}}),
    relative("palm", "cedar", Evergreen, "Radeon HD 6310", "juniper", {.pci = {{0x9802, 0x980a}}}),
    relative("sumo", "sumo", Evergreen, "Radeon HD 6550D", "juniper",
        {.pci = {{0x9640, 0x9641}, {0x9647, 0x9648}, {0x964a, 0x964f}}}),
    relative("sumo2", "sumo", Evergreen, "Radeon HD 6410D", "juniper", {.pci = {{0x9642, 0x9645}, {0x9649, 0x9649}}}),
    relative("barts", "barts", Evergreen, "Radeon HD 6870", "juniper", {.pci = {{0x6720, 0x673e}}}),
    relative("turks", "turks", Evergreen, "Radeon HD 6670", "juniper",
        {.pci = {{0x6740, 0x675f}, {0x6840, 0x6849}, {0x6850, 0x6859}}}),
    relative("caicos", "caicos", Evergreen, "Radeon HD 6450", "juniper", {.pci = {{0x6760, 0x677b}}}),
    relative("aruba", "cayman", Cayman, "Radeon HD 7660D", "cayman", {.pci = {{0x9900, 0x99a4}}}),
    relative("tahiti", "gfx600", Gfx6, "Radeon HD 7970", "pitcairn",
        {.pci = {{0x6780, 0x679f}}, .revisions = {{0x6e05, 0x6e13}}}),
    relative("verde", "gfx601", Gfx6, "Radeon HD 7770", "pitcairn",
        {.pci = {{0x6820, 0x683f}}, .revisions = {{0x6e28, 0x6e3b}}}),
    relative("oland", "gfx602", Gfx6, "Radeon R7 240", "pitcairn",
        {.pci = {{0x6600, 0x6631}}, .revisions = {{0x6e3c, 0x6e45}}}),
    relative("hainan", "gfx602", Gfx6, "Radeon R5 M330", "pitcairn",
        {.pci = {{0x6660, 0x666f}}, .revisions = {{0x6e46, 0x6eff}}}),
    relative("bonaire", "gfx704", Gfx7, "Radeon R7 260X", "hawaii",
        {.pci = {{0x6640, 0x665f}}, .revisions = {{0x7814, 0x7827}}}),
    relative("kaveri", "gfx700", Gfx7, "A10-7850K", "hawaii",
        {.pci = {{0x1304, 0x131d}}, .revisions = {{0x7d01, 0x7d80}}}),
    relative("kabini", "gfx703", Gfx7, "Athlon 5350", "hawaii",
        {.pci = {{0x9830, 0x985f}}, .revisions = {{0x7d81, 0x7dff}}}),
    relative("tonga", "gfx802", Gfx8, "Radeon R9 285", "vega10", {.revisions = {{0x8214, 0x8227}}}),
    relative("iceland", "gfx802", Gfx8, "Radeon R7 M260", "vega10", {.revisions = {{0x8201, 0x8213}}}),
    relative("carrizo", "gfx801", Gfx8, "FX-8800P", "vega10", {.revisions = {{0x8701, 0x8720}}}),
    relative("fiji", "gfx803", Gfx8, "Radeon R9 Fury X", "vega10", {.revisions = {{0x823c, 0x824f}}}),
    relative("stoney", "gfx810", Gfx8, "A9-9410", "vega10", {.revisions = {{0x8761, 0x87ff}}}),
    relative("polaris11", "gfx803", Gfx8, "Radeon RX 560", "polaris10", {.revisions = {{0x825a, 0x8263}}}),
    relative("polaris12", "gfx803", Gfx8, "Radeon RX 550", "polaris10", {.revisions = {{0x8264, 0x826d}}}),
    relative("vegam", "gfx803", Gfx8, "Radeon RX Vega M GH", "polaris10", {.revisions = {{0x826e, 0x82ff}}}),
    relative("vega12", "gfx904", Gfx9, "Radeon Pro Vega 20", "vega10", {.revisions = {{0x8d14, 0x8d27}}}),
    relative("vega20", "gfx906", Gfx9, "Radeon VII", "vega10", {.revisions = {{0x8d28, 0x8d31}}}),
    relative("raven", "gfx902", Gfx9, "Ryzen 5 2400G", "vega10", {.revisions = {{0x8e01, 0x8e80}}}),
    relative("raven2", "gfx909", Gfx9, "Ryzen 3 3200U", "vega10", {.revisions = {{0x8e81, 0x8e90}}}),
    relative("renoir", "gfx90c", Gfx9, "Ryzen 7 4700G", "vega10", {.revisions = {{0x8e91, 0x8eff}}}),
    relative("navi12", "gfx1011", Gfx10, "Radeon Pro 5600M", "navi10", {.revisions = {{0x8f0a, 0x8f13}}}),
    relative("navi14", "gfx1012", Gfx10, "Radeon RX 5500 XT", "navi10", {.revisions = {{0x8f14, 0x8f27}}}),
    relative("navi22", "gfx1031", Gfx10_3, "Radeon RX 6700 XT", "navi21", {.revisions = {{0x8f32, 0x8f3b}}}),
    relative("navi23", "gfx1032", Gfx10_3, "Radeon RX 6600", "navi21", {.revisions = {{0x8f3c, 0x8f45}}}),
    relative("vangogh", "gfx1033", Gfx10_3, "Steam Deck", "navi21", {.revisions = {{0x9001, 0x90ff}}}),
    relative("navi24", "gfx1034", Gfx10_3, "Radeon RX 6500 XT", "navi21", {.revisions = {{0x8f46, 0x8f4f}}}),
    relative("rembrandt", "gfx1035", Gfx10_3, "Radeon 680M", "navi21", {.revisions = {{0x9201, 0x92ff}}}),
    relative("raphael", "gfx1036", Gfx10_3, "Ryzen 9 7950X", "navi21",
        {.revisions = {{0x9501, 0x95ff}, {0x9701, 0x97ff}}}),
    relative("navi32", "gfx1101", Gfx11, "Radeon RX 7800 XT", "navi31", {.revisions = {{0x9120, 0x91ff}}}),
    relative("navi33", "gfx1102", Gfx11, "Radeon RX 7600", "navi21", {.revisions = {{0x9110, 0x911f}}}),
    relative("phoenix", "gfx1103", Gfx11, "Radeon 780M", "navi21", {.revisions = {{0x9401, 0x94ff}}}),
};
// clang-format on

}  // namespace gpuscope::decode::chip_table
