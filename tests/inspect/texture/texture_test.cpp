// The textures of a capture, on every chip, against the driver's own log of how it laid them out.
#include "inspect/texture/texture.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>

#include "decode/packets/packet_walker.h"
#include "decode/text.h"
#include "decode/tiling/array_modes.h"
#include "decode/tiling/copy.h"
#include "inspect/resources/radeon_run.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using inspect::ByteOrigin;
using inspect::EventTexture;
using nlohmann::json;
using testing::HasSubstr;

// One texture in AMD_DEBUG=tex or R600_DEBUG=tex: lines of "Name: key=value, ...".
struct Logged {
    std::string_view text;

    std::string_view line(const std::string& name) const {
        std::string_view rest = text::after(text, " " + name + ": ");
        return text::takeUntil(rest, '\n');
    }

    uint64_t operator()(const std::string& name, const std::string& key) const {
        for (std::string_view part : text::split(line(name), ','))
            if (text::consume(part, key + "=")) return uint64_t(text::leadingNumber(part).value());
        throw std::runtime_error(fmt::format("the log has no {} of {}", key, name));
    }

    std::string_view format() const { return text::split(line("Info"), ',').back(); }
};

// The first of that size, since staging copies come later.
Logged findLogged(std::string_view log, const replay::Resource& resource) {
    const size_t start = log.find(fmt::format(" Info: npix_x={}, npix_y={},", resource.width, resource.height));
    if (start == log.npos) throw std::runtime_error("the log has no " + resource.format);
    return {log.substr(start, log.find(" Info: ", start + 1) - start)};
}

void expectArrayModeLayout(const EventTexture& texture, const Logged& logged) {
    const inspect::Placement& placement = *texture.placement;
    const bool stencil = texture.descriptor->kind == DescriptorKind::StencilTarget;
    const auto nameOfLevel = [&](size_t index) {
        return fmt::format("{}Level[{}]", stencil ? "Stencil" : "", int(index) + placement.firstLevel);
    };
    // The depth block has one pitch for both planes, though the driver may allocate a wider one for 1D-tiled stencil.
    const auto asDrawn = [&](const std::string& name, const std::string& key) {
        return stencil ? logged(name, key) * logged("Level[0]", "nblk_x") / logged(name, "nblk_x") : logged(name, key);
    };
    for (size_t index = 0; index < placement.layout.levels.size(); ++index) {
        const Level& level = placement.layout.levels[index];
        const std::string name = nameOfLevel(index);
        const uint64_t mode = level.equation.empty() ? 1 : level.bank.count ? 3 : 2;
        EXPECT_THAT(
            (std::array<uint64_t, 5>{level.offset, level.sliceBytes(), level.padded.width, level.padded.height, mode}),
            testing::ElementsAre(logged(name, "offset") - logged(nameOfLevel(0), "offset"), asDrawn(name, "slice_size"),
                                 asDrawn(name, "nblk_x"), logged(name, "nblk_y"), logged(name, "mode")))
            << name;
    }
    const Chip& chip = *placement.described.chip;
    if (!placement.layout.levels[0].bank.count || chip.generation <= Generation::R700 || stencil) return;
    const TileParameters tile = resolveTileParameters(chip, placement.described.surface);
    EXPECT_THAT((std::array<uint64_t, 4>{tile.bankWidth, tile.bankHeight, tile.macroAspect, tile.tileSplit}),
                testing::ElementsAre(logged("Layout", "bankw"), logged("Layout", "bankh"), logged("Layout", "mtilea"),
                                     logged("Layout", "tilesplit")));
}

void expectSwizzleModeLayout(const EventTexture& texture, const Logged& logged) {
    const inspect::Placement& placement = *texture.placement;
    const bool stencil = texture.descriptor->kind == DescriptorKind::StencilTarget;
    const uint64_t stencilOffset =
        logged.line("Stencil").empty() ? logged("Surf", "size") : logged("Stencil", "offset");
    EXPECT_EQ(placement.described.surface.swizzleMode, logged(stencil ? "Stencil" : "Surf", "swmode"));
    EXPECT_EQ(placement.layout.size, stencil ? logged("Surf", "size") - stencilOffset : stencilOffset);
    if (stencil) return;
    EXPECT_EQ(placement.layout.levels[0].sliceBytes(), logged("Surf", "slice_size"));
    EXPECT_EQ(placement.layout.levels[0].padded.width, logged("Surf", "pitch"));
}

