// Arguments, help, the reference and completion.
#include <gmock/gmock.h>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {

TEST(Usage, AnUnknownCommandIsBadInput) {
    const Outcome outcome = gpuscope({"frobnicate"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr("no command 'frobnicate'"));
}

TEST(Usage, StartsWithoutQtOrLlvm) {
    const Outcome loaded = gpuscope({"--version"}, {.environment = {"LD_DEBUG=files"}});
    EXPECT_THAT(loaded.out, testing::StartsWith("gpuscope "));
    EXPECT_THAT(loaded.err, testing::HasSubstr("libc.so"));
    EXPECT_THAT(loaded.err, testing::Not(testing::ContainsRegex("libQt|libLLVM")));
}

TEST(Usage, AMistakeGetsTheCommandsUsage) {
    const Outcome outcome = gpuscope({"calls", "a.gscope", "--count=-1"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr("--count: '-1' is no whole number\nUsage: gpuscope calls FILE"));
    EXPECT_THAT(gpuscope({"tile", "frobnicate"}).err, testing::HasSubstr("'gpuscope tile --help'"));
}

TEST(Usage, ALeadingZeroIsNotOctal) {
    const Outcome outcome = gpuscope({"calls", sourcePath("tests/storage/captures/format-1.gscope"), "--from", "010"});
    EXPECT_THAT(outcome.out, testing::StartsWith("10 "));
}

TEST(Usage, AProgramGetsItsArgumentsAsTheyWere) {
    const TempFolder folder;
    const Outcome outcome = gpuscope(
        {"capture", "-o", folder.path("[a]"), "--", "printf", "<%s>", "[1,2]", "[]", "", "--", "--help", "show"});
    EXPECT_EQ(outcome.out, "<[1,2]><[]><><--><--help><show>");
    EXPECT_TRUE(std::filesystem::exists(folder.path("[a]")));
}

TEST(Usage, OutputThatCannotBeWrittenIsAnError) {
    EXPECT_EQ(run({"sh", "-c", "\"$0\" chips >/dev/full", buildPath("bin/gpuscope")}).status, 2);
}

TEST(Help, TheReferenceIsUpToDate) {
    EXPECT_TRUE(gpuscope({"help", "--as", "markdown"}).out == readFile(sourcePath("docs/commands.md")))
        << "run: build/bin/gpuscope help --as markdown > docs/commands.md";
}

TEST(Help, TheManPageIsTypesetWithoutWarnings) {
    const Outcome page =
        run({"groff", "-man", "-ww", "-Tutf8", "-P-cbou"}, {.input = gpuscope({"help", "--as", "man"}).out});
    EXPECT_EQ(page.err, "");
    EXPECT_THAT(page.out, testing::HasSubstr("gpuscope capture [OPTION]... -- PROGRAM [ARG]..."));
    EXPECT_THAT(page.out, testing::HasSubstr("--tile-index"));
}

TEST(Help, BashCompletesCommandsOptionsAndValues) {
    const auto completed = [](const std::string& words) {
        const std::string script =
            ". \"$0\"; compopt() { echo -n \"$2\"; }; COMP_WORDS=(gpuscope " + words +
            "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gpuscope \"$1\"; echo -n ${COMPREPLY[@]}";
        return run({"bash", "-c", script, sourcePath("packaging/gpuscope.bash"), buildPath("bin/gpuscope")}).out;
    };
    EXPECT_EQ(completed("cap"), "capture");
    EXPECT_EQ(completed("tile de"), "detile");
    EXPECT_EQ(completed("replay a --ve"), "--verify");
    EXPECT_EQ(completed("show --gpu hawaii a --json 10 pa"), "packets");
    EXPECT_EQ(completed("capture --gpu = navi"), "navi10 navi21 navi31");
    EXPECT_EQ(completed("diff a : 1 ''"), "default");
    EXPECT_EQ(completed("replay --mesa ''"), "dirnames");
    EXPECT_EQ(gpuscope({"help", "--complete"}, {.input = "run\n--gpu\nhawaii\n--\nls\n-\n"}).out, "program 5\n");
}

}  // namespace gpuscope::test
