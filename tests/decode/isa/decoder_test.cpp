#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "decode/isa/gcn_decoder.h"
#include "decode/text.h"
#include "inspect/shaders/shader_usage.h"
#include "tests/corpus/shaders/listing_check.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using testing::IsEmpty;

// An encoding's fixed bits with plausible operands, and where its opcode goes.
struct Form {
    uint32_t first, second;
    unsigned opcodeAt, opcodeBits;
};

constexpr Form kGfx6Forms[] = {
    {0x80080402, 0, 23, 7},          {0xb0081801, 0, 23, 5},          {0xbe880004, 0, 8, 8},
    {0xbf000402, 0, 16, 7},          {0xbf800001, 0, 16, 7},          {0xc0080504, 0, 22, 5},
    {0x00100902, 0x12345, 25, 6},    {0x7e100102, 0, 9, 8},           {0x7c000902, 0, 17, 8},
    {0xd0000010, 0x04220902, 17, 9}, {0xc8100901, 0, 16, 2},          {0xd8000010, 0x10080402, 18, 8},
    {0xe0001010, 0x80020802, 18, 7}, {0xe8a02010, 0x80020802, 16, 3}, {0xdc010000, 0x10000802, 18, 7},
    {0xf0001100, 0x00820802, 18, 7},
};

std::set<std::string> namesOf(const Chip& chip, std::span<const Form> forms) {
    std::set<std::string> names;
    GcnDecoder decoder(chip, 64);
    for (const Form& form : forms) {
        for (uint32_t number = 0; number < 1u << form.opcodeBits; ++number) {
            const uint32_t words[] = {form.first | number << form.opcodeAt, form.second};
            names.insert(decoder.decode(words, 0).opcode->name);
        }
    }
    return names;
}

// Unused fields do not survive the text, so the text must be a fixed point: LLVM's bytes for it decode to it again.
TEST(Gfx6Decoder, LlvmAssemblesEveryOpcodeBackToItself) {
    for (const Chip& chip : {chipNamed("pitcairn"), chipNamed("hawaii")}) {
        GcnDecoder decoder(chip, 64);
        std::vector<std::string> lines;
        for (const Form& form : kGfx6Forms) {
            for (uint32_t number = 0; number < 1u << form.opcodeBits; ++number) {
                uint32_t words[] = {form.first | number << form.opcodeAt, form.second};
                const std::string name = decoder.decode(words, 0).opcode->name;
                // Operands that these opcodes cannot take.
                if (text::containsAny(name, {"cndmask", "addc", "subb"}) && form.opcodeBits == 9)
                    words[1] &= ~(1u << 26);
                if (text::containsAny(name, {"writelane", "movreld"}))
                    (form.opcodeBits == 9 ? words[1] : words[0]) &= ~0x1ffu, words[form.opcodeBits == 9] |= 0x81;
                if (text::containsAny(name, {"gws", "ordered_count"})) words[0] |= 1 << 17;
                if (text::containsAny(name, {"ds_nop"})) words[0] &= ~0xffffu;
                if (name.starts_with("image_atomic") && text::contains(name, "cmpswap")) words[0] |= 0x300;
                const Instruction instruction = decoder.decode(words, 0);
                if (instruction.opcode != &dataOpcode()) lines.push_back(instruction.text);
            }
        }
        EXPECT_GT(lines.size(), 1100);
        const std::vector<std::vector<uint32_t>> assembled = assemble(chip, lines);
        for (size_t i = 0; i < lines.size(); ++i)
            EXPECT_EQ(assembled[i].empty() ? "refused" : decoder.decode(assembled[i], 0).text, lines[i]) << chip.name;
    }
}

TEST(Gfx6Decoder, EachOpcodeIsDescribed) {
    for (const std::string& name : namesOf(chipNamed("hawaii"), kGfx6Forms))
        EXPECT_NE(describe(name == ".long" ? dataOpcode() : gcnOpcode(name)), "") << name;
    EXPECT_EQ(describe(gcnOpcode("v_cvt_f32_u32_e32")), "Convert (32-bit unsigned to 32-bit float)");
}

std::string accessesOf(const Instruction& instruction) {
    std::string text;
    for (const bool written : {true, false}) {
        for (const Operand& operand : instruction.operands) {
            if (!operand.isRegister() || !(written ? operand.written : operand.read) ||
                (!written && operand.isScalar(sgpr::kExec)))
                continue;
            text += operand.kind == OperandKind::Vector ? fmt::format("v{}", operand.index)
                                                        : scalarRegisterName(operand.index);
            text += fmt::format("{}{} ", operand.count > 1 ? fmt::format("*{}", operand.count) : "",
                                written && operand.partial ? "?" : "");
        }
        if (written) text += "<- ";
    }
    return std::string(text::trim(text));
}

