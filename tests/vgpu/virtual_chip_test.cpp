// The shim and the DRM hook, under libdrm alone and under the installed Mesa.
#include <gtest/gtest.h>

#include "tests/support/process.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using decode::GpuAddress;
using decode::Ring;

std::vector<std::string> client(const std::string& scenario) { return {buildPath("tests/libdrm_client"), scenario}; }

Outcome runOnChip(const std::string& chip, const std::vector<std::string>& command) {
    return run(command,
               {{"LD_PRELOAD=" + buildPath("lib/gpuscope/libgpuscope-vgpu.so"), "GPUSCOPE_VGPU_CHIP=" + chip}});
}

std::optional<uint32_t> wordAt(const decode::GpuMemory& memory, uint64_t address) {
    uint32_t word = 0;
    if (memory.read(GpuAddress{address}, std::as_writable_bytes(std::span(&word, 1))) < sizeof word)
        return std::nullopt;
    return word;
}

TEST(Shim, LetsGoOfAnOpenThatWasClosedAndOfNoOther) {
    EXPECT_EQ(runOnChip("hawaii", client("reopens")).out, "0 1 2 3 4 5 6 7 and 0 more descriptors\n");
}

TEST(Shim, RefusesWhatTheKernelRefuses) {
    EXPECT_EQ(runOnChip("hawaii", client("refusals")).out,
              "map without CPU access: EPERM\n"
              "overlapping address: EINVAL\n"
              "reserved address: EINVAL\n"
              "misaligned address: EINVAL\n"
              "past the buffer: EINVAL\n"
              "unmap of nothing: ENOENT\n"
              "a terabyte: ENOMEM\n"
              "video ring: EINVAL\n"
              "wait with no fence: EINVAL\n"
              "wait for a submission: ETIME\n"
              "wait for nothing: ok\n"
              "wait with an unknown flag: EINVAL\n"
              "readable and sparse: EINVAL\n"
              "on the chip and off it: EINVAL\n"
              "another device: ENOENT\n");
}

TEST(Shim, AWaitThatNothingSatisfiesLosesTheDevice) {
    const Outcome outcome = runOnChip("hawaii", client("endless-wait"));
    EXPECT_EQ(outcome.out, "first: ok\nwait: ECANCELED\nnext: ECANCELED\n");
    EXPECT_NE(outcome.err.find("virtual hawaii is lost: WAIT_REG_MEM on 0x100000000"), std::string::npos) << outcome;
}

TEST(DrmHook, RecordsAProgramThatUsesLibdrmAlone) {
    const Recording recording("hawaii", client("copies"));
    EXPECT_EQ(recording.output(), "11111111 22222222\n44444444\n");
    const auto submissions = recording.data->submissions();
    ASSERT_EQ(submissions.size(), 3);
    EXPECT_EQ(submissions[0].ring, Ring::Graphics);
    EXPECT_EQ(submissions[1].ring, Ring::Dma);
    EXPECT_EQ(submissions[2].ring, Ring::Compute);

    constexpr uint64_t kSource = 0x100000000, kHidden = 0x100100000, kResult = 0x100200000, kChained = 0x100300000;
    const auto first = recording.data->memoryAt(submissions[0]);
    EXPECT_EQ(recording.data->commandBuffers(submissions[0]).at(0).words.at(0), 0xc0023f00);
    EXPECT_EQ(wordAt(*first, kChained), 0xc0055000);
    EXPECT_EQ(wordAt(*first, kSource + 4), 0x22222222);
    EXPECT_TRUE(first->mappingAt(GpuAddress{kSource})->listed);
    EXPECT_FALSE(first->mappingAt(GpuAddress{kResult})->listed);
    EXPECT_EQ(wordAt(*first, kHidden), std::nullopt);
    EXPECT_FALSE(first->mappingAt(GpuAddress{kSource + 4096}));

    const auto second = recording.data->memoryAt(submissions[1]);
    EXPECT_EQ(wordAt(*second, kHidden), 0x11111111);
    EXPECT_EQ(wordAt(*second, kHidden + 4096), std::nullopt);
    EXPECT_EQ(wordAt(*second, kResult), 0);

    const auto third = recording.data->memoryAt(submissions[2]);
    EXPECT_EQ(wordAt(*third, kSource), 0x33333333);
    EXPECT_EQ(wordAt(*third, kResult), 0x11111111);
}

TEST(DrmHook, StoresOnlyThePagesThatChanged) {
    const Recording recording("vega10", client("small-changes"));
    ASSERT_EQ(recording.data->submissions().size(), 200);
    // The whole buffer once; then its last page, and each time the page of a new command buffer.
    EXPECT_EQ(recording.file->database().value<int>("SELECT sum(size) FROM gpu_memory"),
              (16 << 20) + (199 + 200) * 4096);
    for (const uint32_t round : {137, 0, 199}) {
        const auto memory = recording.data->memoryAt(recording.data->submissions()[round]);
        EXPECT_EQ(wordAt(*memory, 0x100fffffc), round);
        EXPECT_EQ(wordAt(*memory, 0x100ffeffc), ~0U);
    }
}

class EveryChip : public testing::TestWithParam<std::string> {};

TEST_P(EveryChip, RunsMesaAndRecordsItsStreams) {
    const decode::Chip& chip = decode::chipNamed(GetParam());
    const Recording recording(
        chip.name,
        shaderRunner(kPiglit + "/tests/spec/glsl-1.10/execution/samplers/glsl-fs-sampler-numbering-2.shader_test"));
    ASSERT_EQ(recording.recorded.status.signal, 0);

    // What the hook asked of the kernel leads back to the row that the shim answered from.
    const decode::Chip& seen = recording.data->chip();
    EXPECT_EQ(seen.name, chip.name);
    EXPECT_TRUE(recording.data->isVirtual());
    const auto facts = [](const decode::Addressing& a) {
        return std::tie(a.gbAddrConfig, a.pipes, a.banks, a.groupBytes, a.rowBytes, a.sampleSplitBytes, a.mcArbRamcfg,
                        a.tileModes, a.macrotileModes);
    };
    EXPECT_EQ(facts(seen.addressing), facts(chip.addressing));

    ASSERT_FALSE(recording.data->submissions().empty());
    for (const inspect::Submission& submission : recording.data->submissions()) {
        EXPECT_EQ(submission.state, inspect::SubmissionState::Accepted);
        EXPECT_EQ(submission.usesRelocations, !chip.usesAmdgpu());
        EXPECT_FALSE(recording.data->commandBuffers(submission).back().words.empty());
        const auto memory = recording.data->memoryAt(submission);
        for (const GpuAddress address : memory->listedAddresses()) {
            // GDS and its counters are listed, but have no address.
            if (address == GpuAddress{} && chip.generation >= decode::Generation::Gfx10) continue;
            EXPECT_TRUE(memory->mappingAt(address));
        }
    }
    const auto output = inspect::driverOutput(*recording.file, recording.recorded.run);
    ASSERT_EQ(output.size(), 1);
    EXPECT_NE(output[0].text.find("NIR before handing off to driver"), std::string::npos);
    EXPECT_NE(output[0].text.find(chip.usesAmdgpu() ? "s_endpgm" : "EXPORT_DONE"), std::string::npos);
}

INSTANTIATE_TEST_SUITE_P(Virtual, EveryChip, testing::ValuesIn(kVirtualChipNames),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace gpuscope::test
