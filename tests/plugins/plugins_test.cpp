#include <fmt/core.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>

#include "plugins/loader/registry.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> decoded(const std::vector<const GpuscopeWordDecoder*>& decoders, std::string_view name,
                                 const std::vector<uint32_t>& words, const std::string& hint = "") {
    std::vector<std::string> lines;
    for (const plugins::Field& field : plugins::decodeWords(*plugins::findNamed(decoders, name), words, hint))
        lines.push_back(fmt::format("{} {} = {}", field.offset, field.name, field.value));
    return lines;
}

std::vector<std::string> catalyst(std::string_view name, const std::vector<uint32_t>& words,
                                  const std::string& hint = "") {
    const std::string folder = buildPath("lib/gpuscope/plugins");
    return decoded(plugins::loadPlugins({&folder, 1}).constantLayouts, name, words, hint);
}

const std::vector<uint32_t> kImage = {512, 256, 1, 0x10d2, 0x3b000000, 0x3b800000, 0x3f800000, 0x10b5};

TEST(Catalyst, EightWordsAreAnImage) {
    EXPECT_THAT(catalyst("catalyst-cb1", kImage),
                ElementsAre("0 argument 0 = 512x256x1", "0 width = 512", "4 height = 256", "8 depth = 1",
                            "12 data type = CL_UNORM_INT8 (0x10d2)", "16 1/width = 0.001953125",
                            "20 1/height = 0.00390625", "24 1/depth = 1", "28 order = CL_RGBA (0x10b5)"));
    EXPECT_THROW(catalyst("catalyst-cb1", {1, 2, 3}), std::runtime_error);
}

TEST(Catalyst, AHintPlacesOtherArguments) {
    std::vector<uint32_t> words(28);
    words[0] = 0x25;
    words[20] = std::bit_cast<uint32_t>(1.5F);
    words[24] = uint32_t(-7);
    const std::vector<std::string> listed = catalyst("catalyst-cb1", words, "sampler_t, uchar16, float, int");
    EXPECT_THAT(listed, ElementsAre("0 argument 0 = normalised, clamp to edge, linear",
                                    testing::StartsWith("16 argument 1"), "80 argument 2 = 1.5", "96 argument 3 = -7"));
    EXPECT_THAT(catalyst("catalyst-cb1", words,
                         ";pointer:out:float:1:1:0:uav:12:16:RW\r\n;value:n:i32:1:1:96\n;ARGEND\n;value:m:i32:1:1:0"),
                ElementsAre("0 out = 0x25", "96 n = -7"));
    EXPECT_THROW(catalyst("catalyst-cb1", words, ";image:far:2D:RO:0:1:4000000000"), std::runtime_error);
    EXPECT_THROW(catalyst("catalyst-cb1", words, "banana"), std::runtime_error);
}

TEST(Catalyst, TheLaunchIsNamedAsFarAsItIsGiven) {
    EXPECT_THAT(catalyst("catalyst-cb0", {1024, 2, 1, 2, 64, 1}),
                ElementsAre("0 global size = 1024, 2, 1", "12 dimensions = 2", "16 local size = 64, 1"));
}

// The formulas are the vendors': Intel's programmer's reference manuals, and the Tegra X1 manual.
TEST(Modifiers, PlaceBytesAsTheManualsSay) {
    constexpr uint32_t kPitch = 1024;
    using Formula = uint32_t (*)(uint32_t x, uint32_t y);
    const std::pair<const char*, Formula> cases[] = {
        {"0x0100000000000001",
         [](uint32_t x, uint32_t y) { return y / 8 * kPitch * 8 + x / 512 * 4096 + y % 8 * 512 + x % 512; }},
        {"INTEL-Y", [](uint32_t x, uint32_t y) { return y / 32 * kPitch * 32 + x / 16 * 512 + y % 32 * 16 + x % 16; }},
        {"0x0100000000000009",
         [](uint32_t x, uint32_t y) {
             const uint32_t cell = y % 32 / 8 * 16 + x % 128 / 64 * 8 + y % 8 / 4 * 4 + x % 64 / 16;
             return y / 32 * kPitch * 32 + x / 128 * 4096 + cell * 64 + y % 4 * 16 + x % 16;
         }},
        {"0x03000000000fe012",
         [](uint32_t x, uint32_t y) {
             const uint32_t gob = y / 32 * kPitch * 32 + x / 64 * 2048 + y % 32 / 8 * 512;
             return gob + x % 64 / 32 * 256 + y % 8 / 2 * 64 + x % 32 / 16 * 32 + y % 2 * 16 + x % 16;
         }},
    };
    for (const auto& [modifier, formula] : cases) {
        for (const uint32_t bytes : {1, 4, 16}) {
            json surface{{"mode", modifier}, {"bpe", bytes}, {"width", kPitch / bytes}, {"height", 100}};
            json expected;
            for (uint32_t i = 0; i < 200; ++i) {
                surface["points"].push_back({i * 37 % (kPitch / bytes), i * 13 % 100});
                expected.push_back(formula(i * 37 % (kPitch / bytes) * bytes, i * 13 % 100));
            }
            EXPECT_EQ(gpuscope({"tile", "address", "--batch"}, {.input = surface.dump()}).out, expected.dump() + "\n")
                << modifier;
        }
    }
}

