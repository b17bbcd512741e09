// Layouts against the outputs of AMD's address library and libdrm.
#include <gtest/gtest.h>
#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "decode/tiling/parameters.h"
#include "tests/support/files.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using nlohmann::json;

Parameters scalarsOf(const json& object) {
    Parameters parameters;
    for (const auto& [key, value] : object.items())
        if (value.is_primitive()) parameters[key] = value.is_string() ? value.get<std::string>() : value.dump();
    return parameters;
}

uint32_t crcOfAllOffsets(const Layout& layout) {
    uLong crc = 0;
    for (const Level& level : layout.levels) {
        const ShareTables tables(level);
        std::vector<uint64_t> offsets(size_t{level.size.width} * level.size.height);
        for (const AxisShare& z : tables.z) {
            for (const AxisShare& sample : tables.sample) {
                uint64_t* out = offsets.data();
                for (const AxisShare& y : tables.y)
                    for (const AxisShare& x : tables.x) *out++ = level.planeOffsetAt(x + y + z + sample);
                crc = crc32_z(crc, reinterpret_cast<const Bytef*>(offsets.data()), offsets.size() * 8);
            }
        }
    }
    return uint32_t(crc);
}

// The first difference, or nothing.
std::string differenceFrom(const json& expected) {
    const Layout layout = applyParameters(scalarsOf(expected)).layout();
    for (size_t index = 0; index < layout.levels.size(); ++index) {
        const Level& level = layout.levels[index];
        const json& wanted = expected["levels"][index];
        if (level.offset != wanted["offset"] ||
            level.size != Extent{wanted["width"], wanted["height"], wanted["depth"]} ||
            level.inTail != wanted.value("in_tail", false) || (!level.inTail && level.padded.width != wanted["pitch"]))
            return "level " + std::to_string(index) + " is " + level.mode + " at " + std::to_string(level.offset) +
                   ", pitch " + std::to_string(level.padded.width) + ", not " + wanted.dump();
    }
    for (const json& point : expected["points"]) {
        const Texel texel{point[0], point[1], point[2], point[3], point[4]};
        if (layout.offsetOf(texel) != point[5])
            return point.dump() + " is at " + std::to_string(layout.offsetOf(texel));
        const std::optional<TexelByte> back = layout.texelAt(point[5]);
        if (!back || back->texel != texel || back->byte != 0) return point.dump() + " is not found at its offset";
    }
    return crcOfAllOffsets(layout) == expected["crc32_all"] ? "" : "the CRC of all offsets differs";
}

class TilingReference : public testing::TestWithParam<const char*> {};

TEST_P(TilingReference, EveryOffsetOfEverySurfaceIsTheSame) {
    std::ifstream file(referencePath(std::string("tiling/") + GetParam() + ".jsonl"));
    if (!file) GTEST_SKIP() << "the reference vectors are not beside this checkout";
    size_t count = 0;
    for (std::string line; std::getline(file, line); ++count) {
        const json expected = json::parse(line);
        std::string difference;
        EXPECT_NO_THROW(difference = differenceFrom(expected)) << expected["id"];
        EXPECT_TRUE(difference.empty()) << expected["id"] << " " << expected["origin"] << ": " << difference;
    }
    EXPECT_GT(count, 300U);
}

INSTANTIATE_TEST_SUITE_P(Families, TilingReference,
                         testing::Values("r700", "evergreen", "pitcairn", "hawaii", "polaris10", "vega10", "navi10",
                                         "navi21", "navi31"),
                         [](const auto& named) { return named.param; });

class EquationReference : public testing::TestWithParam<const char*> {};

TEST_P(EquationReference, EverySwizzleModeHasTheSameBits) {
    std::ifstream file(referencePath(std::string("tiling/equations/") + GetParam() + ".json"));
    if (!file) GTEST_SKIP() << "the reference vectors are not beside this checkout";
    const json all = json::parse(file);
    for (const char* list : {"equations", "msaa_equations"}) {
        EXPECT_GT(all[list].size(), 20U);
        for (const json& expected : all[list]) {
            Parameters parameters = scalarsOf(expected);
            parameters.insert({{"device", GetParam()}, {"width", "1"}, {"height", "1"}});
            const std::string name = parameters["swizzle_name"] + " " + parameters["type"] + " of " +
                                     parameters["bpe"] + " bytes, " + parameters["samples"] + " samples";
            Layout layout;
            EXPECT_NO_THROW(layout = applyParameters(parameters).layout()) << name;
            if (layout.levels.empty()) continue;
            Equation bits;
            for (const json& names : expected["bits"]) {
                Terms& terms = bits.emplace_back();
                for (const std::string one : names) terms |= parseEquation(one)[0];
            }
            const Level& level = layout.levels[0];
            EXPECT_EQ(formatEquation(level.equation), formatEquation(bits)) << name;
            EXPECT_EQ(level.mode, parameters["swizzle_name"]);
            EXPECT_EQ(level.block, (Extent{expected["block"][0], expected["block"][1], expected["block"][2]})) << name;
            EXPECT_EQ(layout.swizzleMask, expected["xor_mask"]) << name;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Chips, EquationReference, testing::Values("vega10", "navi10", "navi21", "navi31"),
                         [](const auto& named) { return named.param; });

}  // namespace
}  // namespace gpuscope::test
