// `show` and `diff` on captures of piglit's programs, whose scripts say what each constant and texture must be.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <map>

#include "inspect/resources/radeon_run.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Pair;

const RunOptions kOptions{{"PIGLIT_PLATFORM=surfaceless_egl", "PIGLIT_SOURCE_DIR=" + kPiglit,
                           "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"}};

class Capture {
public:
    Capture(const std::vector<std::string>& chips, const std::vector<std::string>& command) {
        std::vector<std::string> arguments{"capture", "-o", path};
        for (const std::string& chip : chips) arguments.push_back("--gpu=" + chip);
        arguments.emplace_back("--");
        arguments.insert(arguments.end(), command.begin(), command.end());
        const Outcome outcome = gpuscope(arguments, kOptions);
        EXPECT_EQ(outcome.status, 0) << outcome;
        for (const json& event : ask({"events", path})) events[event["kind"]].push_back(event["id"].dump());
    }

    static json ask(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        const Outcome outcome = gpuscope(arguments, kOptions);
        EXPECT_LE(outcome.status, 1) << outcome;
        return json::parse(outcome.out);
    }

    json show(const std::string& event, const std::string& section) const {
        return ask({"show", path, event, section});
    }

    const TempFolder folder;
    const std::string path = folder.path("a.gscope");
    std::map<std::string, std::vector<std::string>> events;  // By kind.
};

std::vector<std::string> script(const std::string& name) { return shaderRunner(sourcePath("tests/hardware/" + name)); }

// "value use" of each word that has a name.
std::map<std::string, std::string> namedWords(const json& constants) {
    EXPECT_THAT(constants["problems"], IsEmpty());
    std::map<std::string, std::string> words;
    for (const json& buffer : constants["buffers"]) {
        for (const json& word : buffer["words"]) {
            if (word.contains("name")) words[word["name"]] = word.value("value", "") + " " + word.value("use", "");
        }
    }
    return words;
}

// Each descriptor of the kind that is tied to one object, by that object's name.
std::map<std::string, json> descriptorsOf(const json& shown, const std::string& kind) {
    std::map<std::string, json> found;
    for (const json& descriptor : shown["descriptors"]) {
        if (descriptor["kind"] == kind && descriptor["objects"].size() == 1)
            found[descriptor["objects"][0]["name"]] = descriptor;
    }
    return found;
}

class OnChip : public testing::TestWithParam<std::string> {};
using Scene = OnChip;
using Stages = OnChip;
using Kernel = OnChip;

TEST_P(Scene, HasItsUniformsAndTexturesByName) {
    Capture capture({GetParam()}, script("scene.shader_test"));
    const std::string draw = capture.events["draw"].at(0);

    auto words = namedWords(capture.show(draw, "constants"));
    EXPECT_THAT(words,
                IsSupersetOf({Pair("mvp[2].z", "3 read"), Pair("turn[1].x", "14 read"), Pair("scale", "0.25 read"),
                              Pair("lights[1].at.y", "42 read"), Pair("lit", "true read"), Pair("shift.y", "25 read"),
                              Pair("tint.w", "64 read"), Pair("skew[0].y", "72 read"), Pair("gloss[1]", "65 read"),
                              Pair("gloss[0]", "0 unread")}));
    EXPECT_THAT(words["weights[0]"], testing::StartsWith("33 "));

    const json shown = capture.show(draw, "descriptors");
    EXPECT_EQ(shown["draw"]["by_application"], true);
    auto images = descriptorsOf(shown, "image"), samplers = descriptorsOf(shown, "sampler");
    ASSERT_EQ(images.size(), 3U);
    EXPECT_EQ(images["large"]["width"], 256);
    EXPECT_EQ(images["large"]["match"], "certain");
    EXPECT_EQ(images["first"]["match"], "by order");
    EXPECT_EQ(images["first"]["instructions"].size(), 1U);
    // The two alike are told apart by order; only the script's first has a linear filter.
    EXPECT_THAT(samplers["first"].value("summary", ""), HasSubstr("mag BILINEAR"));
    EXPECT_THAT(samplers["second"].value("summary", ""), HasSubstr("mag POINT"));
    EXPECT_EQ(descriptorsOf(shown, "buffer")["piglit_vertex"]["stride"], 16);
    EXPECT_EQ(descriptorsOf(shown, "colour target").size(), 1U);
    EXPECT_EQ(descriptorsOf(shown, "depth target").size(), 1U);

    // The second draw moves every address, and changes one uniform and the depth test.
    std::map<std::string, std::vector<std::string>> differing;
    const json diff =
        Capture::ask({"diff", capture.path + ":" + draw, capture.path + ":" + capture.events["draw"].at(1)});
    for (const json& each : diff["events"][0]["differences"]) differing[each["section"]].push_back(each["subject"]);
    EXPECT_THAT(differing["constants"], ElementsAre("fragment default uniform block: shift.x"));
    EXPECT_THAT(differing["descriptors"], IsEmpty());
    EXPECT_THAT(differing["registers"], testing::AllOf(Contains("DB_DEPTH_CONTROL.Z_ENABLE"),
                                                       testing::Each(testing::MatchesRegex("(DB_|PA_SC_BINNER).*"))));
}

