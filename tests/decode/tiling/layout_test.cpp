#include <gmock/gmock.h>

#include <cstring>

#include "decode/tiling/copy.h"
#include "decode/tiling/explain.h"
#include "tests/decode/tiling/random_surfaces.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using testing::HasSubstr;
using testing::ThrowsMessage;

template <class Check>
void forRandomSurfaces(unsigned perChip, uint32_t limit, const Check& check) {
    std::mt19937 random(6);
    for (const Chip& chip : virtualChips()) {
        for (unsigned done = 0; done < perChip && !testing::Test::HasFailure();) {
            const TiledSurface described{chip, {}, randomSurface(chip, random, limit)};
            Layout layout;
            try {
                layout = described.layout();
            } catch (const std::runtime_error&) {
                continue;
            }
            if (layout.size > 8 << 20) continue;
            SCOPED_TRACE(describe(described));
            check(described, layout, random);
            ++done;
        }
    }
}

// Calls `visit` with each element's offset, in linear order.
template <class Visit>
void forEachElement(const Level& level, const Visit& visit) {
    const ShareTables tables(level);
    for (const AxisShare& z : tables.z)
        for (const AxisShare& sample : tables.sample)
            for (const AxisShare& y : tables.y)
                for (const AxisShare& x : tables.x) visit(level.planeOffsetAt(x + y + z + sample));
}

std::vector<std::byte> noise(size_t size, uint64_t seed) {
    std::vector<std::byte> bytes(size);
    for (std::byte& byte : bytes) byte = std::byte((seed = seed * 6364136223846793005U + 1) >> 56);
    return bytes;
}

TEST(Layout, EachByteIsOneTexelsOrPadding) {
    forRandomSurfaces(150, 150, [](const TiledSurface&, const Layout& layout, std::mt19937& random) {
        std::vector<uint8_t> owners(layout.size);
        size_t shared = 0;
        for (const Level& level : layout.levels)
            forEachElement(level, [&](uint64_t offset) {
                for (uint32_t byte = 0; byte < level.planeBytes(); ++byte) shared += owners.at(offset + byte)++;
            });
        EXPECT_EQ(shared, 0U);
        for (int probe = 0; probe < 100; ++probe) {
            const uint64_t offset = random() % (probe % 2 ? layout.size : std::min<uint64_t>(layout.size, 8192));
            const std::optional<TexelByte> found = layout.texelAt(offset);
            ASSERT_EQ(found.has_value(), owners[offset] == 1) << offset;
            ASSERT_TRUE(!found || layout.offsetOf(found->texel) + found->byte == offset) << offset;
        }
    });
}

TEST(Layout, ParametersReadBackToTheSameLayout) {
    forRandomSurfaces(30, 300, [](const TiledSurface& described, const Layout& layout, std::mt19937&) {
        Parameters parameters;
        for (const auto& [key, value] : parametersOf(described)) parameters.emplace(key, value);
        const Layout again = applyParameters(parameters).layout();
        const Level& last = layout.levels.back();
        const Texel corner{last.size.width - 1, last.size.height - 1, last.size.depth - 1,
                           uint32_t(layout.levels.size() - 1), last.samples - 1};
        EXPECT_EQ(again.size, layout.size);
        EXPECT_EQ(again.offsetOf(corner), layout.offsetOf(corner));
    });
}

void expectCopiesFollowOffsets(const Layout& layout, const Level& level, size_t skew) {
    const std::vector<std::byte> tiled = noise(layout.size, 1);
    std::vector<std::byte> wantedLinear;
    std::vector<std::byte> wantedTiled(layout.size, std::byte{0xa5});
    forEachElement(level, [&](uint64_t offset) {
        wantedLinear.insert(wantedLinear.end(), &tiled[offset], &tiled[offset] + level.planeBytes());
        std::memcpy(&wantedTiled[offset], &tiled[offset], level.planeBytes());
    });
    std::vector<std::byte> storage(std::max(layout.size, level.linearBytes()) + 128);
    std::byte* const start = storage.data() + (64 - uintptr_t(storage.data()) % 64) + skew;
    for (const CopyLimits limits : {CopyLimits{2, 64}, CopyLimits{1, 32}, CopyLimits{1, 0}}) {
        std::ranges::fill(storage, std::byte{0xa5});
        retile(level, wantedLinear, {start, layout.size}, limits);
        EXPECT_EQ(std::memcmp(start, wantedTiled.data(), layout.size), 0) << limits.vectorBytes;
        detile(level, tiled, {start, level.linearBytes()}, limits);
        EXPECT_EQ(std::memcmp(start, wantedLinear.data(), level.linearBytes()), 0) << limits.vectorBytes;
    }
}

TEST(Copy, EveryKernelPutsEachElementAtItsOffsetAndSparesPadding) {
    forRandomSurfaces(100, 200, [](const TiledSurface&, const Layout& layout, std::mt19937& random) {
        expectCopiesFollowOffsets(layout, layout.levels[random() % 2 ? 0 : layout.levels.size() / 2], random() % 3);
    });
}

TEST(Copy, ALargeLevelIsStreamedCorrectly) {
    const Layout layout =
        layoutOf(chipNamed("navi21"), {.width = 2048, .height = 1030, .swizzle = 5, .swizzleMode = 27});
    expectCopiesFollowOffsets(layout, layout.levels[0], 0);
}

