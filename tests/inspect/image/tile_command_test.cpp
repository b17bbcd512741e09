// `gpuscope tile`, and the image files that it writes.
#include <gmock/gmock.h>
#include <tinyexr.h>

#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "inspect/image/contents_image.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class TileCommand : public testing::Test {
protected:
    // Words that start with @ name files in the scratch folder.
    Outcome tile(const std::string& line) const {
        std::vector<std::string> arguments{"tile"};
        std::istringstream words(line);
        for (std::string word; words >> word;) arguments.push_back(word[0] == '@' ? folder.path(word.substr(1)) : word);
        return gpuscope(arguments);
    }

    std::string succeed(const std::string& line) const {
        const Outcome outcome = tile(line);
        EXPECT_EQ(outcome.status, 0) << outcome;
        return outcome.out;
    }

    std::string contents(std::string_view name) const { return readFile(folder.path(name)); }

    const TempFolder folder;
};

TEST_F(TileCommand, BatchGivesTheReferencePoints) {
    for (const char* name :
         {"r700", "evergreen", "pitcairn", "hawaii", "polaris10", "vega10", "navi10", "navi21", "navi31"}) {
        std::ifstream file(referencePath(std::string("tiling/") + name + ".jsonl"));
        if (!file) GTEST_SKIP() << "the reference vectors are not beside this checkout";
        std::string input;
        std::string expected;
        for (std::string line; std::getline(file, line);) {
            json surface = json::parse(line);
            json offsets;
            for (json& point : surface["points"]) {
                offsets.push_back(point[5]);
                point.erase(5);
            }
            for (const char* output : {"layout", "levels", "crc32", "crc32_all"}) surface.erase(output);
            input += surface.dump() + "\n";
            expected += offsets.dump() + "\n";
        }
        EXPECT_TRUE(gpuscope({"tile", "address", "--batch"}, {.input = input}).out == expected) << name;
    }
}

TEST_F(TileCommand, BatchRefusesALineAndGoesOn) {
    const std::string surface = R"({"device": "NAVI21", "swizzle_mode": 0, "width": 10, "height": 10, "points": )";
    const Outcome outcome =
        gpuscope({"tile", "address", "--batch"},
                 {.input = "\xef\xbb\xbf" + surface + "[[1, 2, 0, 0, 0]]}\r\n\r\n" + surface + "[[10, 0, 0, 0, 0]]}\n" +
                           surface + "[[-1, 0]]}\n{broken\n[1]\n" + surface + "[]}"});
    EXPECT_EQ(outcome.out, "[516]\nnull\nnull\nnull\nnull\n[]\n");
    EXPECT_THAT(outcome.err, HasSubstr("line 3: x 10, y 0, slice 0, sample 0 is outside level 0"));
}

TEST_F(TileCommand, AddressGoesBothWays) {
    const json answer =
        json::parse(succeed("address --gpu hawaii --tile-index 14 --size 300x200 --at 131,77 --offset 107933 --offset "
                            "0x40 --offset 393212 --offset 393216 --json"));
    EXPECT_EQ(answer["texels"][0]["offset"], 107932);
    EXPECT_EQ(answer["texels"][0]["pipe"], 5);
    EXPECT_EQ(answer["offsets"][0]["texel"], answer["texels"][0]);
    EXPECT_EQ(answer["offsets"][0]["byte"], 1);
    EXPECT_EQ(answer["offsets"][1]["texel"]["x"], 4);
    EXPECT_EQ(answer["offsets"][2]["is"], "padding");
    EXPECT_EQ(answer["offsets"][3]["is"], "outside");
}

// Mesa's descriptor for a 512x512 RGBA8 texture on Hawaii, whose log gives tile index 14 and 1 MiB.
TEST_F(TileCommand, ADescriptorGivesTheSurfaceAndItsSwizzle) {
    const auto with = [&](const char* chip, const char* words, std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"--gpu", chip, "--descriptor", words});
        return gpuscope(arguments);
    };
    const char* words = "01008070 00a00000 407fc1ff 92e00fac 003fe000 00000000 00000000 fffff1ff";
    const json answer = json::parse(with("hawaii", words, {"tile", "address", "--at", "0,0", "--json"}).out);
    EXPECT_EQ(answer["size"], 1 << 20);
    EXPECT_EQ(answer["surface"]["tile_index"], 14);
    EXPECT_EQ(answer["texels"][0]["offset"], 0x7000);

    const char* compressed = "01008000 00a00000 407fc1ff 90e00fac 003fe000 00000000 00200000 01009000";
    const std::string dump = folder.write("dump", std::string(1 << 20, 'x'));
    EXPECT_THAT(with("polaris10", compressed, {"tile", "detile", dump, "-o", folder.path("a.png")}).err,
                HasSubstr("DCC switched on"));
}