// Mesa orders them by a hash of their names. The script reads each at an offset of its own.
TEST(Blocks, OfOneSizeHaveTheirOwnNames) {
    Capture capture({"polaris10"}, script("blocks.shader_test"));
    const std::string shown =
        gpuscope({"show", capture.path, capture.events["draw"].at(0), "descriptors"}, kOptions).out;
    // A vector load gives its offset in decimal, and a scalar load in hexadecimal.
    for (const auto& [name, offset] : std::map<std::string, int>{{"Input", 4},
                                                                 {"Output", 8},
                                                                 {"Weights.0.", 12},
                                                                 {"Weights.1.", 16},
                                                                 {"B", 20},
                                                                 {"Zeta", 24},
                                                                 {"Near", 4},
                                                                 {"Far", 28}})
        EXPECT_THAT(shown,
                    testing::ContainsRegex(fmt::format(
                        "block {0} [^\n]* by its order[^\n]*\n[^\n]*\n[^\n]*(offset:{1}|, {1:#x})\n", name, offset)));
}

// r600 has no storage blocks in a vertex shader, and counts its slots upwards.
TEST(Blocks, OfAFragmentShaderHaveTheirOwnNamesOnCayman) {
    const TempFolder folder;
    std::string text = readFile(sourcePath("tests/hardware/blocks.shader_test"));
    const size_t vertex = text.find("[vertex shader]");
    text.replace(vertex, text.find("[fragment shader]") - vertex, "[vertex shader passthrough]\n");
    Capture capture({"cayman"}, shaderRunner(folder.write("blocks.shader_test", text)));
    const std::string shown =
        gpuscope({"show", capture.path, capture.events["draw"].at(0), "descriptors"}, kOptions).out;
    EXPECT_THAT(shown, testing::Not(HasSubstr(" or ")));
    EXPECT_THAT(shown, testing::ContainsRegex("block Near [^\n]*\n[^\n]*\n[^\n]*CB..0..y\n"));
    // They are listed as the code reads them.
    if (mesaMajorVersion() >= 26) GTEST_SKIP() << "this Mesa reads them in another order than the source";
    EXPECT_THAT(shown, testing::ContainsRegex("storage block Input .*storage block Output .*storage block Weights.0. "
                                              ".*storage block Weights.1. .*storage block B "));
}

TEST(Blocks, KeepTheirNamesWhereTheHostListsThemInAnotherOrder) {
    const Capture capture({"polaris10", "navi31"}, script("blocks.shader_test"));
    inspect::Session session(capture.path);
    const inspect::Event event = session.event(inspect::EventId{std::stoull(capture.events.at("draw").at(0))});
    for (const char* chip : {"polaris10", "navi31"}) {
        inspect::RadeonRun run(session, chip);
        const inspect::HardwareEvent hardware = run.hardware(event);
        replay::EventState api = session.state(event.id);
        const auto names = [&] {
            std::vector<std::string> texts;
            for (const inspect::BoundDescriptor& bound : run.resources(hardware.draw({}), &api).descriptors)
                if (bound.match == inspect::Match::ByOrder) texts.push_back(bound.objectsText());
            return texts;
        };
        const std::vector<std::string> usual = names();
        EXPECT_GE(usual.size(), 7U) << chip;
        std::ranges::reverse(api.bindings);
        EXPECT_EQ(names(), usual) << chip;
    }
}