TEST(Instruction, KnowsWhatItReadsAndWrites) {
    const std::tuple<const char*, const char*, const char*> cases[] = {
        {"hawaii", "v_addc_u32 v1, vcc, v2, v3, vcc", "v1 vcc_lo*2 <- v2 v3 vcc_lo*2"},
        {"hawaii", "v_mac_f32 v1, s2, v3", "v1 <- v1 s2 v3"},
        {"hawaii", "s_and_saveexec_b64 s[2:3], vcc", "s2*2 exec_lo*2 scc <- vcc_lo*2"},
        {"hawaii", "ds_write2_b64 v1, v[2:3], v[4:5] offset1:1", "<- v1 v2*2 v4*2 m0"},
        {"hawaii", "buffer_atomic_add v1, off, s[4:7], 0 glc", "v1 <- v1 s4*4"},
        {"polaris10", "flat_atomic_cmpswap v1, v[2:3], v[4:5] glc", "v1 <- v2*2 v4*2"},
        {"polaris10", "v_sub_u32 v1, vcc, 1, v3", "v1 vcc_lo*2 <- v3"},
        {"polaris10", "v_mov_b32_dpp v1, v2 row_shr:1 row_mask:0xf bank_mask:0xf", "v1? <- v2"},
        {"vega10", "v_sub_u32 v1, 1, v3", "v1 <- v3"},
        {"vega10", "global_store_dwordx2 v1, v[2:3], s[4:5] offset:-8", "<- v1 v2*2 s4*2"},
        {"vega10", "v_fma_f32 v1, -|v2|, neg(1.0), s3", "v1 <- v2 s3"},
        {"navi21", "v_cmpx_lt_f32 v1, v2", "exec_lo <- v1 v2"},
        {"navi21", "image_sample v[0:1], [v4, v9], s[0:7], s[8:11] dmask:3 dim:2D", "v0*2 <- v4 v9 s0*8 s8*4"},
        {"navi31", "v_dual_fmac_f32 v0, v1, v2 :: v_dual_cndmask_b32 v3, v4, v5", "v0 v3 <- v0 v1 v2 v4 v5 vcc_lo"},
        {"navi31", "ds_sub_gs_reg_rtn v[23:24], v1 offset:4 gds", "v23 <- v1"},
        {"navi31", "ds_add_gs_reg_rtn v[23:24], v1 offset:32 gds", "v23*2 <- v1"},
    };
    for (const auto& [name, line, expected] : cases) {
        const Chip& chip = chipNamed(name);
        EXPECT_EQ(
            accessesOf(assembleProgram(chip, line, chip.generation >= Generation::Gfx10 ? 32 : 64).instructions.at(0)),
            expected)
            << line;
    }
}

TEST(Instruction, AnImageAddressIsAsLongAsTheCodePreparedIt) {
    const Program program = assembleProgram(chipNamed("hawaii"), R"(
        v_mov_b32 v4, 0
        v_mov_b32 v5, 0
        v_mov_b32 v6, 0
        image_sample v[0:3], v[4:6], s[0:7], s[8:11] dmask:15
        v_mov_b32 v8, 0
        image_sample v[0:3], v8, s[0:7], s[8:11] dmask:15)");
    EXPECT_EQ(program.instructions[3].operands[1].count, 3);
    EXPECT_EQ(program.instructions[5].operands[1].count, 1);
}

struct Words : GpuMemory {
    std::vector<uint32_t> words;

    size_t read(GpuAddress address, std::span<std::byte> out) const override {
        const std::span bytes = std::as_bytes(std::span(words)).subspan(std::min(size_t(address), words.size() * 4));
        std::ranges::copy(bytes.first(std::min(out.size(), bytes.size())), out.begin());
        return std::min(out.size(), bytes.size());
    }
};

TEST(Program, FromMemoryEndsWhereControlFlowDoes) {
    const Chip& chip = chipNamed("polaris10");
    Words memory;
    memory.words =
        assembleProgram(chip, "s_cbranch_scc0 late\ns_endpgm\nlate: s_nop 0\ns_endpgm\ns_nop 1\ns_endpgm").words;
    const Program whole = disassemble(chip, memory, GpuAddress{0});
    EXPECT_EQ(whole.instructions.size(), 4);
    EXPECT_EQ(whole.instructions[0].text, "s_cbranch_scc0 L_0008");
    EXPECT_FALSE(whole.truncated);
    memory.words.resize(3);
    EXPECT_TRUE(disassemble(chip, memory, GpuAddress{0}).truncated);
}

TEST(Program, FromMemoryGivesUpOnZeros) {
    Words memory;
    memory.words.resize(100000);
    for (const char* chip : {"juniper", "hawaii"}) {
        const Program program = disassemble(chipNamed(chip), memory, GpuAddress{0});
        EXPECT_TRUE(program.truncated && program.instructions.size() < 100) << chip;
    }
}

