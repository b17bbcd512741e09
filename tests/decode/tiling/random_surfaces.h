// Seeded surfaces of every mode, for property tests.
#pragma once

#include <random>

#include "decode/tiling/parameters.h"
#include "decode/tiling/swizzle_modes.h"

namespace gpuscope::test {

// Sides are at most `limit` pixels. It may be a surface that the chip refuses.
inline decode::Surface randomSurface(const decode::Chip& chip, std::mt19937& random, uint32_t limit) {
    using namespace decode;
    const auto below = [&](size_t count) { return uint32_t(random() % count); };
    Surface surface{.type = below(3) ? SurfaceType::Flat : SurfaceType::Volume,
                    .bytesPerElement = 1U << below(5),
                    .width = 1 + below(limit),
                    .height = 1 + below(limit),
                    .depth = below(2) ? 1 : 1 + below(9),
                    .swizzle = below(1024)};
    if (below(3) == 0)
        surface.samples = 2U << below(3);
    else if (below(2))
        surface.levels = 1 + below(floorLog2(std::max(surface.width, surface.height)) + 1);
    surface.pow2Pad = surface.levels > 1;
    if (chip.generation >= Generation::Gfx9) {
        const std::vector<uint32_t> modes = swizzleModesOf(chip.generation);
        surface.swizzleMode = modes[below(modes.size())];
    } else if (chip.generation >= Generation::Gfx6) {
        surface.tileIndex = below(31);
    } else {
        surface.tile = {.arrayMode = ArrayMode(std::array{1, 2, 4, 4}[below(4)]),
                        .microMode = MicroMode(below(3)),
                        .bankWidth = 1U << below(2),
                        .bankHeight = 1U << below(3),
                        .macroAspect = 1U << below(3),
                        .tileSplit = chip.generation == Generation::R700 ? 0 : 64U << below(7)};
        if (chip.generation == Generation::R700 && surface.tile.microMode == MicroMode::Depth)
            surface.plane = Plane(below(3));
    }
    return surface;
}

inline std::string describe(const decode::TiledSurface& described) {
    std::string text;
    for (const auto& [key, value] : parametersOf(described)) text += std::string(key) + "=" + value + " ";
    return text;
}

}  // namespace gpuscope::test
