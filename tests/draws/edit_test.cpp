// Edit and replay.
#include <fstream>

#include "inspect/draws/diagnostics.h"
#include "inspect/image/image_file.h"
#include "tests/capture/captured.h"

namespace gpuscope::test {

using nlohmann::json;
using testing::ElementsAre;

class Edit : public Captured {
protected:
    void start(const Words& program, const char* kind) {
        ASSERT_EQ(capture(program).status, 0);
        event = lastEvent(kind);
        ASSERT_EQ(ask("edit", {event, "-o", folder.path("recorded")}).status, 0);
    }

    // Saves a recorded source with each first text replaced by the second, and gives its path.
    std::string edited(const std::string& name, const std::vector<std::pair<std::string, std::string>>& changes) const {
        std::string text = readFile(folder.path("recorded/" + name));
        for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
        std::ofstream(folder.path("new-" + name)) << text;
        return folder.path("new-" + name);
    }

    static std::vector<int> firstPixel(const json& path) {
        const std::string bytes = readFile(path);
        const auto picture = inspect::decodePng(std::as_bytes(std::span(bytes))).value();
        return {int(picture.bytes[0]), int(picture.bytes[1]), int(picture.bytes[2]), int(picture.bytes[3])};
    }

    std::string event;
};

class EditedPrograms : public Edit, public testing::WithParamInterface<std::string> {};

TEST_P(EditedPrograms, UniformsBlocksSamplersAndAttributesKeepTheirValuesWhenAllMove) {
    start(gl("editable", GetParam()), "draw");
    const std::string before = readFile(file);
    const std::string vertex =
        edited("vertex.vert", {{"in vec2 corner;\nin float weight;", "in float weight;\nin vec2 corner;"},
                               {"out float", "uniform vec4 moves[3]; out vec2 added; out float"},
                               {"0, 1);", "0, 1) + moves[2]; added = corner;"}});
    const std::string fragment =
        edited("fragment.frag",
               {{"#version", "\xef\xbb\xbf#version"},
                {"uniform float dim, reds[2];", "in vec2 added; uniform sampler2D another; uniform float reds[2];\r"},
                {"layout", "layout(std140) uniform Before { float none; }; layout"},
                {"reds[1], green, texture(blues, vec2(0)).r, part * dim)",
                 "texture(blues, added).r, reds[1], green, part) * texture(another, added).a"}});
    const json outcome = askJson("edit", {event, vertex, fragment, "-o", folder.path("out")});
    const json& colour = outcome["results"][0];
    EXPECT_EQ(colour["changed"], 1024);
    EXPECT_THAT(firstPixel(colour["files"][0]), ElementsAre(51, 102, 153, 204));
    EXPECT_THAT(firstPixel(colour["files"][1]), ElementsAre(153, 51, 102, 204));
    EXPECT_THAT(outcome["notes"].dump(), HasSubstr("vec4 moves was not in use"));
    EXPECT_EQ(readFile(file), before);
}

INSTANTIATE_TEST_SUITE_P(Edit, EditedPrograms, testing::Values("core", "es", "binary"),
                         [](const auto& which) { return which.param; });

TEST_F(Edit, LaterEventsShowItAndAnEditThatChangesNothingDoesNot) {
    start(gl("editable"), "draw");
    const auto atSwap = [&](const char* with) {
        return askJson(
            "edit", {event, edited("fragment.frag", {{"part * dim", with}}), "--at", lastEvent("swap")})["results"][0];
    };
    EXPECT_EQ(atSwap("dim * part")["changed"], 0);
    EXPECT_EQ(atSwap("gl_FragCoord.x < 3.0 ? 0.0 : part * dim")["changed"], 96);
    EXPECT_EQ(atSwap("1")["resource"], "window:color");
}

TEST_F(Edit, ErrorsPointAtTheLineAndBadRequestsAreRefused) {
    start(gl("editable"), "draw");
    const std::string broken = edited("fragment.frag", {{"part * dim", "missing"}});
    const Outcome outcome = ask("edit", {event, broken});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("new-fragment.frag:10:[0-9]+: error: `missing' undeclared"));
    EXPECT_THAT(ask("edit", {event, edited("fragment.frag",
                                           {{"in float part", "in vec2 other; float part"}, {"dim)", "other.x)"}})})
                    .err,
                testing::ContainsRegex("link: error: .*other"));
    std::ofstream(folder.path("some.txt")) << "void main() {}";
    EXPECT_THAT(ask("edit", {event, folder.path("some.txt")}).err, HasSubstr("one of: vertex.vert, fragment.frag"));
    EXPECT_THAT(ask("edit", {event, "-o", folder.path("recorded")}).err, HasSubstr("exists already"));
    EXPECT_THAT(ask("edit", {lastEvent("swap"), broken}).err, HasSubstr("runs no GLSL"));
}