// The log names the format that Mesa stores, which says what each byte must be without the descriptor.
void expectBytesOfFormat(const inspect::TextureMemory& memory, const Level& level, const Picture& api,
                         std::string_view stored) {
    std::vector<std::byte> bytes(level.linearBytes());
    std::vector<ByteOrigin> origins(bytes.size());
    detile(level, memory.bytes, bytes);
    detile(level, std::as_bytes(std::span(memory.origins)), std::as_writable_bytes(std::span(origins)));
    const TexelFormat format = api.format.packing == Packing::Blocks ? api.format : formatNamed(stored).value();
    const Converted wanted = convert(api, format);
    size_t wrong = 0;
    for (size_t i = 0; i < wanted.bytes.size(); ++i) {
        const bool known = wanted.knownBytes >> i % format.bytesPerElement & 1;
        wrong += known ? origins[i] == ByteOrigin::Unknown || bytes[i] != wanted.bytes[i]
                       : origins[i] == ByteOrigin::Derived;
    }
    EXPECT_EQ(wrong, 0U) << stored;
}

class CapturedTextures : public testing::TestWithParam<const char*> {
protected:
    const TempFolder folder;
    const std::string program = buildPath("tests/textures_program");
};

TEST_P(CapturedTextures, AreLaidOutAsTheDriverSays) {
    const std::string name = GetParam();
    const Outcome captured = gpuscope({"capture", "--gpu", name, "-o", folder.path("a.gscope"), "--", program});
    ASSERT_EQ(captured.status, 0) << captured;
    const Outcome log = run(
        {program},
        {.environment = {"AMD_DEBUG=tex", "R600_DEBUG=tex", "GPUSCOPE_VGPU_CHIP=" + name, "GPUSCOPE_VGPU_SKIP=1",
                         "radeonsi_sync_compile=true", "LD_PRELOAD=" + buildPath("lib/gpuscope/libgpuscope-vgpu.so")}});
    ASSERT_EQ(log.status, 0);
    const std::string text = log.out + log.err;

    inspect::Session session(folder.path("a.gscope"));
    inspect::RadeonRun radeon(session, name);
    const Chip& chip = radeon.data().chip();
    size_t checked = 0;
    for (const inspect::Event& event : session.events({}, session.eventCount())) {
        if (event.kind != "draw") continue;
        const replay::EventState state = session.state(event.id);
        const inspect::HardwareEvent work = radeon.hardware(event);
        const inspect::DrawResources resources = radeon.resources(event, work.draw({}));
        for (const EventTexture& texture : texturesOf(state, &chip, &resources)) {
            ASSERT_TRUE(texture.binding) << texture.name;
            const replay::Resource& resource = texture.binding->resource;
            SCOPED_TRACE(fmt::format("{}, {} {}x{}", texture.name, resource.format, resource.width, resource.height));
            // R700 has no stencil target apart from depth.
            if (resource.width == 16 || (texture.binding->role == replay::Role::StencilTarget && name == "rv770"))
                continue;
            ASSERT_TRUE(texture.placement) << texture.whyUnplaced;
            const Logged logged = findLogged(text, resource);
            chip.generation < Generation::Gfx9 ? expectArrayModeLayout(texture, logged)
                                               : expectSwizzleModeLayout(texture, logged);
            ++checked;

            const inspect::TextureMemory memory = loadMemory(session, event.id, texture, work.draw({}).memory.get());
            EXPECT_THAT(memory.notes, testing::Each(HasSubstr("skipped what wrote them")));
            // Evergreen's DMA engine uploads some levels of the first texture, and the shaders of GCN all of them.
            if (resource.width == 300 && chip.generation >= Generation::Evergreen &&
                chip.generation <= Generation::Gfx9) {
                EXPECT_GT(memory.counts[size_t(ByteOrigin::Executed)], 0U);
            }
            const uint32_t apiLevel = texture.binding->level;
            const inspect::ApiPicture picture =
                loadPicture(session, event.id, texture, apiLevel, resource.samples > 1 ? 0 : -1);
            const Texel corner = texture.placement->inLayout({.level = apiLevel}).value();
            if (picture.image.format.hasStencil &&
                (texture.placement->stencil || texture.descriptor->kind == DescriptorKind::StencilTarget)) {
                EXPECT_EQ(memory.bytes[texture.placement->stencil.value_or(texture.placement->layout).offsetOf(corner)],
                          std::byte{0x5a});
            } else if (!picture.image.format.hasDepth) {
                expectBytesOfFormat(memory, texture.placement->layout.levels[corner.level], picture.image.slice(0),
                                    logged.format());
            }
        }
    }
    EXPECT_GE(checked, 17U);
}