std::vector<uint32_t> randomWords(size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::vector<uint32_t> words(count);
    // Sparse words reach more opcodes, as reserved bits are then clear.
    for (uint32_t& word : words) {
        word = uint32_t(random());
        if (random() % 2) word &= uint32_t(random()) | 0xfc000000;
    }
    return words;
}

TEST(Program, ThreadsAndThePatternCacheChangeNothing) {
    // Each stretch comes again with one field changed here and there, which is what the cache must not confuse.
    std::mt19937 random(2);
    std::vector<uint32_t> words;
    for (unsigned seed = 0; seed < 100; ++seed) {
        for (int copy = 0; copy < 8; ++copy) {
            for (uint32_t word : randomWords(50, seed))
                words.push_back(random() % 2
                                    ? word
                                    : word ^ uint32_t(random() % 256) << std::array{0, 8, 9, 16, 17, 18}[random() % 6]);
        }
    }
    for (const char* name : {"hawaii", "vega10", "navi31"}) {
        GcnDecoder decoder(chipNamed(name), 64);
        size_t at = 0;
        for (const Instruction& instruction : disassemble(chipNamed(name), words).instructions) {
            ASSERT_EQ(instruction.offset, at * 4);
            const Instruction alone = decoder.decode(words, at);
            at += alone.size / 4;
            if (instruction.target != kNoInstruction) continue;
            ASSERT_EQ(instruction.text, alone.text);
            ASSERT_TRUE(std::ranges::equal(instruction.operands, alone.operands,
                                           [](const Operand& a, const Operand& b) {
                                               return a.index == b.index && a.textBegin == b.textBegin &&
                                                      a.textLength == b.textLength;
                                           }))
                << alone.text;
        }
        EXPECT_EQ(at, words.size());
    }
}

class OnEachChip : public testing::TestWithParam<size_t> {
protected:
    const Chip& chip = virtualChips()[GetParam()];
};

TEST_P(OnEachChip, RandomBytesAreInstructionsOrDataAndCanBeAnalysed) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        inspect::Shader shader{.chip = chip, .program = disassemble(chip, randomWords(seed * seed, seed))};
        shader.arguments = {{{.kind = KernelArgument::Kind::GlobalPointer, .size = 8}},
                            KernelArguments::Access::Pointer};
        std::vector<int> uses(shader.program.words.size());
        for (const Instruction& instruction : shader.program.instructions)
            for (size_t i = 0; i < instruction.size / 4u; ++i) ++uses.at(instruction.offset / 4 + i);
        for (size_t i = 0; i < uses.size(); ++i) ASSERT_TRUE(uses[i] == 1 || shader.program.words[i] == 0) << i;
        const inspect::ShaderUsage usage = usageOf(shader);
        EXPECT_LE(usage.live.vector.peak, usage.live.vector.used);
    }
}

TEST_P(OnEachChip, AgreesWithWhatMesaPrints) {
    ListingCheck check(chip);
    for (const char* test : {"tests/spec/glsl-1.10/execution/samplers/glsl-fs-shadow2D-01.shader_test",
                             "tests/spec/glsl-1.50/execution/geometry/generate-zero-primitives.shader_test",
                             "tests/spec/glsl-1.10/execution/loops/glsl-fs-loop-nested-if.shader_test",
                             "tests/spec/arb_compute_shader/execution/shared-atomics.shader_test"}) {
        ASSERT_TRUE(std::filesystem::exists(kPiglit + "/" + test)) << test;
        check.checkLog(driverLogOf(chip, shaderRunner(kPiglit + "/" + test)), test);
    }
    check.checkReassembly();
    EXPECT_THAT(check.failures, IsEmpty());
    EXPECT_GE(check.shaders, 6);
    EXPECT_GT(check.nirLines, 200);
}

INSTANTIATE_TEST_SUITE_P(Isa, OnEachChip, testing::Range<size_t>(0, 10),
                         [](const auto& each) { return std::string(virtualChips()[each.param].name); });

// The words are from the blit shaders of Mesa 26.
TEST(Decoder, ReadsTheSwapOfHalvesThatLlvm19Lacks) {
    const Program program = disassemble(chipNamed("navi31"), std::vector<uint32_t>{0x7f0ecd09, 0x7f26cd15}, 32);
    ASSERT_EQ(program.instructions.size(), 2);
    EXPECT_EQ(program.instructions[0].text, "v_swap_b16 v7.h, v9.l");
    EXPECT_EQ(program.instructions[1].operands.at(0).index, 19);
    EXPECT_EQ(program.instructions[1].operands.at(1).index, 21);
}

TEST(ListingCheck, FindsAnInstructionThatDiffers) {
    ListingCheck check(chipNamed("hawaii"));
    check.checkLog("v_mov_b32_e32 v0, s1 ; 7E000200\n", "log");
    EXPECT_THAT(check.failures, testing::Contains(testing::HasSubstr("'v_mov_b32_e32 v0, s0' was printed as")));
}

}  // namespace
}  // namespace gpuscope::test