TEST(Copy, RefusesMemoryThatIsTooShort) {
    const Layout layout = layoutOf(chipNamed("hawaii"), {.width = 100, .height = 100, .tileIndex = 14});
    std::vector<std::byte> tiled(100 * 100 * 4);
    std::vector<std::byte> linear = tiled;
    EXPECT_THAT([&] { detile(layout.levels[0], tiled, linear); },
                ThrowsMessage<std::runtime_error>(HasSubstr("40000 bytes")));
}

// Worked out from GB_TILE_MODE14 and GB_MACROTILE_MODE2: 8 pipes, 16 banks, bank height 4, aspect 4.
TEST(Explain, NamesTilesPipeAndBank) {
    const Layout layout = layoutOf(chipNamed("polaris10"), {.width = 512, .height = 256, .tileIndex = 14});
    const Explanation explained = explain(layout, {.x = 273, .y = 10});
    EXPECT_EQ(layout.levels[0].block, (Extent{256, 128, 1}));
    EXPECT_EQ(explained.microTile.column, 34U);
    EXPECT_EQ(explained.macroTile.column, 1U);
    EXPECT_EQ(explained.pipe, 2U);  // x3^x4^y3 = 0, x4^y4 = 1, x5^y5 = 0.
    EXPECT_EQ(explained.bank, 4U);  // x8 is the third bank bit.
    EXPECT_EQ(explained.offset, 256 * 128 * 4 + (1U << 15) + (4U << 11) + (2U << 8) + 4 * 0b1001);
    EXPECT_EQ(explained.bits[8].terms, "x3^x4^y3");
    EXPECT_EQ(explained.bits[8].role, "pipe");
}

TEST(Layout, TheSwizzleIsSplitFromAMacroTiledBaseOnly) {
    Surface macro{.width = 256, .height = 256, .tileIndex = 14};
    EXPECT_EQ(splitBaseSwizzle(chipNamed("polaris10"), macro, GpuAddress{0x123800}), GpuAddress{0x120000});
    EXPECT_EQ(macro.swizzle, 0x38U);
    Surface micro{.width = 16, .height = 16, .tileIndex = 13};
    EXPECT_EQ(splitBaseSwizzle(chipNamed("polaris10"), micro, GpuAddress{0x123800}), GpuAddress{0x123800});
}

// The equations are those that AMD's address library gives for these registers.
TEST(Layout, OtherBoardsFollowFromTheirAddressConfiguration) {
    const std::array<const char*, 5> cases[] = {
        {"navi14", "0x43", "64KB_R_X", "8", "- - - x0 y0 x1 x2 y1 x3^y3^z2 x4^y4^z1 x5^y5^z0 x3 y2 x4 y5 x6"},
        {"navi22", "0x344", "64KB_R_X", "2",
         "- x0 x1 x2 y0 y1 y2 x3 x7^y4^y7 x4^y4^z2 x6^y5^z1 x5^y6^z0 y3 x6 x7^y7 x8^y6"},
        {"navi22", "0x344", "4KB_D_X", "4", "- - x0 x1 y0 y1 x2 y2 x6^y3 x3^y6^z2 x5^y4^z1 x4^y5^z0"},
        {"navi24", "0x242", "64KB_Z_X", "4",
         "- - x0 y0 x1 y1 x2 y2 x6^y4^y6 x4^y4^z1 x3 y3 x5^y8 x6^y7 x7^y6 x5^y5^z0"},
        {"vangogh", "0x142", "64KB_R_X", "16", "- - - - x0 y0 x1 y1 x5^y4^y5 x4^y4^z0 x2 y2 x7^y3 x3^y7 x5^y6 x6^y5"},
    };
    for (const auto& [device, config, mode, bytes, equation] : cases) {
        const Parameters parameters{{"device", device}, {"gb_addr_config", config},
                                    {"mode", mode},     {"bpe", bytes},
                                    {"width", "9"},     {"height", "9"}};
        EXPECT_EQ(formatEquation(applyParameters(parameters).layout().levels[0].equation), equation) << device;
    }
}

TEST(Layout, RefusalsNameTheCause) {
    const std::pair<Parameters, const char*> cases[] = {
        {{{"device", "navi21"}, {"swizzle_mode", "4"}}, "has no swizzle mode 4"},
        {{{"device", "navi21"}}, "needs a mode or its swizzle_mode"},
        {{{"device", "navi22"}, {"swizzle_mode", "27"}}, "configuration of navi22 is not known"},
        {{{"device", "hawaii"}, {"mode", "2d_tiled_thin1"}}, "14 (thin)"},
        {{{"device", "hawaii"}, {"tile_index", "14"}, {"pitch", "100"}}, "no multiple"},
        {{{"device", "hawaii"}, {"tile_index", "14"}, {"bpe", "12"}}, "can only be linear"},
        {{{"device", "juniper"}, {"array_mode", "4"}, {"bank_width", "3"}}, "bank width is 3"},
        {{{"device", "juniper"}, {"array_mode", "2"}, {"depth", "-1"}}, "depth is '-1'"},
        {{{"equation", "- - x0 x0"}, {"block_width", "2"}, {"block_height", "2"}}, "its own address"},
        {{{"equation", "- - x0 w1"}, {"block_width", "2"}, {"block_height", "2"}}, "'w1' is no address bit"},
    };
    for (auto [parameters, message] : cases) {
        parameters.insert({{"width", "64"}, {"height", "64"}});
        const Parameters& given = parameters;
        EXPECT_THAT([&] { applyParameters(given).layout(); }, ThrowsMessage<std::runtime_error>(HasSubstr(message)));
    }
}

}  // namespace
}  // namespace gpuscope::test
