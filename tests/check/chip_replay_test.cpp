// Captures on the host, replays on every chip, and finds each event's own work among the submissions.
#include <gmock/gmock.h>

#include "inspect/check/check_report.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

Outcome capture(const std::string& path, std::vector<std::string> options, const std::vector<std::string>& program) {
    options.insert(options.begin(), {"capture", "-o", path});
    options.emplace_back("--");
    options.insert(options.end(), program.begin(), program.end());
    return gpuscope(options, {{"PIGLIT_PLATFORM=surfaceless_egl", "PIGLIT_SOURCE_DIR=" + kPiglit,
                               "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"}});
}

void expectWorkOfEachEvent(const std::vector<std::string>& chips, const std::vector<std::string>& program,
                           const char* kind) {
    const TempFolder folder;
    std::vector<std::string> options;
    options.reserve(chips.size());
    for (const std::string& chip : chips) options.push_back("--gpu=" + chip);
    const Outcome captured = capture(folder.path("a.gscope"), options, program);
    const auto file = storage::CaptureFile::open(folder.path("a.gscope"));
    ASSERT_EQ(file->runs().size(), chips.size() + 1) << captured;

    const auto event = file->database().value<storage::EventId>("SELECT min(id) FROM events WHERE kind = ?", kind);
    ASSERT_TRUE(event);
    const auto launch = std::string_view(kind) == "draw" ? decode::LaunchKind::Draw : decode::LaunchKind::Dispatch;
    for (const storage::Run& run : file->runs()) {
        if (run.id == storage::RunId::Host) continue;
        SCOPED_TRACE(run.name);
        EXPECT_TRUE(run.complete);
        const inspect::RunData data(*file, run.id);
        EXPECT_TRUE(inspect::HardwareRun(data).event(*event, launch).draw(std::nullopt).byApplication);
        EXPECT_THAT(inspect::checkRun(data).findings, testing::IsEmpty());
    }
    EXPECT_THAT(captured.err, testing::Not(testing::HasSubstr("NIR")));
}

TEST(ChipReplay, TiesADrawToItsPacketsOnAllTen) {
    expectWorkOfEachEvent(kVirtualChipNames, shaderRunner(sourcePath("tests/check/draw.shader_test")), "draw");
}

TEST(ChipReplay, TiesAKernelToItsPacketsWhereOpenClBuilds) {
    // Rusticl does not support r600, which crashes on this kernel.
    const std::vector<std::string> chips =
        usesRusticl() ? std::vector<std::string>{"hawaii", "navi31"}
                      : std::vector<std::string>{"juniper", "cayman", "pitcairn", "hawaii", "polaris10", "vega10"};
    expectWorkOfEachEvent(
        chips, {kPiglit + "/bin/cl-program-tester", kPiglit + "/tests/cl/program/execute/get-work-dim.cl"}, "dispatch");
}

TEST(ChipReplay, ADirectCaptureEndsAtTheFirstDispatchAndKeepsIt) {
    const TempFolder folder;
    const Outcome captured = capture(folder.path("a.gscope"), {"--direct", "--gpu=navi10"},
                                     shaderRunner(sourcePath("tests/check/dispatch.shader_test")));
    EXPECT_THAT(captured.status, testing::AnyOf(1, 128 + SIGABRT));  // As old and new Mesa end it.
    EXPECT_THAT(captured.err, testing::HasSubstr("virtual navi10 is lost: a dispatch"));
    EXPECT_THAT(gpuscope({"check", folder.path("a.gscope"), "--gpu", "navi10"}).out,
                testing::ContainsRegex("DISPATCH_DIRECT, dispatch of [48]x1x1"));  // A new Mesa first clears with 8.
}

}  // namespace
}  // namespace gpuscope::test
