#include "decode/tiling/infer.h"

#include <gmock/gmock.h>

#include "decode/tiling/array_modes.h"
#include "decode/tiling/copy.h"
#include "tests/decode/tiling/random_surfaces.h"

namespace gpuscope::test {
namespace {

using namespace decode;

std::vector<Surface> flatModesOf(const Chip& chip, const Surface& shape, std::mt19937& random) {
    std::vector<Surface> modes;
    if (chip.generation >= Generation::Gfx9) {
        for (const uint32_t mode : swizzleModesOf(chip.generation))
            if (mode && (mode != 24 || shape.bytesPerElement < 16)) modes.emplace_back(shape).swizzleMode = mode;
    } else if (chip.generation >= Generation::Gfx6) {
        for (uint32_t index = 0; index < 31; ++index) {
            modes.emplace_back(shape).tileIndex = index;
            const TileParameters tile = lookUpTileIndex(chip, modes.back());
            if (isLinear(tile.arrayMode) || thicknessOf(tile.arrayMode) > 1 ||
                (tile.microMode == MicroMode::Rotated && shape.bytesPerElement == 16))
                modes.pop_back();
        }
    } else {
        for (const ArrayMode mode : {ArrayMode::Thin1d, ArrayMode::Thin2d, ArrayMode::Thin2d, ArrayMode::Thin2d})
            for (const MicroMode order : {MicroMode::Display, MicroMode::Thin})
                modes.emplace_back(shape).tile = {.arrayMode = mode,
                                                  .microMode = order,
                                                  .bankWidth = 1U << random() % 2,
                                                  .bankHeight = 1U << random() % 3,
                                                  .macroAspect = 1U << random() % 3,
                                                  .tileSplit = 64U << random() % 5};
    }
    return modes;
}

std::vector<std::byte> tiledBy(const Layout& layout, std::span<const std::byte> picture) {
    std::vector<std::byte> raw(layout.size);
    retile(layout.levels[0], picture, raw);
    return raw;
}

TEST(Infer, RecoversEachFlatModeOfThreeGenerationsAtEachElementSize) {
    std::mt19937 random;
    for (const char* name : {"juniper", "hawaii", "navi21"}) {
        const Chip& chip = chipNamed(name);
        for (uint32_t bytes = 1; bytes <= 16; bytes *= 2) {
            const Surface shape{.bytesPerElement = bytes, .width = bytes < 8 ? 530U : 270U, .height = 520};
            const std::vector<std::byte> picture = testPicture(shape.width, shape.height, bytes);
            for (Surface surface : flatModesOf(chip, shape, random)) {
                surface.swizzle = random() % 256;
                SCOPED_TRACE(describe({chip, {}, surface}));
                const Layout truth = layoutOf(chip, surface);
                const Level& level = truth.levels[0];
                const Inference inference = inferTiling(shape, picture, tiledBy(truth, picture), {&chip, 1}, {});
                EXPECT_TRUE(std::ranges::any_of(inference.known, [&](const TiledSurface& known) {
                    const Level found = known.layout().levels[0];
                    return found.mode == level.mode && known.surface.tileIndex == surface.tileIndex &&
                           found.equation == level.equation && found.sliceXor[0] == level.sliceXor[0];
                }));
                // Split tiles, and blocks that share the pipe interleave, are not equal blocks in rows.
                ASSERT_TRUE(inference.solved || !level.split.empty() || level.gap.count);
                const Texel corner{shape.width - 1, shape.height - 1};
                EXPECT_TRUE(!inference.solved || inference.solved->layout().offsetOf(corner) == truth.offsetOf(corner));
            }
        }
    }
}

TEST(Infer, SolvesATilingThatNoChipHas) {
    const BlockTiling odd{"odd", 32, 8, parseEquation("- y0 x0 x2^y1 x1 y1^x6 x3^y4 y2^x4 x4^y5"), 0x48};
    const Surface shape{.bytesPerElement = 2, .width = 150, .height = 70};
    Surface padded = shape;
    padded.pitch = 224;
    const std::vector<std::byte> picture = testPicture(150, 70, 2);
    const Inference inference =
        inferTiling(shape, picture, tiledBy(layoutOf(odd, padded), picture), virtualChips(), {});
    ASSERT_TRUE(inference.solved);
    EXPECT_EQ(formatEquation(inference.solved->tiling->equation), formatEquation(odd.equation));
    EXPECT_EQ(inference.solved->tiling->constant, odd.constant);
    EXPECT_EQ(inference.solved->surface.pitch, 224U);
    EXPECT_TRUE(inference.known.empty());
}

TEST(Infer, OneWrongByteLeavesNoAnswer) {
    const Surface shape{.width = 256, .height = 256, .tileIndex = 14};
    const std::vector<std::byte> picture = testPicture(256, 256, 4);
    std::vector<std::byte> raw = tiledBy(layoutOf(chipNamed("hawaii"), shape), picture);
    raw[12345] ^= std::byte{1};
    const Inference inference = inferTiling(shape, picture, raw, virtualChips(), {});
    EXPECT_FALSE(inference.solved);
    EXPECT_TRUE(inference.known.empty());
}

}  // namespace
}  // namespace gpuscope::test
