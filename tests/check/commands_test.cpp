// `run`, `check`, `chips` and `doctor`, as a user meets them.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/process.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Outcome runScript(std::vector<std::string> arguments, const std::string& script) {
    arguments.emplace_back("--");
    for (const std::string& word : shaderRunner(sourcePath(script))) arguments.push_back(word);
    return gpuscope(arguments, {{"PIGLIT_PLATFORM=surfaceless_egl"}});
}

TEST(Run, PassesOnTheOutputAndStatusOfAProgramThatOnlyCopies) {
    const Outcome copies =
        gpuscope({"run", "--gpu", "GFX701", "--check", "--", buildPath("tests/libdrm_client"), "copies"});
    EXPECT_EQ(copies.status, 0) << copies;
    EXPECT_EQ(copies.out, "11111111 22222222\n44444444\n");
    EXPECT_THAT(copies.err, HasSubstr("hawaii: findings 0, submissions 3"));

    const Outcome idle = gpuscope({"run", "--gpu", "hawaii", "--", "sh", "-c", "exit 7"});
    EXPECT_EQ(idle.status, 7);
    EXPECT_THAT(idle.err, HasSubstr("nothing was submitted"));
}

TEST(Run, ADispatchLosesTheDeviceAndCheckShowsWhatWasInFlight) {
    for (const auto& [chip, rule] : {std::pair{"juniper", "unfinished"}, std::pair{"navi10", "refused"}}) {
        const TempFolder folder;
        const Outcome ran =
            runScript({"run", "--gpu", chip, "-o", folder.path("a.gscope")}, "tests/check/dispatch.shader_test");
        EXPECT_THAT(ran.status, testing::AnyOf(1, 128 + SIGABRT)) << ran;
        EXPECT_THAT(ran.err, HasSubstr(std::string("virtual ") + chip + " is lost: a dispatch"));
        EXPECT_THAT(ran.out, testing::Not(HasSubstr("Observed")));

        const Outcome checked = gpuscope({"check", folder.path("a.gscope"), "--json"});
        EXPECT_EQ(checked.status, 1) << checked;
        const json findings = json::parse(checked.out).at(0).at("findings");
        ASSERT_EQ(findings.size(), 1) << checked;
        EXPECT_EQ(findings[0]["rule"], rule);
        EXPECT_THAT(findings[0]["in_flight"].dump(), testing::ContainsRegex("dispatch of [48]x1x1 groups of 64x1x1"));
    }
}

TEST(Run, ChecksAWaitThatNothingSatisfies) {
    const Outcome outcome =
        gpuscope({"run", "--gpu", "navi21", "--check", "--", buildPath("tests/libdrm_client"), "endless-wait"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err,
                HasSubstr("submission 1 on the graphics ring, packet 0, WAIT_REG_MEM at byte 0x0 [endless-wait]"));
    EXPECT_THAT(outcome.err, HasSubstr("is EQUAL 0x2; it holds 0x1"));
}

TEST(Run, RefusesBadInputAndOverwritesNothing) {
    const TempFolder folder;
    const std::string existing = folder.write("notes", "mine");
    EXPECT_EQ(gpuscope({"run", "--gpu", "hawaii", "-o", existing, "--", "true"}).status, 2);
    EXPECT_EQ(readFile(existing), "mine");
    EXPECT_THAT(gpuscope({"run", "--gpu", "tahiti", "--", "true"}).err, HasSubstr("has no virtual chip"));
    EXPECT_THAT(gpuscope({"run", "--gpu", "hawaii", "-o", folder.path("a"), "--", "no-such-program"}).err,
                HasSubstr("cannot run"));
    EXPECT_FALSE(std::filesystem::exists(folder.path("a")));
    EXPECT_EQ(gpuscope({"check", existing}).status, 2);
}

TEST(Check, ReadsADumpAndAssumesNothingOfWhatCameBefore) {
    const TempFolder folder;
    const std::string draw = "c0012d00 00000003 00000002\n";
    const auto check = [&](const std::string& text) {
        return gpuscope({"check", folder.write("dump", text), "--dump", "graphics", "--gpu", "tahiti"});
    };
    EXPECT_EQ(check(draw).status, 0);
    const Outcome cut = check(draw + "c0046900 00000001\n");
    EXPECT_EQ(cut.status, 1);
    EXPECT_THAT(cut.out, HasSubstr("packet 1, SET_CONTEXT_REG at byte 0xc [truncated-packet]"));
}

TEST(Chips, ListsTheVirtualOnesOrAll) {
    std::vector<std::string> names;
    for (const json& chip : json::parse(gpuscope({"chips", "--json"}).out)) names.push_back(chip["name"]);
    EXPECT_EQ(names, kVirtualChipNames);
    EXPECT_THAT(gpuscope({"chips", "--all"}).out, HasSubstr("cypress"));
}

TEST(Doctor, SaysWhatWorksAndWhatIsBroken) {
    const auto stateOf = [](const RunOptions& options, const std::string& subject) {
        for (const json& trial : json::parse(gpuscope({"doctor", "--gpu", "rv770", "--json"}, options).out)) {
            if (trial["subject"] == subject)
                return trial["state"].get<std::string>() + ": " + trial["detail"].get<std::string>();
        }
        return std::string();
    };
    const TempFolder empty;
    EXPECT_THAT(stateOf({{"OCL_ICD_VENDORS=" + empty.path()}}, "OpenGL on rv770"), testing::StartsWith("ok: 3.3"));
    EXPECT_THAT(stateOf({{"OCL_ICD_VENDORS=" + empty.path()}}, "OpenCL on this machine"),
                testing::StartsWith("broken: there is no OpenCL platform"));
}

}  // namespace
}  // namespace gpuscope::test