TEST_P(Stages, EachHaveTheirOwnUniform) {
    Capture capture({GetParam()}, script("stages.shader_test"));
    const std::string draw = capture.events["draw"].at(0);
    EXPECT_THAT(
        namedWords(capture.show(draw, "constants")),
        IsSupersetOf({Pair("inVertex", "1.5 read"), Pair("inControl", "2.5 read"), Pair("inEvaluation", "3.5 read"),
                      Pair("inGeometry", "4.5 read"), Pair("inFragment", "5.5 read")}));
    const json shown = capture.show(draw, "descriptors");
    EXPECT_EQ(descriptorsOf(shown, "image")["marks"]["written"], true);
    EXPECT_EQ(descriptorsOf(shown, "buffer")["Sums"]["stage"], "PS");
}

TEST_P(Kernel, HasItsArgumentsByName) {
    if (usesRusticl() && GetParam() == "juniper") GTEST_SKIP() << "rusticl does not support r600";
    Capture capture({GetParam()}, {kPiglit + "/bin/cl-program-tester", sourcePath("tests/hardware/arguments.cl")});
    const std::string launch = capture.events["dispatch"].at(0);
    auto words = namedWords(capture.show(launch, "constants"));
    EXPECT_THAT(words["small"], testing::StartsWith("-3 "));
    EXPECT_THAT(words["medium"], testing::StartsWith("100 "));
    if (usesRusticl()) {
        EXPECT_FALSE(words.contains("ignored"));
    } else {
        EXPECT_THAT(words["work_dim"], testing::StartsWith("1 "));
        EXPECT_THAT(words["global_size.x"], testing::StartsWith("8 "));
        EXPECT_THAT(words["ignored"], testing::AnyOf("77 unread", "77 maybe"));
    }
    EXPECT_THAT(words, IsSupersetOf({Pair("wide.z", "3.5 read"), Pair("large", "21 read")}));

    const json shown = capture.show(launch, "descriptors");
    EXPECT_EQ(shown["draw"]["summary"], "dispatch of 2x1x1 groups of 4x1x1");
    EXPECT_THAT(descriptorsOf(shown, "buffer"), ElementsAre(testing::Key("in"), testing::Key("out")));
}

const auto kChipName = [](const testing::TestParamInfo<std::string>& each) { return each.param; };
INSTANTIATE_TEST_SUITE_P(Chips, Scene, testing::Values("rv770", "juniper", "pitcairn", "polaris10", "vega10", "navi31"),
                         kChipName);
INSTANTIATE_TEST_SUITE_P(Chips, Stages, testing::Values("cayman", "polaris10", "vega10", "navi31"), kChipName);
INSTANTIATE_TEST_SUITE_P(Chips, Kernel, testing::Values("juniper", "polaris10"), kChipName);

// stages.shader_test and arguments.cl, captured with Mesa 26.1.6, so that any machine decodes ACO's and rusticl's work.
TEST(Mesa26, ItsRunsCheckCleanAndHaveTheirNirAndNames) {
    const TempFolder folder;
    const std::string path = folder.write("a.gscope", readFile(sourcePath("tests/hardware/mesa-26.gscope")));
    std::map<std::string, std::string> events;
    for (const json& event : Capture::ask({"events", path})) events[event["kind"]] = event["id"].dump();
    for (const json& run : Capture::ask({"check", path})) EXPECT_THAT(run["findings"], IsEmpty());
    for (const std::string chip : {"hawaii", "navi31"}) {
        SCOPED_TRACE(chip);
        const auto show = [&](const char* kind, const char* section) {
            return Capture::ask({"show", path, events.at(kind), section, "--gpu", chip});
        };
        std::vector<std::string> stages;
        const json draw = show("draw", "nir");
        for (const json& shader : draw["shaders"])
            for (const json& stage : shader["stages"]) stages.push_back(stage["handed_over"]["stage"]);
        EXPECT_THAT(stages, ElementsAre("vertex", "tess_ctrl", "tess_eval", "geometry", "fragment"));
        EXPECT_THAT(descriptorsOf(show("draw", "descriptors"), "colour target"), testing::SizeIs(1));
        EXPECT_THAT(namedWords(show("dispatch", "constants")),
                    IsSupersetOf({Pair("wide.z", "3.5 read"), Pair("large", "21 read")}));
        const json pointers = show("dispatch", "usage")["shaders"].at(0)["pointers"];
        ASSERT_EQ(pointers.size(), 2U);
        EXPECT_EQ(pointers[0]["arguments"], json::array({"in"}));
        EXPECT_EQ(pointers[1]["arguments"], json::array({"out"}));
    }
}