class OwnPlugin : public testing::Test {
protected:
    // Outside the tree, with nothing but the public header.
    void build(const std::string& name, const std::string& source) {
        std::filesystem::create_directories(std::filesystem::path(folder.path(name)).parent_path());
        const Outcome built = run({C_COMPILER, "-std=c99", "-Wall", "-Werror", "-shared", "-fPIC", "-I",
                                   buildPath("include"), folder.write("source.c", source), "-o", folder.path(name)});
        ASSERT_EQ(built.status, 0) << built;
    }

    const TempFolder folder;
    const std::string example = readFile(sourcePath("examples/plugin/example.c"));
};

TEST_F(OwnPlugin, TheExampleAddsADecoderOfEachKind) {
    build("data/gpuscope/plugins/example.so", example);
    const RunOptions options{.environment = {"XDG_DATA_HOME=" + folder.path("data")}};
    EXPECT_THAT(gpuscope({"plugins"}, options).out, HasSubstr("command stream   counted"));
    EXPECT_THAT(gpuscope({"tile", "address", "--mode", "morton16", "--size", "40x40", "--at", "19,2"}, options).out,
                HasSubstr("offset 1076 "));
    const Outcome drawn = gpuscope({"tile", "detile", folder.write("bits", "\x80\x01"), "--mode", "linear", "--format",
                                    "bitmap", "--size", "8x2", "-o", folder.path("bits.dds")},
                                   options);
    ASSERT_EQ(drawn.status, 0) << drawn;
    float pixels[16][4] = {};
    std::memcpy(pixels, &readFile(folder.path("bits.dds")).at(148), sizeof pixels);
    EXPECT_THAT((std::array{pixels[0][0], pixels[1][0], pixels[14][0], pixels[15][0]}), ElementsAre(1, 0, 0, 1));

    const std::string where = folder.path("data/gpuscope/plugins");
    const plugins::Registry registry = plugins::loadPlugins({&where, 1});
    EXPECT_THAT(decoded(registry.commandStreams, "counted", {1, 9, 0}),
                ElementsAre("0 packet = 1", "4 operand = 9", "8 packet = 0"));
    EXPECT_THAT(decoded(registry.constantLayouts, "frame", {7, 3}), ElementsAre("0 frame = 7", "4 lights = 3"));
}

TEST_F(OwnPlugin, BrokenOnesAreReportedAndSkipped) {
    const auto returning = [](const std::string& members) {
        return "#include <gpuscope/plugin.h>\nconst GpuscopePlugin* gpuscope_plugin(void) { static const "
               "GpuscopePlugin p = {" +
               members + "}; return &p; }";
    };
    build("p/a.so", returning("99"));
    build("p/b.so", "int other(void) { return 0; }");
    build("p/c.so", returning("1, \"c\", \"\", 0, 3"));
    folder.write("p/d.so", "not a library");
    build("p/e.so", example);
    build("p/f.so", example);
    const RunOptions options{.environment = {"GPUSCOPE_PLUGIN_PATH=:.:" + folder.path("p")}};
    const Outcome listed = gpuscope({"plugins", "--json"}, options);
    const json all = json::parse(listed.out);
    std::vector<std::string> reasons;
    for (const json& skipped : all["skipped"]) reasons.push_back(skipped["reason"]);
    EXPECT_THAT(reasons,
                ElementsAre(HasSubstr("absolute path"), HasSubstr("version 99"), HasSubstr("does not export"),
                            HasSubstr("does not list"), HasSubstr("does not load"), HasSubstr("already loaded")));
    EXPECT_EQ(all["plugins"][0]["name"], "example");

    const Outcome used = gpuscope({"tile", "address", "--mode", "intel-x", "--size", "8x8"}, options);
    EXPECT_EQ(used.status, 0);
    EXPECT_THAT(used.err, HasSubstr("skipped the plugin " + folder.path("p/a.so")));
}

}  // namespace
}  // namespace gpuscope::test