TEST_F(CapturedTextures, ShowTellsDerivedBytesFromUnknownOnesAndPadding) {
    const std::string file = folder.path("a.gscope");
    ASSERT_EQ(gpuscope({"capture", "--gpu", "juniper", "--gpu", "polaris10", "-o", file, "--", program}).status, 0);
    std::vector<std::string> draws;
    for (const json& event : json::parse(gpuscope({"events", file, "--json"}).out))
        if (event["kind"] == "draw") draws.push_back(event["id"].dump());

    // RGB8 is kept in four bytes. Juniper uploads it by a draw, so nothing says what the last holds.
    const json rgb = json::parse(gpuscope({"show", file, draws.at(1), "texture", "--gpu", "juniper", "--at", "9,1",
                                           "--offset", "279", "--json"})
                                     .out)
                         .at(0);
    EXPECT_EQ(rgb["origins"]["unknown"], 64 * 64);
    EXPECT_EQ(rgb["origins"]["derived"], 64 * 64 * 3);
    const json& texel = rgb["texels"][0];
    const auto byte = [&](size_t channel) { return std::lround(texel["value"][channel].get<double>() * 255); };
    EXPECT_EQ(texel["bytes"], fmt::format("{:02x} {:02x} {:02x} ??", byte(0), byte(1), byte(2)));
    EXPECT_EQ(rgb["offsets"][0]["texel"]["offset"], texel["offset"]);

    const Outcome target = gpuscope({"show", file, draws.at(15), "texture", "--gpu", "polaris10", "--texture",
                                     "depth target", "--memory-picture", folder.path("m.png")});
    EXPECT_THAT(target.out, HasSubstr("HTILE is on")) << target;
    const std::string png = readFile(folder.path("m.png"));
    const inspect::Rgba8Image image = inspect::decodePng(std::as_bytes(std::span(png))).value();
    EXPECT_THAT(std::span(image.bytes).last(4)[0], testing::AnyOf(std::byte{0x48}, std::byte{0x70}));
    EXPECT_THAT(gpuscope({"show", file, draws[0], "texture", "--texture", "absent"}).err,
                HasSubstr("it has 'sampled', 'colour target 0'"));
}

TEST_F(CapturedTextures, AnUploadShowsTheBytesThatTheChipWrote) {
    const std::string replayed = folder.path("a.gscope"), direct = folder.path("b.gscope");
    ASSERT_EQ(gpuscope({"capture", "--gpu", "juniper", "-o", replayed, "--", program}).status, 0);
    // Its last draw is multisampled.
    EXPECT_THAT(gpuscope({"capture", "--direct", "--gpu", "hawaii", "-o", direct, "--", program}).err,
                HasSubstr("hawaii is lost: a draw with multisampling"));
    for (const std::string& file : {replayed, direct}) {
        const json shown = json::parse(gpuscope({"show", file, "1", "texture", "--at", "277,131", "--json"}).out).at(0);
        EXPECT_EQ(shown["origins"]["executed"], 300 * 200 * 4) << shown;
        std::string wanted;
        for (const json& channel : shown["texels"][0]["value"])
            wanted += fmt::format("{}{:02x}", wanted.empty() ? "" : " ", std::lround(channel.get<double>() * 255));
        EXPECT_EQ(shown["texels"][0]["bytes"], wanted);
    }
}

// What Mesa 22.3 submitted to copy 1024x513 pixels of four bytes to a linear image, and what it logged of the source.
TEST(SdmaCopy, HasTheLayoutThatTheDriverLogged) {
    struct Submitted {
        const char* chip;
        std::array<uint32_t, 14> words;
        Surface logged;
    };
    const Submitted cases[] = {
        {"hawaii",
         {0x80000501, 0xe00000, 1, 0, 0x7f0000, 0x27ff, 0x44601922, 0x1200000, 1, 0, 0x3ff0000, 0x803ff, 0x2010400, 1},
         {.tileIndex = 14}},
        {"polaris10",
         {0x80000501, 0xe00000, 1, 0, 0x7f0000, 0x27ff, 0x32681922, 0x1200000, 1, 0, 0x3ff0000, 0x803ff, 0x20003ff, 0},
         {.tileIndex = 14}},
        {"vega10",
         {0x80000501, 0x1808000, 0xffff8001, 0, 0x3ff0000, 0x200, 0x3ff02d2, 0x1c00000, 0xffff8001, 0, 0x3ff0000,
          0x803ff, 0x20003ff, 0},
         {.swizzleMode = 26}},
    };
    for (auto [name, words, logged] : cases) {
        const Chip& chip = chipNamed(name);
        const BoxCopy copy = boxCopyOf(PacketWalker(chip.generation, Ring::Dma, words).next().value()).value();
        EXPECT_EQ(copy.size, (Extent{1024, 513, 1})) << name;
        EXPECT_EQ(copy.destination.pitch, 1024U) << name;
        logged.width = 1024;
        logged.height = 513;
        const Layout wanted = layoutOf(chip, logged), found = layoutOf(chip, copy.source.tiled.value());
        for (uint32_t y = 0; y < 513; ++y)
            ASSERT_EQ(found.offsetOf({y * 37 % 1024, y}), wanted.offsetOf({y * 37 % 1024, y})) << name;
    }
}

INSTANTIATE_TEST_SUITE_P(Chips, CapturedTextures,
                         testing::Values("rv770", "juniper", "cayman", "pitcairn", "hawaii", "polaris10", "vega10",
                                         "navi10", "navi21", "navi31"),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace gpuscope::test
