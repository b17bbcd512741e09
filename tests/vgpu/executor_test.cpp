// Kernels that Mesa compiles and a virtual chip executes. piglit's runners compare the results.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using testing::HasSubstr;

constexpr const char* kPassed = R"("result": "pass")";

Outcome runOn(const std::string& chip, std::vector<std::string> command, const RunOptions& options = {}) {
    command.insert(command.begin(), {"run", "--gpu", chip, "--"});
    return gpuscope(command, options);
}

std::vector<std::string> kernelTest(const std::string& name) {
    return {kPiglit + "/bin/cl-program-tester", sourcePath("tests/vgpu/kernels/" + name + ".cl")};
}

class GcnChip : public testing::TestWithParam<std::string> {};

TEST_P(GcnChip, ExecutesOpenClKernels) {
    const Outcome outcome = runOn(GetParam(), kernelTest("features"));
    // ACO divides doubles by a reciprocal, and drops a conversion to half and back.
    const char* expected = usesRusticl() ? R"(call" : "pass".*integers" : "pass")" : kPassed;
    EXPECT_THAT(outcome.out, testing::ContainsRegex(expected)) << outcome;
}

TEST_P(GcnChip, NumbersTheItemsOfAComputeShaderInThreeDimensions) {
    const Outcome outcome = runOn(GetParam(), shaderRunner(sourcePath("tests/vgpu/kernels/grid.shader_test")));
    EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Executor, GcnChip, testing::Values("pitcairn", "hawaii", "polaris10", "vega10"),
                         [](const auto& instance) { return instance.param; });

TEST(Executor, ReadsTheSizeOfAnIndirectDispatchFromMemory) {
    const Outcome outcome = runOn("hawaii", {kPiglit + "/bin/arb_compute_shader-indirect-compute", "-auto", "-fbo"});
    EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
}

TEST(Executor, StopsAndShowsAKernelThatCannotGoOn) {
    for (const auto& [kernel, cause] : {
             std::pair{"endless", "a kernel was stopped after 100000 instructions in one work-group"},
             std::pair{"stray", "page fault: no buffer is at 0x"},
             std::pair{"message", "an instruction is not implemented: `s_sendmsg sendmsg(MSG_INTERRUPT)`"},
         }) {
        // Rusticl takes no assembly, and removes a loop that has no effect.
        if (usesRusticl() && kernel != std::string_view("stray")) continue;
        const Outcome outcome = runOn("hawaii", kernelTest(kernel), {{"GPUSCOPE_VGPU_INSTRUCTION_LIMIT=100000"}});
        EXPECT_NE(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(std::string("virtual hawaii is lost: ") + cause));
        EXPECT_THAT(outcome.err, HasSubstr("in wave 0 of work-group (0, 0, 0) with EXEC 0x1"));
    }
}

}  // namespace
}  // namespace gpuscope::test
