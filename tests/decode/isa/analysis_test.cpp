#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "decode/analysis/scalar_alu.h"
#include "inspect/shaders/shader_usage.h"
#include "tests/corpus/shaders/listing_check.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using testing::ElementsAre;

Program hawaii(const std::string& text) { return assembleProgram(chipNamed("hawaii"), text); }

TEST(ControlFlow, FindsNestedLoopsWhereverTheirBlocksLie) {
    const ControlFlow flow = findControlFlow(hawaii(R"(
               s_branch outer
        latch: s_cbranch_scc0 done
        outer: s_nop 0
        inner: s_nop 1
               s_cbranch_vccz inner
               s_branch latch
        done:  s_endpgm)"));
    ASSERT_EQ(flow.loops.size(), 2);
    std::vector<uint32_t> depths;
    for (uint32_t i = 0; i < 7; ++i) depths.push_back(flow.loopDepth(i));
    EXPECT_THAT(depths, ElementsAre(0, 1, 1, 2, 2, 1, 0));
    EXPECT_EQ(flow.loops[1].bytes, 20);
}

TEST(LiveRegisters, AValueLivesAroundTheLoopThatReadsIt) {
    const LiveRegisters live = findLiveRegisters(hawaii(R"(
              v_mov_b32 v4, 1
        loop: v_mov_b32 v5, v4
              ds_write_b32 v5, v5
              s_cbranch_scc0 loop
              s_endpgm)"));
    EXPECT_THAT(live.vector.counts, ElementsAre(1, 2, 2, 1, 0));
    EXPECT_THAT(live.vector.ranges[5], ElementsAre(LiveRange{1, 2}));
}

TEST(LiveRegisters, ADivergentWriteDoesNotEndWhatParkedLanesHold) {
    const LiveRegisters live = findLiveRegisters(hawaii(R"(
        v_mov_b32 v4, 0
        s_and_saveexec_b64 s[0:1], vcc
        s_nop 0
        v_mov_b32 v4, 1
        s_or_b64 exec, exec, s[0:1]
        ds_write_b32 v4, v4
        s_endpgm)"));
    EXPECT_THAT(live.vector.ranges[4], ElementsAre(LiveRange{0, 5}));
}

TEST(LiveRegisters, AValueThatBothSidesSetIsNotLiveBeforeThem) {
    for (const char* otherSide : {"s_andn2_saveexec_b64 s[2:3], s[2:3]\ns_nop 0",
                                  "s_or_saveexec_b64 s[2:3], s[2:3]\ns_xor_b64 exec, exec, s[2:3]"}) {
        const LiveRegisters live = findLiveRegisters(hawaii(fmt::format(R"(
                  v_mov_b32 v4, 0
                  v_cmp_eq_u32 vcc, v4, v4
                  s_and_saveexec_b64 s[0:1], vcc
                  s_xor_b64 s[2:3], exec, s[0:1]
                  s_cbranch_execz else
                  v_mov_b32 v4, 1
            else: {}
                  v_mov_b32 v4, 2
                  s_or_b64 exec, exec, s[2:3]
                  ds_write_b32 v4, v4
                  s_endpgm)",
                                                                        otherSide)));
        EXPECT_THAT(live.vector.ranges[4], ElementsAre(LiveRange{0, 1}, LiveRange{5, 10})) << otherSide;
    }
}

TEST(LiveRegisters, LanesThatLeftALoopKeepTheirResultThroughLaterTurns) {
    const LiveRegisters live = findLiveRegisters(hawaii(R"(
        loop: s_nop 0
              v_mov_b32 v4, s9
              s_andn2_b64 exec, exec, s[0:1]
              s_cbranch_execnz loop
              s_or_b64 exec, exec, s[0:1]
              ds_write_b32 v4, v4
              s_endpgm)"));
    EXPECT_THAT(live.vector.counts, ElementsAre(1, 1, 1, 1, 1, 1, 0));
}

// The definition itself, for code without branches: live where a later read comes before any write.
TEST(LiveRegisters, MatchTheDefinitionOnRandomStraightCode) {
    std::mt19937 random(7);
    std::vector<std::array<unsigned, 3>> code(300);
    std::string text;
    for (auto& [to, a, b] : code) {
        to = random() % 24, a = random() % 24, b = random() % 24;
        text += fmt::format("v_xor_b32 v{}, v{}, v{}\n", to, a, b);
    }
    const LiveRegisters live = findLiveRegisters(hawaii(text));
    for (uint32_t at = 0; at < code.size(); ++at) {
        std::vector<uint16_t> expected;
        for (uint16_t index = 0; index < 24; ++index) {
            const auto next = std::find_if(code.begin() + at, code.end(),
                                           [&](const auto& each) { return std::ranges::count(each, index); });
            if (next != code.end() && (next == code.begin() + at || (*next)[1] == index || (*next)[2] == index))
                expected.push_back(index);
        }
        ASSERT_EQ(live.vector.liveAt(at), expected) << at;
        ASSERT_EQ(live.vector.counts[at], expected.size());
    }
}

// 256 VGPRs a lane, given out in fours.
TEST(Occupancy, FollowsTheStepsOfGcn) {
    const Chip& chip = chipNamed("hawaii");
    const std::pair<uint32_t, uint32_t> steps[] = {{24, 10}, {28, 9}, {32, 8}, {36, 7}, {40, 6},
                                                   {48, 5},  {64, 4}, {84, 3}, {128, 2}};
    for (const auto& [vgprs, waves] : steps) {
        EXPECT_EQ(findOccupancy(chip, {.vgprs = vgprs}).waves, waves);
        const Occupancy past = findOccupancy(chip, {.vgprs = vgprs + 1});
        EXPECT_EQ(past.waves, waves - 1);
        EXPECT_EQ(past.limits[0].amountForOneMore, vgprs);
    }
    const Occupancy byLds = findOccupancy(chip, {.vgprs = 8, .ldsBytes = 20000, .groupItems = 256});
    EXPECT_EQ(std::tuple(byLds.waves, byLds.limitedBy, byLds.limits.back().amountForOneMore),
              std::tuple(3, Resource::Lds, 16384));
    EXPECT_EQ(findOccupancy(chipNamed("navi21"), {.waveSize = 32, .vgprs = 96}).waves, 10);
    EXPECT_EQ(findOccupancy(chipNamed("navi21"), {.waveSize = 64, .vgprs = 96}).waves, 5);
}

// Each word holds its own address, except above kUnknown.
struct EchoMemory : GpuMemory {
    static constexpr uint64_t kUnknown = 0x900000;

    size_t read(GpuAddress address, std::span<std::byte> out) const override {
        for (size_t i = 0; i < out.size(); ++i) out[i] = std::byte((uint64_t(address) + i / 4 * 4) >> i % 4 * 8);
        return uint64_t(address) < kUnknown ? out.size() : 0;
    }
};

TEST(ResourceUses, FollowsUserSgprsThroughLoadsSpillsAndPatches) {
    const Program program = assembleProgram(chipNamed("polaris10"), R"(
              s_mov_b32 s1, 0
              s_lshl_b32 s2, s2, 5
              s_load_dwordx8 s[8:15], s[0:1], s2
              s_bitset1_b32 s14, 31
              v_writelane_b32 v9, s8, 3
              s_mov_b32 s8, 0
              v_readlane_b32 s8, v9, 3
              image_store v0, v1, s[8:15] dmask:1
              s_buffer_load_dwordx2 s[20:21], s[4:7], 0x18
        loop: s_load_dwordx4 s[16:19], s[0:1], s2
              buffer_load_dword v0, off, s[16:19], 0
              s_add_u32 s2, s2, 16
              s_cbranch_scc0 loop
              s_mov_b32 s0, 0x900000
              s_load_dwordx4 s[16:19], s[0:1], 0x10
              buffer_load_dword v0, off, s[16:19], 0
              s_endpgm)");
    const ResourceUses uses =
        findResourceUses(program, {{}, {0x1000, std::nullopt, 2, std::nullopt, 0x5000, 0, 64, 0}}, EchoMemory());
    ASSERT_EQ(uses.descriptors.size(), 4);
    EXPECT_EQ(uses.descriptors[0].address, GpuAddress{0x1040});
    EXPECT_THAT(uses.descriptors[0].words,
                ElementsAre(0x1040, 0x1044, 0x1048, 0x104c, 0x1050, 0x1054, 0x80001058, 0x105c));
    EXPECT_EQ(uses.descriptors[1].userSgpr, 4);
    EXPECT_EQ(uses.descriptors[2].resolution, Resolution::Dynamic);
    EXPECT_EQ(uses.descriptors[3].resolution, Resolution::Unrecorded);
    EXPECT_EQ(uses.descriptors[3].address, GpuAddress{0x900010});
    EXPECT_TRUE(uses.reads.at(0).loadsDescriptor);
    const ConstantRead& read = uses.reads.at(1);
    EXPECT_EQ(std::tuple(read.base, read.offset, read.bytes, read.loadsDescriptor),
              std::tuple(GpuAddress{0x5000}, 0x18, 8, false));
}

TEST(ScalarAlu, FollowsTheManual) {
    const std::tuple<const char*, uint64_t, uint64_t, uint64_t, bool> cases[] = {
        {"s_add_u32", 0xffffffff, 2, 1, true},
        {"s_addc_u32", 1, 2, 4, false},
        {"s_add_i32", 0x7fffffff, 1, 0x80000000, true},
        {"s_subb_u32", 1, 1, 0xffffffff, true},
        {"s_bfe_i32", 0xf80, 0x80004, 0xfffffff8, true},
        {"s_ashr_i32", 0x80000000, 31, 0xffffffff, true},
        {"s_movk_i32", 0x8000, 0, 0xffff8000, true},
        {"s_min_i32", 0xffffffff, 1, 0xffffffff, true},
        {"s_min_u32", 0xffffffff, 1, 1, false},
        {"s_bfm_b64", 4, 32, 0xf00000000, true},
        {"s_mul_hi_u32", 1 << 30, 16, 4, true},
        {"s_cmpk_lt_i32", 0, 0xffff, 0, false},
        {"s_lshl2_add_u32", 3, 1, 13, false},
        {"s_brev_b32", 1, 0, 0x80000000, true},
    };
    for (const auto& [name, a, b, value, scc] : cases) {
        const ScalarResult result = evaluateScalar(gcnOpcode(name), a, b, true).value();
        EXPECT_EQ(std::pair(result.value, result.scc), std::pair(value, scc)) << name;
    }
}

TEST(PointerOrigins, ADivergentChoiceWithNoBranchHasBothBases) {
    const Program program = hawaii(R"(
        s_load_dwordx4 s[4:7], s[0:1], 0
        v_mov_b32 v2, s4
        s_and_saveexec_b64 s[8:9], vcc
        v_mov_b32 v2, s6
        flat_load_dword v4, v[2:3]
        s_or_b64 exec, exec, s[8:9]
        v_add_i32 v2, vcc, v2, v4
        flat_store_dword v[2:3], v4
        s_endpgm)");
    using enum KernelArgument::Kind;
    const KernelArguments arguments{{{"a", "", GlobalPointer, 0, 8}, {"b", "", GlobalPointer, 8, 8}},
                                    KernelArguments::Access::Pointer};
    std::vector<std::string> found;
    for (const PointerOrigin& origin : findPointerOrigins(program, arguments))
        found.push_back(describe(origin, arguments));
    EXPECT_THAT(found, ElementsAre("b", "a or b"));
}

std::vector<std::string_view> adviceFor(const inspect::Shader& shader) {
    std::vector<std::string_view> ids;
    for (const Advice& advice : usageOf(shader).advice) ids.push_back(advice.id);
    return ids;
}

TEST(Advice, IsGivenOnlyPastEachThreshold) {
    const auto loopOf = [](int words) {
        return hawaii(fmt::format("loop: .fill {}, 4, 0xbf800000\ns_cbranch_scc0 loop\ns_endpgm", words - 1));
    };
    inspect::Shader shader{
        .chip = chipNamed("hawaii"), .program = loopOf(8192), .allocation = Allocation{.vgprs = 128, .groupItems = 64}};
    shader.launchItems = 4 * 2816;
    EXPECT_THAT(adviceFor(shader), ElementsAre());
    shader.program = loopOf(8193);
    shader.allocation = {.vgprs = 129, .groupItems = 65};
    shader.launchItems = 4 * 2816 - 1;
    shader.spills = {1, 0};
    EXPECT_THAT(adviceFor(shader), ElementsAre("many-vgprs", "spills", "large-loop", "group-size", "small-launch"));
    shader = {
        .chip = shader.chip, .program = loopOf(2), .allocation = Allocation{.vgprs = 66, .scratchBytesPerWave = 1024}};
    EXPECT_THAT(adviceFor(shader), ElementsAre("vgpr-step", "scratch"));
    shader.allocation = {.vgprs = 66, .sgprs = 104, .ldsBytes = 32768, .groupItems = 256};
    EXPECT_THAT(adviceFor(shader), ElementsAre()) << "fewer VGPRs would not help while LDS is the limit";

    shader.allocation = {.vgprs = UINT32_MAX, .sgprs = UINT32_MAX, .ldsBytes = UINT32_MAX, .groupItems = UINT32_MAX};
    EXPECT_EQ(usageOf(shader).occupancy.waves, 0);
    EXPECT_THAT(adviceFor(shader), ElementsAre("group-size"));
}

}  // namespace
}  // namespace gpuscope::test