TEST(Packets, OfAnUploadAreTheDriversOwn) {
    // Event 0 of the example uploads a texture of 512x512 pixels.
    const Capture mosaic({"juniper", "hawaii"}, {buildPath("examples/mosaic"), "1"});
    const json blit = Capture::ask({"show", mosaic.path, "0", "packets", "--gpu", "hawaii"});
    ASSERT_THAT(blit["draws"], testing::Not(IsEmpty()));
    for (const json& draw : blit["draws"]) EXPECT_EQ(draw["by_application"], false);

    const json copy = Capture::ask({"show", mosaic.path, "0", "packets", "--gpu", "juniper"});
    const auto tiled =
        std::ranges::find(copy["packets"], "COPY_TILED", [](const json& packet) { return packet["name"]; });
    ASSERT_NE(tiled, copy["packets"].end());
    EXPECT_EQ((*tiled)["words"][2]["enums"]["ARRAY_MODE"], "ARRAY_2D_TILED_THIN1");
    EXPECT_EQ((*tiled)["words"][3]["fields"]["HEIGHT_MAX"], 511);
    EXPECT_EQ((*tiled)["relocations"].size(), 2U);
    EXPECT_THAT(copy["faults"], IsEmpty());
}

TEST(Registers, NameThePacketThatSetThem) {
    Capture capture({"hawaii"}, script("scene.shader_test"));
    const std::string second = capture.events["draw"].at(1);
    const json packets = capture.show(second, "packets")["packets"];
    const json changed = Capture::ask({"show", capture.path, second, "registers", "--changed"})["registers"];
    const auto depth = std::ranges::find(changed, "DB_DEPTH_CONTROL", [](const json& each) { return each["name"]; });
    ASSERT_NE(depth, changed.end());
    EXPECT_EQ((*depth)["before"].get<uint32_t>() & 2, 2U);
    // A newer Mesa does not write a value that the register has been cleared to.
    EXPECT_THAT(packets.at((*depth)["set_by"]["packet"].get<size_t>()).dump(),
                HasSubstr(mesaMajorVersion() < 25 ? "DB_DEPTH_CONTROL" : "CLEAR_STATE"));
    EXPECT_EQ(Capture::ask({"decode", "packets", capture.path, "--submission",
                            (*depth)["set_by"]["submission"].dump()})["packets"],
              packets);
}

TEST(Constants, OfTheFixedFunctionPipelineHaveItsMatrix) {
    const TempFolder folder;
    const std::string text =
        "[require]\nGLSL >= 1.10\n[fragment shader]\nvoid main() { gl_FragColor = vec4(1.0); }\n"
        "[test]\northo 0 4 0 8\ndraw rect 0 0 4 8\n";
    Capture capture({"juniper", "hawaii"}, shaderRunner(folder.write("fixed.shader_test", text)));
    for (const std::string chip : {"juniper", "hawaii"}) {
        EXPECT_THAT(
            namedWords(Capture::ask({"show", capture.path, capture.events["draw"].at(0), "constants", "--gpu", chip})),
            IsSupersetOf({Pair("gl_ModelViewProjectionMatrix[1].y", "0.25 read"),
                          Pair("gl_ModelViewProjectionMatrix[3].x", "-1 read")}));
    }
}

TEST(Diff, FindsNothingBetweenTwoCapturesOfOneProgramAndTheEditBetweenOthers) {
    const Capture first({"polaris10"}, script("scene.shader_test")), again({"polaris10"}, script("scene.shader_test"));
    const Outcome same = gpuscope({"diff", first.path, again.path}, kOptions);
    EXPECT_EQ(same.out, "No differences.\n");
    EXPECT_EQ(same.status, 0);

    std::string text = readFile(sourcePath("tests/hardware/scene.shader_test"));
    text.replace(text.find("(256, 256)"), 10, "(256, 128)");
    const Capture edited({"polaris10"}, shaderRunner(first.folder.write("edited.shader_test", text)));
    const Outcome differs = gpuscope({"diff", first.path, edited.path}, kOptions);
    EXPECT_THAT(differs.out, testing::ContainsRegex("fragment image large: SQ_IMG_RSRC_WORD2.HEIGHT +255 +127"));
    EXPECT_THAT(differs.out, testing::ContainsRegex("\\+ glTexImage2D.*height=128"));
    EXPECT_EQ(differs.status, 1);

    EXPECT_THAT(gpuscope({"diff", first.path + ":x", again.path}).err, HasSubstr("a number for EVENT"));
    EXPECT_THAT(gpuscope({"diff", first.path + ":1@hawaii", again.path}).err, HasSubstr("no run on hawaii"));
}

}  // namespace
}  // namespace gpuscope::test
