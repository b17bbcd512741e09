// Pixel history, on scenes of known outcome.
#include "tests/capture/captured.h"

namespace gpuscope::test {

using nlohmann::json;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

class History : public Captured {
protected:
    json history(const std::string& kind) const { return askJson("history", {lastEvent(kind), "--pixel", "16,15"}); }

    static Words verdicts(const json& list) {
        Words words;
        for (const json& item : list) words.push_back(item["passed"] ? "passed" : item["rejected_by"]);
        return words;
    }
    // Each fragment as "d1 i2 p3 RESULT RED GREEN BLUE".
    std::vector<Words> fragmentsOfDraws() const {
        std::vector<Words> draws;
        for (const json& entry : history("draw")) {
            if (entry["kind"] == "draw") draws.emplace_back();
            for (const json& fragment : entry["kind"] == "draw" ? entry["fragments"] : json::array()) {
                std::string text;
                for (const char* key : {"draw", "instance", "primitive"})
                    if (fragment.contains(key) && !fragment[key].is_null()) text += key[0] + fragment[key].dump() + " ";
                text += verdicts(json::array({fragment}))[0];
                for (int i = 0; i < 3 && !fragment["output"].is_null(); ++i)
                    text += " " + std::to_string(std::lround(fragment["output"]["color"][i].get<double>()));
                draws.back().push_back(text);
            }
        }
        return draws;
    }
    static void expectColor(const json& value, const std::vector<double>& color) {
        EXPECT_THAT(value["color"].get<std::vector<double>>(), Pointwise(DoubleNear(0.003), color));
    }
};

class Rejections : public History, public testing::WithParamInterface<std::string> {};

TEST_P(Rejections, EachTestIsNamedAndRehearsalsLeaveNoTrace) {
    ASSERT_EQ(capture(gl("rejections", GetParam())).status, 0);
    const json list = history("draw");
    ASSERT_THAT(verdicts(list),
                ElementsAre("passed", "passed", "cull", "scissor", "discard", "stencil", "depth", "passed"));
    EXPECT_EQ(list[0]["kind"], "clear");
    for (size_t i = 1; i < list.size(); ++i) {
        EXPECT_EQ(list[i]["before"], list[i - 1]["after"]);
        ASSERT_EQ(list[i]["fragments"].size(), 1);
        EXPECT_EQ(list[i]["fragments"][0]["primitive"], 1);
    }
    expectColor(list[1]["before"], {0, 0, 1, 1});
    EXPECT_EQ(list[4]["fragments"][0]["output"], nullptr);
    // Beyond what the target could hold.
    expectColor(list[6]["fragments"][0]["output"], {2.5, 0, 0, 1});
    EXPECT_EQ(list[6]["fragments"][0]["output"]["depth"], 0.75);
    expectColor(list[7]["fragments"][0]["output"], {0.4, 0, 0, 1});
    expectColor(list[7]["after"], {0.6, 0, 0, 1});
    EXPECT_NEAR(list[7]["after"]["depth"], 0.25, 1e-6);
    EXPECT_EQ(list[7]["after"]["stencil"], 8);
}

INSTANTIATE_TEST_SUITE_P(History, Rejections, testing::Values("core", "es", "multisampled"),
                         [](const auto& which) { return which.param; });

TEST_F(History, FollowsImmediateModeAndDisplayLists) {
    ASSERT_EQ(capture(gl("legacyDraws")).status, 0);
    const json list = history("swap");
    ASSERT_THAT(verdicts(list), ElementsAre("passed", "passed", "alpha", "depth", "passed"));
    // The third quad loses to the second, of the same draw.
    const json& quads = list[1]["fragments"];
    ASSERT_THAT(verdicts(quads), ElementsAre("passed", "passed", "depth"));
    expectColor(quads[0]["output"], {1, 0, 0, 1});
    expectColor(quads[2]["output"], {0, 0, 1, 1});
    expectColor(list[1]["after"], {0, 1, 0, 1});
    // A list that moves the matrix must run only once.
    expectColor(list[4]["fragments"][0]["output"], {0, 0, 1, 1});
    EXPECT_NEAR(list[4]["after"]["depth"], 0.375, 1e-6);
    ASSERT_EQ(ask("export", {lastEvent("swap"), "window:depth", "-o", folder.path("depth.raw")}).status, 0);
    EXPECT_NEAR(uint8_t(readFile(folder.path("depth.raw")).at(3)), 0.375 * 256, 1);
    EXPECT_THAT(ask("history", {lastEvent("swap"), "--pixel", "1,1"}).out,
                testing::ContainsRegex("primitive 2 +rejected: depth +0 0 1 1 z=0.625"));
}

class Splits : public History, public testing::WithParamInterface<std::string> {};

// The shader gives the numbers of the instance, the first vertex of the primitive, and the draw.
TEST_P(Splits, InstancesAndMultiDrawsAreSplitIntoPrimitives) {
    ASSERT_EQ(capture(gl("splits", GetParam())).status, 0);
    const std::vector<Words> draws = fragmentsOfDraws();
    ASSERT_EQ(draws.size(), GetParam() == "es" ? 4 : 5);
    EXPECT_THAT(draws[0], ElementsAre("i0 p1 passed 0 3 0", "i0 p2 depth 0 6 0", "i1 p1 passed 1 3 0",
                                      "i1 p2 depth 1 6 0", "i2 p1 passed 2 3 0", "i2 p2 depth 2 6 0"));
    EXPECT_THAT(draws[1], ElementsAre("p1 passed 0 6 0", "p2 passed 0 3 0"));
    // Three fragments pass the stencil test, so the second instance cannot be drawn in part without changing that.
    EXPECT_THAT(draws[2],
                ElementsAre("i0 p1 passed 0 3 0", "i0 p2 passed 0 6 0", "i1 passed 1 6 0", "i2 stencil 2 6 0"));
    if (GetParam() == "es") {
        EXPECT_THAT(draws[3], ElementsAre("i0 p1 passed 0 3 0", "i1 p1 passed 1 3 0"));
        return;
    }
    EXPECT_THAT(draws[3], ElementsAre("d0 p0 passed 0 6 0", "d2 i0 p1 passed 0 3 2", "d2 i1 p1 passed 1 3 2"));
    EXPECT_THAT(draws[4], ElementsAre("d1 p1 passed 0 3 1", "d1 p2 depth 0 6 1", "d2 p0 depth 0 3 2"));
}

INSTANTIATE_TEST_SUITE_P(History, Splits, testing::Values("core", "es"), [](const auto& which) { return which.param; });

TEST_F(History, ShadersThatWriteMemoryAreRehearsedOnWhatItHeld) {
    ASSERT_EQ(capture(gl("sideEffects")).status, 0);
    // Each fragment gives the pixel's count in a storage block, and that in an image, and adds to both.
    EXPECT_THAT(fragmentsOfDraws(),
                ElementsAre(Words{"p0 passed 0 0 0"}, Words{"p0 passed 1 2 0"}, Words{}, Words{"p0 passed 3 6 0"}));
    EXPECT_THAT(history("draw")[3]["note"], HasSubstr("adds to a query"));
}

TEST_F(History, PipelinesAndAssemblyProgramsDiscardToo) {
    ASSERT_EQ(capture(gl("otherPrograms")).status, 0);
    EXPECT_THAT(fragmentsOfDraws(), ElementsAre(Words{"p0 discard"}, Words{"p0 passed 0 1 0"}, Words{"p0 discard"},
                                                Words{"p0 passed 1 0 1"}));
}

TEST_F(History, ListsAreSplitIntoTheirDraws) {
    ASSERT_EQ(capture(gl("lists")).status, 0);
    // The array that the second draw was compiled from has changed since.
    EXPECT_THAT(fragmentsOfDraws(),
                ElementsAre(Words{"passed 1 1 1"}, Words{"d0 p1 passed 1 0 0", "d1 cull", "d2 passed 0 0 1"},
                            Words{"d0 passed 0 0 1", "d1 passed 0 0 1"}));
}

TEST_F(History, RefusesWhatIsNoPixel) {
    capture(gl("layers", "1"));
    for (const auto& [options, message] : {std::pair{Words{"--pixel", "32,0"}, "outside window:color, which is 32x32"},
                                           {{"--pixel", "3"}, "takes X,Y"},
                                           {{"--pixel", "1,1", "--target", "texture:9"}, "no colour target"},
                                           {{"--pixel", "1,1", "--from", "99"}, "cannot start after"}}) {
        const Outcome outcome = ask("history", Words{lastEvent("draw")} + options);
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(message));
    }
}

}  // namespace gpuscope::test