TEST_F(TileCommand, InferPrintsALayoutThatDetileAccepts) {
    succeed("infer --write-picture @known.png --size 300x280");
    succeed(
        "retile @known.png -o @dump --gpu juniper --mode 2D_TILED_THIN1 --non-disp true --bank-height 2 --macro-aspect "
        "4 --format B8G8R8A8_UNORM");
    const std::string inferred = succeed("infer @dump --picture @known.png --gpu juniper --json");
    EXPECT_EQ(json::parse(inferred)["surface"]["bank_height"], 2);
    folder.write("layout.json", inferred);
    succeed("detile @dump --layout @layout.json -o @again.png");
    EXPECT_TRUE(contents("again.png") == contents("known.png"));

    folder.write("zeros", std::string(size_t{300} * 280 * 4, '\0'));
    const Outcome none = tile("infer @zeros --size 300x280");
    EXPECT_EQ(none.status, 1);
    EXPECT_THAT(none.out, HasSubstr("No tiling was found"));
}

TEST_F(TileCommand, EachKindOfFileHoldsThePicture) {
    const uint16_t halves[] = {0x3c00, 0x3800, 0xc000, 0x4900};  // 1, 0.5, -2, 10.
    folder.write("dump", "head" + std::string(reinterpret_cast<const char*>(halves), sizeof halves));
    for (const char* name : {"a.png", "a.exr", "a.dds", "a.raw"})
        succeed(std::string("detile @dump --skip 4 --mode linear --size 1x2 --format r16g16_float -o @") + name);
    const std::string png = contents("a.png");
    const auto pixels = inspect::decodePng(std::as_bytes(std::span(png))).value();
    EXPECT_EQ(std::string(reinterpret_cast<const char*>(pixels.bytes.data()), 8),
              std::string("\xff\x80\0\xff\0\xff\0\xff", 8));

    float* floats = nullptr;
    int width = 0;
    int height = 0;
    ASSERT_EQ(LoadEXR(&floats, &width, &height, folder.path("a.exr").c_str(), nullptr), TINYEXR_SUCCESS);
    EXPECT_THAT(std::vector(floats, floats + ptrdiff_t{width} * height * 4), ElementsAre(1, 0.5, 0, 1, -2, 10, 0, 1));
    std::free(floats);

    const std::string dds = contents("a.dds");
    EXPECT_EQ(dds.substr(0, 4) + dds.substr(84, 4), "DDS DX10");
    EXPECT_EQ(dds.at(128), 34);  // DXGI_FORMAT_R16G16_FLOAT.
    EXPECT_EQ(dds.substr(148), contents("a.raw"));
    EXPECT_EQ(contents("a.raw"), contents("dump").substr(4));
}

TEST_F(TileCommand, BadInputNamesItsCauseAndOverwritesNothing) {
    folder.write("dump", std::string(4096, 'x'));
    folder.write("taken.png", "mine");
    folder.write("cut.png", "\x89PNG\r\n\x1a\n....");
    const std::pair<const char*, const char*> cases[] = {
        {"detile @dump --mode intel-y --size 32x32 -o @taken.png", "already exists"},
        {"detile @dump --mode intel-y --size 33x32 -o @new.png",
         "has 4096 bytes, but level 0 of this surface reaches to byte 8192"},
        {"detile @absent --mode linear --size 1x1 -o @new.png", "No such file"},
        {"detile @dump --mode linear --size 1x1 -o @new.jpg", "end it in .png"},
        {"detile @dump --mode linear --size 1x1 --slice 1 -o @new.png", "is outside level 0"},
        {"detile @dump --mode linear --size 4x4 --bpe 4 --format BC7_UNORM -o @new.png", "BC7_UNORM has elements of"},
        {"detile @dump --mode zigzag --size 4x4 -o @new.png", "has a tiling 'zigzag'"},
        {"detile @dump --layout @dump -o @new.png", "is not JSON"},
        {"retile @cut.png --mode linear -o @new.png", "PNG is damaged"},
        {"retile @dump --gpu navi21 --mode linear --size 65536x65536 -o @new.png", "the limit is 4 GiB"},
        {"map --gpu hawaii --tile-index 13 --size 8x8 --by pipe -o @new.png", "does not choose a pipe"},
    };
    for (const auto& [line, message] : cases) {
        const Outcome outcome = tile(line);
        EXPECT_EQ(outcome.status, 2) << line;
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
    EXPECT_EQ(contents("taken.png"), "mine");
    EXPECT_FALSE(std::filesystem::exists(folder.path("new.png")));
}

TEST(Export, WritesNoBufferUnderAPicturesName) {
    const TempFolder folder;
    const replay::Contents buffer{.bytes = std::vector<std::byte>(4)};
    for (const char* name : {"a.png", "b.PNG"})
        EXPECT_THAT([&] { inspect::exportContents(buffer, folder.path(name), false); },
                    testing::ThrowsMessage<std::runtime_error>(HasSubstr("is a buffer")));
}

}  // namespace
}  // namespace gpuscope::test
