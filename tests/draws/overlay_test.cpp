// Overlays on scenes of known outcome, and that no inspection changes what is rendered after it.
#include "inspect/image/image_file.h"
#include "tests/capture/captured.h"
#include "tests/draws/inspection.h"

namespace gpuscope::test {

using nlohmann::json;
using testing::ElementsAre;

class Overlays : public Captured, public testing::WithParamInterface<std::string> {
protected:
    // Counted back from the last draw.
    std::string draw(int back) const { return std::to_string(std::stoi(lastEvent("draw")) - back); }

    Words classesOf(const std::string& event, const std::string& kind) const {
        Words classes;
        for (const json overlay = askJson("overlay", {event, kind}); const json& each : overlay["classes"])
            classes.push_back(each["meaning"].get<std::string>() + ": " + each["pixels"].dump() + " in " +
                              each["bounds"].dump());
        return classes;
    }
};

// The draw fills a viewport of 24x24 at 4,4. The scissor ends at x=24, the stencil test fails below y=8, and the depth
// test left of x=16.
TEST_P(Overlays, EachMarksThePixelsThatTheSceneGives) {
    ASSERT_EQ(capture(gl("overlays", GetParam())).status, 0);
    const std::string event = draw(2);
    EXPECT_THAT(classesOf(event, "draw"),
                ElementsAre("drawn: 160 in [16,8,8,20]", "covered, but rejected: 416 in [4,4,24,24]"));
    EXPECT_THAT(classesOf(event, "stencil"), ElementsAre("passes: 400 in [4,8,20,20]", "fails: 80 in [4,4,20,4]"));
    EXPECT_THAT(classesOf(event, "depth"), ElementsAre("passes: 160 in [16,8,8,20]", "fails: 240 in [4,8,12,20]"));
    EXPECT_THAT(classesOf(event, "viewport"),
                ElementsAre("in the viewport, 24x24 at 4,4: 480 in [4,4,20,24]",
                            "in it, but outside the scissor box, 24x32 at 0,0: 96 in [24,4,4,24]",
                            "in the scissor box alone: 288 in [0,0,24,32]"));
    EXPECT_THAT(classesOf(event, "overdraw"),
                ElementsAre("1 fragment: 736 in [0,0,32,32]", "2 fragments: 64 in [0,24,8,8]",
                            "17 or more fragments: 16 in [28,28,4,4]"));
    // Its sides have 68 pixels, and its diagonal 21 more; with several samples, that is thicker.
    const json edges = askJson("overlay", {draw(1), "wireframe"})["classes"][0];
    EXPECT_EQ(edges["bounds"], "[4,10,25,11]"_json);
    EXPECT_NEAR(edges["pixels"].get<double>(), 89, GetParam().ends_with("multi") ? 22 : 2);
}

INSTANTIATE_TEST_SUITE_P(Apis, Overlays, testing::Values("legacy", "core", "es", "es_multi", "core_bare"),
                         [](const auto& which) { return which.param; });

TEST_F(Overlays, ThePictureIsUprightAndWhatHasNoneIsRefused) {
    ASSERT_EQ(capture(gl("overlays")).status, 0);
    const std::string path = folder.path("depth.png");
    ASSERT_EQ(ask("overlay", {draw(2), "stencil", "-o", path}).status, 0);
    const std::string bytes = readFile(path);
    const inspect::Rgba8Image picture = inspect::decodePng(std::as_bytes(std::span(bytes))).value();
    const auto isGreen = [&](size_t x, size_t y) {
        return picture.bytes[((31 - y) * 32 + x) * 4 + 1] > std::byte{150};
    };
    EXPECT_TRUE(isGreen(10, 26));
    EXPECT_FALSE(isGreen(10, 5));
    EXPECT_THAT(ask("overlay", {draw(2), "depth", "-o", path}).err, HasSubstr("exists already"));
    EXPECT_THAT(ask("overlay", {lastEvent("clear"), "depth"}).err, HasSubstr("is no draw"));
    EXPECT_THAT(ask("overlay", {draw(6), "depth"}).out, HasSubstr("the depth test is off"));
    EXPECT_THAT(askJson("overlay", {draw(2), "overdraw", "--from", draw(2)})["classes"][0]["pixels"], 160);
}

class Inspection : public Captured, public testing::WithParamInterface<std::string> {};

TEST_P(Inspection, NeverChangesWhatLaterEventsRender) {
    const size_t mark = std::min(GetParam().find('_'), GetParam().size());
    ASSERT_EQ(capture(gl(GetParam().substr(0, mark), GetParam().substr(mark))).status, 0);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    inspect::Session session(file);
    std::vector<inspect::Event> draws = session.events({}, session.eventCount());
    std::erase_if(draws, [](const inspect::Event& event) { return event.kind != "draw"; });
    EXPECT_THAT(tracesOfInspecting(session, draws[std::max<size_t>(draws.size() - 3, 1)], draws.back()),
                testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Scenes, Inspection,
                         testing::Values("overlays_legacy", "overlays_es", "splits_core", "sideEffects",
                                         "otherPrograms", "lists"),
                         [](const auto& which) { return which.param; });

}  // namespace gpuscope::test
