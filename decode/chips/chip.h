// The Radeon chips that the decoders know, each a row of facts.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace gpuscope::decode {

// In order of release, so that `generation >= Generation::Gfx8` reads as it should.
enum class Generation : uint8_t { R600, R700, Evergreen, Cayman, Gfx6, Gfx7, Gfx8, Gfx9, Gfx10, Gfx10_3, Gfx11 };

// How the memory controller is set up, which decides where a tiled texel lies. It varies by board.
struct Addressing {
    bool known = false;
    uint32_t gbAddrConfig = 0;  // GB_ADDR_CONFIG, from Evergreen on.

    // R600 to Cayman.
    uint32_t tilingConfig = 0;  // As RADEON_INFO_TILING_CONFIG packs the figures below.
    uint32_t pipes = 0;
    uint32_t banks = 0;
    uint32_t groupBytes = 0;
    uint32_t rowBytes = 0;
    uint32_t sampleSplitBytes = 0;  // R600 and R700.

    // Gfx6 to Gfx8.
    uint32_t mcArbRamcfg = 0;
    std::array<uint32_t, 32> tileModes{};       // GB_TILE_MODE0 to 31.
    std::array<uint32_t, 16> macrotileModes{};  // GB_MACROTILE_MODE0 to 15, from Gfx7 on.
};

// What runs shaders.
struct Cores {
    uint32_t shaderEngines = 0;
    uint32_t arraysPerEngine = 0;
    uint32_t computeUnits = 0;  // Active ones. Up to Cayman, SIMD engines.
    uint32_t unitsPerArray = 0;
    uint32_t renderBackends = 0;

    // The rest belongs to the chip and not to the board, so every row has it.
    uint32_t simdsPerUnit = 0;
    uint32_t wavesPerSimd = 0;
    uint32_t vgprsPerSimd = 0;  // Counted as 64-lane registers; up to Cayman, as four-channel GPRs.
    uint32_t sgprsPerSimd = 0;  // 0 where they never limit occupancy.
    uint32_t ldsBytesPerUnit = 0;
};

// What the kernel driver says of one board.
struct Board {
    uint16_t pciId = 0;
    uint8_t pciRevision = 0;
    uint32_t family = 0;  // AMDGPU_FAMILY_*; 0 for a chip that only the radeon driver serves.
    uint32_t chipRevision = 0;
    uint32_t externalRevision = 0;
    uint32_t disabledEngines = 0;  // A bit for each shader engine.
    uint32_t backendMask = 0;
    uint32_t cacheBlocks = 0;
    uint32_t rasterConfig = 0;
    uint32_t rasterConfig1 = 0;
    uint32_t tileSteering = 0;
    uint32_t engineKhz = 0;
    uint32_t memoryKhz = 0;
    uint32_t counterKhz = 0;
    uint32_t vramMib = 0;
    uint32_t vramType = 0;  // AMDGPU_VRAM_TYPE_*.
    uint32_t vramBits = 0;
    uint32_t firmwareFeature = 0;
    uint32_t meFirmware = 0;
    uint32_t pfpFirmware = 0;
    uint32_t mecFirmware = 0;
};

struct Chip {
    std::string_view name;      // As Mesa spells it, in lower case: "polaris10".
    std::string_view llvmName;  // LLVM's processor: "gfx803".
    Generation generation;
    std::string_view product;  // One card that has it: "Radeon RX 580".
    bool isVirtual = false;    // Only these rows describe a whole board.
    Cores cores;
    Addressing addressing;
    Board board;

    // Whether a virtual chip offers the amdgpu kernel interface, rather than radeon.
    constexpr bool usesAmdgpu() const { return generation >= Generation::Gfx6; }
};

// "R700", "Evergreen", "GFX10.3".
std::string_view generationName(Generation generation);

std::span<const Chip> allChips();
// The first ten of allChips(), in order of release.
std::span<const Chip> virtualChips();

// Takes either name in any letter case. Throws for an unknown one, listing those that are known.
const Chip& chipNamed(std::string_view name);
// As chipNamed, but also throws for a chip that only the decoders know.
const Chip& virtualChipNamed(std::string_view name);

// Where the user has named none.
constexpr const char* kUsualChip = "polaris10";

}  // namespace gpuscope::decode
