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
    EXPECT_THAT(list[4]["note"], HasSubstr("display list"));
    EXPECT_NEAR(list[4]["after"]["depth"], 0.375, 1e-6);
    EXPECT_THAT(ask("history", {lastEvent("swap"), "--pixel", "1,1"}).out,
                testing::ContainsRegex("primitive 2 +rejected: depth +0 0 1 1 z=0.625"));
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
