// `run --check` on kernels with planted bugs, and on the same kernels without them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

Outcome checked(const std::string& chip, std::vector<std::string> command, std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"run", "--gpu", chip, "--check"});
    options.emplace_back("--");
    command.insert(command.begin(), options.begin(), options.end());
    return gpuscope(command, {{"PIGLIT_PLATFORM=surfaceless_egl"}});
}

Outcome withBugs(const std::string& chip, const std::string& bugs, const std::vector<std::string>& options = {}) {
    const TempFolder folder;
    const std::string source = "#define PLANTED " + bugs + "\n" + readFile(sourcePath("tests/vgpu/kernels/planted.cl"));
    return checked(chip, {kPiglit + "/bin/cl-program-tester", folder.write("planted.cl", source)}, options);
}

class PlantedKernels : public testing::Test {
    void SetUp() override {
        if (usesRusticl()) GTEST_SKIP() << "rusticl takes no inline assembly, and gives no source lines";
    }
};

TEST_F(PlantedKernels, IsSilentOnTheCorrectKernels) {
    for (const char* chip : {"pitcairn", "polaris10"}) {
        const Outcome outcome = withBugs(chip, "0");
        EXPECT_EQ(outcome.status, 0) << outcome;
        EXPECT_THAT(
            outcome.err,
            testing::ContainsRegex("findings in kernels 0, dispatches executed [4-9]\n$"));  // A new Mesa adds its own.
    }
}

TEST_F(PlantedKernels, NamesTheKernelItemInstructionAndLineOfEachBug) {
    const Outcome outcome = withBugs("hawaii", "overrun | underrun | race | unwritten | no_wait");
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("kernel neighbour, launch 0 [outside-buffer]\n"
                                       "    argument 1: it reads 4 bytes at offset 1024 of a buffer of 1024 bytes\n"
                                       "    in work-item (255, 0, 0): lane 63 of wave 1 in work-group (1, 0, 0)\n"));
    EXPECT_THAT(outcome.err, ContainsRegex("line [0-9]+: const int next = a[^\n]*\n +0x[0-9a-f]+: buffer_load_dword"));
    EXPECT_THAT(outcome.err, HasSubstr("argument 0: it writes 4 bytes at offset -4 of a buffer of 1024 bytes"));
    EXPECT_THAT(outcome.err, ContainsRegex("kernel reverse, launch 1 .lds-race.\n[^\n]*\n    in work-item .64, 0, 0."
                                           "[^\n]*\n[^\n]*\n[^\n]*ds_write_b32[^\n]*\n    after work-item .63, 0, 0."));
    EXPECT_THAT(outcome.err, HasSubstr("kernel count, launch 2 [uninitialised-lds]"));
    EXPECT_THAT(outcome.err, ContainsRegex("kernel by_hand, launch 3 .missing-wait.\n.*s_waitcnt lgkmcnt.1. would"));
    EXPECT_THAT(outcome.err, HasSubstr("findings in kernels 5,"));
}

TEST_F(PlantedKernels, ReportsAsJsonInTheLastLine) {
    const Outcome outcome = withBugs("hawaii", "overrun", {"--json"});
    EXPECT_EQ(outcome.status, 1) << outcome;
    EXPECT_THAT(outcome.err, ContainsRegex(R"("rule":"outside-buffer".*"item":.255,0,0.*"line":42.*[}][}]\s$)"));
}

TEST_F(PlantedKernels, FindsLanesThatMissABarrierOrShareAByte) {
    const Outcome outcome = withBugs("vega10", "same_store | divergent | lds_overrun");
    EXPECT_THAT(outcome.err, HasSubstr("another lane of the same store gives another value"));
    EXPECT_THAT(outcome.err, HasSubstr("127 of the group's 128 work-items are at this barrier; local work-item "
                                       "(70, 0, 0) is switched off"));
    EXPECT_THAT(outcome.err, HasSubstr("[outside-lds]"));
    EXPECT_THAT(outcome.err, HasSubstr("findings in kernels 3,"));
}

TEST_F(PlantedKernels, FindsAWaveThatLeavesBeforeABarrier) {
    EXPECT_THAT(withBugs("polaris10", "early_return").err, HasSubstr("local work-item (64, 0, 0) has ended"));
}

TEST(KernelCheck, FindsAComputeShaderThatWritesPastItsBuffer) {
    const Outcome outcome = checked("hawaii", shaderRunner(sourcePath("tests/vgpu/kernels/short_buffer.shader_test")));
    EXPECT_THAT(outcome.err, ContainsRegex("GL program [0-9]+ .outside-buffer.\n    it writes past the end[^\n]*\n"
                                           "    in work-item .100, 0, 0."));
}

// Mesa's shader for a clear lets the descriptor drop what is past the end.
TEST(KernelCheck, IsSilentOnTheDriversOwnClears) {
    const Outcome outcome = checked("vega10", {kPiglit + "/bin/arb_clear_buffer_object-unaligned", "-auto", "-fbo"});
    EXPECT_THAT(outcome.err, ContainsRegex("findings in kernels 0, dispatches executed [1-9]"));
}

}  // namespace
}  // namespace gpuscope::test
