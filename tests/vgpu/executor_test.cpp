// Kernels and draws that Mesa compiles and a virtual chip executes. piglit's runners compare the results.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "decode/text.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using testing::HasSubstr;

constexpr const char* kPassed = R"("result": "pass")";
// With a window, piglit would draw on the machine's own driver.
constexpr const char* kNoWindow = "PIGLIT_PLATFORM=surfaceless_egl";

Outcome runOn(const std::string& chip, std::vector<std::string> command, RunOptions options = {}) {
    options.environment.emplace_back(kNoWindow);
    command.insert(command.begin(), {"run", "--gpu", chip, "--"});
    return gpuscope(command, options);
}

std::vector<std::string> kernelTest(const std::string& name) {
    return {kPiglit + "/bin/cl-program-tester", sourcePath("tests/vgpu/kernels/" + name + ".cl")};
}

class GcnChip : public testing::TestWithParam<std::string> {};

TEST_P(GcnChip, ExecutesOpenClKernels) {
    const Outcome outcome = runOn(GetParam(), kernelTest("features"));
    if (!usesRusticl()) {
        EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
        return;
    }
    // Its code multiplies by the reciprocal, so one subtest may fail, and it has no halves before GFX8.
    for (const std::string_view line : decode::text::split(outcome.out, '\n')) {
        if (!decode::text::contains(line, "subtest") || decode::text::contains(line, "reciprocal overflows")) continue;
        if (decode::text::contains(line, "halves") &&
            decode::text::contains(outcome.err + outcome.out, "INVALID_KERNEL_NAME"))
            continue;
        EXPECT_THAT(line, HasSubstr(R"(: "pass")"));
    }
    EXPECT_THAT(outcome.out, HasSubstr(R"(one instruction" : "pass")")) << outcome;
}

TEST_P(GcnChip, BlursAnOpenClImageAsTheHostDoes) {
    if (!usesRusticl()) GTEST_SKIP() << "Clover has no images";
    const Outcome onHost = run({buildPath("examples/blur")}, {{"OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"}});
    ASSERT_THAT(onHost.out, HasSubstr("checksum")) << onHost;
    EXPECT_EQ(runOn(GetParam(), {buildPath("examples/blur")}).out, onHost.out);
}

TEST_P(GcnChip, NumbersTheItemsOfAComputeShaderInThreeDimensions) {
    const Outcome outcome = runOn(GetParam(), shaderRunner(sourcePath("tests/vgpu/kernels/grid.shader_test")));
    EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
}

TEST_P(GcnChip, NeverReadsAFastClearAsPixels) {
    const Outcome outcome = runOn(GetParam(), shaderRunner(sourcePath("tests/vgpu/kernels/fast_clear.shader_test")));
    EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
}

INSTANTIATE_TEST_SUITE_P(Executor, GcnChip, testing::Values("pitcairn", "hawaii", "polaris10", "vega10"),
                         [](const auto& instance) { return instance.param; });

TEST(Executor, ReadsTheSizeOfAnIndirectDispatchFromMemory) {
    const Outcome outcome = runOn("hawaii", {kPiglit + "/bin/arb_compute_shader-indirect-compute", "-auto", "-fbo"});
    EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << outcome;
}

// A chip, then one of piglit's programs and its arguments.
Outcome runPiglit(std::string_view line) {
    const auto words = decode::text::split(line, ' ');
    std::vector<std::string> command{kPiglit + "/bin/" + std::string(words[1])};
    command.insert(command.end(), words.begin() + 2, words.end());
    command.insert(command.end(), {"-auto", "-fbo"});
    return runOn(std::string(words[0]), command);
}

TEST(CommandProcessor, CopiesBuffersOnTheChipsThatRunNoShaders) {
    for (const std::string chip : {"rv770", "juniper"}) {
        const Outcome outcome = runPiglit(chip + " copy_buffer_coherency");
        EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << chip << outcome;
    }
}

TEST(Executor, SamplesAndStoresImagesAsPiglitExpects) {
    for (const char* line : {
             "pitcairn texwrap 2D GL_RGBA8",
             "vega10 texwrap 3D GL_RGBA8 bordercolor",
             "hawaii texwrap GL_EXT_texture_compression_s3tc bordercolor",
             "vega10 tex-miplevel-selection textureGradOffset 2DArrayShadow",
             "hawaii textureGather fs rgba 3 uint Cube repeat",
             "vega10 textureGather vs rg 1 int 2DArray clamp",
             "polaris10 arb_seamless_cubemap",
             "hawaii arb_shader_image_load_store-level",
             "vega10 arb_shader_image_load_store-layer",
             "polaris10 arb_texture_buffer_object-formats fs core",
         }) {
        const Outcome outcome = runPiglit(line);
        EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << line << outcome;
    }
}

TEST(Executor, DrawsAsPiglitExpects) {
    for (const char* line : {"vega10 fbo-stencil clear GL_DEPTH24_STENCIL8", "pitcairn occlusion_query",
                             "hawaii arb_shader_image_load_store-early-z", "polaris10 fbo-drawbuffers2-blend",
                             "hawaii provoking-vertex"}) {
        const Outcome outcome = runPiglit(line);
        EXPECT_THAT(outcome.out, HasSubstr(kPassed)) << line << outcome;
    }
}

TEST(Executor, LosesTheDeviceOverADrawThatIsNotSimple) {
    for (const auto& [line, cause] : {
             std::pair{"hawaii texelFetch gs sampler2D", "a draw with a geometry shader"},
             std::pair{"vega10 line-flat-clip-color", "a draw with primitives of type DI_PT_LINE"},
         }) {
        const Outcome outcome = runPiglit(line);
        EXPECT_NE(outcome.status, 0) << outcome;
        EXPECT_THAT(outcome.err, HasSubstr(std::string("is lost: ") + cause));
    }
}

TEST(Executor, RefusesCompressedSurfaces) {
    // Without `run`, nothing has asked Mesa to leave DCC off.
    const Outcome outcome =
        run({kPiglit + "/bin/fcc-read-after-clear", "sample", "tex", "-auto", "-fbo"},
            {{"LD_PRELOAD=" + buildPath("lib/gpuscope/libgpuscope-vgpu.so"), "GPUSCOPE_VGPU_CHIP=vega10", kNoWindow}});
    EXPECT_NE(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.err, testing::ContainsRegex("is lost: .* DCC .*may have compressed"));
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