TEST_F(Edit, TheChipShowsTheNewCodeAndRegistersAndTheCaptureGetsNoRun) {
    start(gl("editable"), "draw");
    const std::string before = readFile(file);
    const std::string moreThanASocketHolds(1 << 20, ' ');
    const std::string source =
        edited("fragment.frag",
               {{"    colour =", "if (sin(gl_FragCoord.x) > 0.5) discard;" + moreThanASocketHolds + "colour ="}});
    const json chip = askJson("edit", {event, source, "--gpu", "polaris10"})["chip"];
    const json& fragment = chip["shaders"][0];
    EXPECT_EQ(fragment["name"], "fragment");
    std::string added;
    for (const json& section : fragment["sections"])
        for (const json& line : section["lines"])
            if (line["mark"] == "+") added += line["text"].get<std::string>() + "\n";
    EXPECT_THAT(added, testing::AllOf(HasSubstr("fsin"), HasSubstr("v_sin_f32")));
    EXPECT_EQ(chip["shaders"][1]["isa_differs"], false);
    EXPECT_THAT(chip["registers"].dump(),
                HasSubstr(R"({"after":"1","before":"0","name":"DB_SHADER_CONTROL.KILL_ENABLE"})"));
    EXPECT_EQ(readFile(file), before);
}

// The launches give ((2i + 1) * 3 + 1) * 5 + 1.
TEST_F(Edit, AKernelIsEditedForEveryLaunch) {
    start(cl("launches"), "dispatch");
    const json outcome =
        askJson("edit", {event, edited("program.cl", {{"factor + 1", "factor + (get_global_id(0) != 2)"}})});
    EXPECT_EQ(outcome["results"][0]["changed"], 1);
    EXPECT_EQ(outcome["results"][0]["first_changes"],
              R"([{"element": 2, "offset": 8, "before": "81", "after": "60"}])"_json);
    EXPECT_THAT(ask("edit", {event, edited("program.cl", {{"long value", "lung value"}})}).err,
                testing::ContainsRegex("new-program.cl:3:[0-9]+: error: unknown type name 'lung'"));
    EXPECT_THAT(ask("edit", {event, edited("program.cl", {{"void scale", "void renamed"}})}).err,
                HasSubstr("CL_INVALID_KERNEL_NAME"));
}

TEST_F(Edit, OnePartOfALinkedProgramCanBeEdited) {
    start(cl("linkedParts"), "dispatch");
    EXPECT_EQ(
        askJson("edit", {event, edited("program.cl", {{"+ 1", "+ 8"}})})["results"][0]["first_changes"][3]["after"],
        "0x0000000e (14)");
    EXPECT_THAT(ask("edit", {event, edited("program.cl", {{"+ 1", "+ x"}})}).err, HasSubstr("new-program.cl:6:"));
}

TEST(Diagnostics, EachCompilersPlacesAreRead) {
    for (const auto& [log, expected] :
         {std::pair{"0:3(5): preprocessor error: bad (1)\n", "a:3:5: error: bad (1)"},
          {"0(3) : error C1008: undefined variable", "a:3: error: undefined variable"},
          {"ERROR: 0:3: 'x' : undeclared identifier", "a:3: error: 'x' : undeclared identifier"},
          {"<kernel>:3:5: error: bad\n  f(3);\n    ^\n", "a:3:5: error: bad"},
          {"error: /tmp/t.cl:3:5 <Spelling=/tmp/t.cl:1:9>: bad", "a:3:5: error: bad"},
          {"error: /tmp/common.h:3:5: bad", "a: error: in common.h, line 3: bad"},
          {"out of memory", "a: error: out of memory"}}) {
        const auto found = inspect::diagnosticsIn({.failed = true, .text = log}, "a");
        ASSERT_EQ(found.size(), 1) << log;
        EXPECT_EQ(found[0].fullText(), expected);
    }
}

}  // namespace gpuscope::test
