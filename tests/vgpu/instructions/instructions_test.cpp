// Instructions that Mesa's compilers seldom emit, assembled by LLVM, against values worked out from the ISA manuals.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <numbers>

#include "tests/corpus/shaders/listing_check.h"
#include "vgpu/waves/work_group.h"

namespace gpuscope::test {
namespace {

using namespace vgpu;

constexpr uint64_t kData = 0x100000, kCode = 0x200000, kBytes = 0x400000;
constexpr uint32_t kEndProgram = 0xbf810000;
constexpr unsigned kLane = 5;

// One wave, with zeroed memory at kData. s[0:3] describes 256 bytes of it as a buffer of 8_8_8_8 UNORM in BGRA order.
class Machine {
public:
    explicit Machine(const decode::Chip& chip) : executor_(chip, memory_) {
        EXPECT_EQ(ftruncate(fd_, kBytes), 0);
        memory_.update(std::array{MappedRange{kData, {0, kBytes}}});
    }
    ~Machine() { close(fd_); }

    WorkGroup& start(std::vector<uint32_t> words) {
        words.push_back(kEndProgram);
        std::memset(MemoryCursor(memory_).at(kData, 1), 0, 4096);
        std::memcpy(MemoryCursor(memory_).at(next_, 1), words.data(), 4 * words.size());
        launch_ = {.shader = {.code = decode::GpuAddress{next_},
                              .vgprs = 16,
                              .ldsBytes = 512,
                              .userSgprs = {kData, 0, 256, 07456 | 10 << 15},
                              .groupSize = {kLanes, 1, 1}},
                   .endGroup = {1, 1, 1},
                   .lastGroupSize = {kLanes, 1, 1},
                   .floatMode = 0xf0};
        next_ += 4 * words.size();
        group_.start(launch_, executor_.codeAt(launch_.shader.code), {});
        return group_;
    }

private:
    int fd_ = memfd_create("memory", MFD_CLOEXEC);
    AddressSpace memory_{fd_};
    Executor executor_;
    WorkGroup group_{memory_, 0};
    Launch launch_;
    uint64_t next_ = kCode;
};

uint32_t bitsOf(float value) { return std::bit_cast<uint32_t>(value); }

// v4 to v6 start as `inputs` and v0 as the lane. The result is lane 5 of v1.
struct Case {
    std::string_view chip;
    std::string_view code;
    std::array<uint32_t, 3> inputs;
    uint32_t result;
};

// s[8:15] is a linear 64x4 image of 32-bit integers at kData, for Hawaii.
#define IMAGE                                                                                            \
    "s_mov_b32 s8, 0x1000; s_mov_b32 s9, 0x10400000; s_mov_b32 s10, 0xc03f; s_mov_b32 s11, 0x90800204; " \
    "s_mov_b32 s12, 0x7e000; "

const Case kCases[] = {
    {"hawaii", "v_cubeid_f32 v1, v4, v5, v6", {bitsOf(1), bitsOf(-3), bitsOf(2)}, bitsOf(3)},
    {"hawaii", "v_cubesc_f32 v1, v4, v5, v6", {bitsOf(3), bitsOf(1), bitsOf(2)}, bitsOf(-2)},
    {"vega10", "v_cubetc_f32 v1, v4, v5, v6", {bitsOf(1), bitsOf(-3), bitsOf(2)}, bitsOf(-2)},
    {"vega10", "v_cubema_f32 v1, v4, v5, v6", {bitsOf(1), bitsOf(-3), bitsOf(2)}, bitsOf(-6)},
    {"hawaii", "v_sad_u8 v1, v4, v5, v6", {0x10ff0005, 0x20000107, 1000}, 1000 + 16 + 255 + 1 + 2},
    {"hawaii", "v_sad_hi_u8 v1, v4, v5, v6", {0x0305, 0x0107, 9}, 0x40009},
    {"hawaii", "v_sad_u16 v1, v4, v5, v6", {0x10000001, 0x00010100, 1}, 0xfff + 0xff + 1},
    {"hawaii", "v_msad_u8 v1, v4, v5, v6", {0x10ff0005, 0x20000107, 0}, 16 + 1 + 2},
    {"hawaii", "v_qsad_pk_u16_u8 v[1:2], v[4:5], v6, 0", {0x04030201, 0x08070605, 0x04030201}, 0x00040000},
    {"hawaii", "v_lerp_u8 v1, v4, v5, v6", {0xff010104, 0xff020206, 0x00010001}, 0xff020105},
    {"hawaii", "v_cvt_pk_u8_f32 v1, v4, v5, v6", {bitsOf(300), 2, 0x11223344}, 0x11ff3344},
    {"hawaii", "v_cvt_pknorm_i16_f32 v1, v4, v5", {bitsOf(-2), bitsOf(0.25)}, 0x20008001},
    {"vega10", "v_cvt_pknorm_u16_f32 v1, v4, v5", {bitsOf(1), bitsOf(0.25)}, 0x4000ffff},
    {"vega10", "v_cvt_pkrtz_f16_f32 v1, v4, v5", {bitsOf(1e9), bitsOf(-0x1.8p-24)}, 0x80017bff},
    {"hawaii", "v_cvt_off_f32_i4 v1, v4", {9}, bitsOf(-0.4375)},
    {"vega10", "v_sat_pk_u8_i16 v1, v4", {0xfff00123}, 0x00ff},
    {"vega10", "v_swap_b32 v1, v4", {77}, 77},
    {"pitcairn", "v_rsq_clamp_f32 v1, v4", {0}, 0x7f7fffff},
    {"pitcairn", "v_rcp_legacy_f32 v1, v4", {0}, 0},
    {"hawaii", "v_trig_preop_f64 v[2:3], 1.0, 0; v_cvt_f32_f64 v1, v[2:3]", {}, bitsOf(2 / std::numbers::pi)},

    // Rounding upward, and toward zero.
    {"hawaii", "s_setreg_imm32_b32 hwreg(1, 0, 2), 1; v_add_f32 v1, v4, v5", {bitsOf(1), bitsOf(1e-20)}, 0x3f800001},
    {"vega10", "s_setreg_imm32_b32 hwreg(1, 0, 2), 3; v_cvt_f32_u32 v1, v4", {0xffffffff}, 0x4f7fffff},
    {"vega10", "s_setreg_imm32_b32 hwreg(1, 2, 2), 3; v_cvt_f16_f32 v1, v4", {bitsOf(0.99999)}, 0x3bff},
    {"hawaii", "s_setreg_imm32_b32 hwreg(1, 0, 2), 1; v_rndne_f32 v1, v4", {bitsOf(2.5)}, bitsOf(2)},
    {"hawaii", "s_getreg_b32 s8, hwreg(1, 4, 3); v_mov_b32 v1, s8", {}, 7},

    {"hawaii", "s_quadmask_b32 s8, 0x80200001; v_mov_b32 v1, s8", {}, 0xa1},
    {"vega10", "s_bitreplicate_b64_b32 s[8:9], 5; v_mov_b32 v1, s8", {}, 0x33},
    {"vega10", "s_andn1_saveexec_b64 s[8:9], 3; v_mov_b32 v1, exec_lo", {}, ~3U},
    {"vega10", "s_andn2_wrexec_b64 s[8:9], 3; s_mov_b64 exec, -1; v_mov_b32 v1, s8", {}, 0},
    {"polaris10",
     "s_mov_b32 s8, 42; s_store_dword s8, s[0:1], 8; buffer_load_dword v1, off, s[0:3], 0 offset:8",
     {},
     42},
    {"vega10", "s_buffer_store_dwordx2 s[2:3], s[0:3], 252; s_load_dword s8, s[0:1], 252; v_mov_b32 v1, s8", {}, 256},

    {"vega10", "v_lshlrev_b32 v2, 2, v0; ds_permute_b32 v1, v2, v0 offset:8", {}, 3},
    {"vega10", "ds_add_f32 v1, v4; ds_read_b32 v1, v1", {bitsOf(0.5)}, bitsOf(32)},
    {"hawaii", "s_mov_b32 m0, -1; ds_min_rtn_f32 v1, v1, v4", {bitsOf(-2)}, bitsOf(-2)},
    {"hawaii", "v_cvt_f32_u32 v2, v0; buffer_atomic_fmax v2, off, s[0:3], 0 glc; v_mov_b32 v1, v2", {}, bitsOf(4)},
    // A flat address in LDS, and one in scratch memory, where the second word of a lane is 256 bytes after its first.
    {"vega10",
     "s_mov_b64 s[8:9], src_shared_base; v_mov_b32 v3, s9; v_mov_b32 v2, 8; flat_store_dword v[2:3], v4; ds_read_b32 "
     "v1, v2",
     {9},
     9},
    {"vega10",
     "s_mov_b64 flat_scratch, s[0:1]; s_getreg_b32 s8, hwreg(15, 0, 16); s_lshl_b32 s8, s8, 16; v_mov_b32 v3, s8; "
     "v_mov_b32 v2, 0; v_mov_b32 v5, v0; flat_store_dwordx2 v[2:3], v[4:5]; global_load_dword v1, v2, s[0:1] "
     "offset:284",
     {},
     7},
    {"vega10",
     "s_mov_b64 flat_scratch, s[0:1]; scratch_store_dword v4, v0, off offset:4; scratch_load_ubyte v1, v5, off",
     {4, 8},
     kLane},

    {"hawaii",
     "buffer_store_dword v4, off, s[0:3], 0; buffer_load_format_x v1, off, s[0:3], 0",
     {0x00330000},
     bitsOf(0.2)},
    {"vega10",
     "buffer_store_format_xyzw v[4:7], off, s[0:3], 0; buffer_load_dword v1, off, s[0:3], 0",
     {bitsOf(1), bitsOf(0.2), bitsOf(-1)},
     0x00ff3300},
    {"vega10",
     "buffer_store_dword v4, off, s[0:3], 0; buffer_load_format_d16_xy v1, off, s[0:3], 0",
     {0xff00},
     0x3c000000},
    {"hawaii", "buffer_load_format_xyzw v[1:4], off, s[0:3], 0 offset:256", {}, 0},
    {"polaris10",
     "buffer_store_dword v4, off, s[0:3], 0; tbuffer_load_format_x v1, off, s[0:3], dfmt:2, nfmt:5, 0",
     {0x1fffe},
     ~1U},

    {"hawaii", IMAGE "image_get_resinfo v[0:1], v4, s[8:15] dmask:3", {}, 4},
    {"hawaii",
     IMAGE "image_store v6, v[4:5], s[8:15] dmask:1 unorm; s_load_dword s4, s[0:1], 131; v_mov_b32 v1, s4",
     {3, 2, 99},
     99},
    {"hawaii", IMAGE "v_mov_b32 v1, 3; image_atomic_add v1, v[4:5], s[8:15] dmask:1 unorm glc", {3, 2}, 3 * kLane},
    {"hawaii",
     IMAGE "image_store v6, v[4:5], s[8:15] dmask:1 unorm; image_load v1, v[4:5], s[8:15] dmask:1 unorm",
     {64, 0, 99},
     0},
};

TEST(Instructions, GiveTheManualsResults) {
    for (const char* name : {"pitcairn", "hawaii", "polaris10", "vega10"}) {
        const decode::Chip& chip = decode::chipNamed(name);
        std::vector<const Case*> cases;
        std::vector<std::string> programs;
        for (const Case& each : kCases) {
            if (each.chip != name) continue;
            cases.push_back(&each);
            std::ranges::replace(programs.emplace_back(each.code), ';', '\n');
        }
        const auto encoded = assemble(chip, programs, kLanes);
        Machine machine(chip);
        for (size_t i = 0; i < cases.size(); ++i) {
            SCOPED_TRACE(cases[i]->code);
            ASSERT_GT(encoded[i].size(), size_t(std::ranges::count(cases[i]->code, ';')));
            WorkGroup& group = machine.start(encoded[i]);
            Wave& wave = group.waves()[0];
            for (size_t input = 0; input < 3; ++input) wave.vgprs[4 + input].fill(cases[i]->inputs[input]);
            group.finish({});
            EXPECT_EQ(wave.vgprs[1][kLane], cases[i]->result) << std::hex << wave.vgprs[1][kLane];
        }
    }
}

// One encoding of each name that the decoder knows.
std::map<std::string, std::vector<uint32_t>> everyOpcode(const decode::Chip& chip) {
    decode::GcnDecoder decoder(chip, kLanes);
    std::map<std::string, std::vector<uint32_t>> found;
    const auto tryWord = [&](uint32_t word) {
        for (const uint32_t second : {0U, 0x100U, 0x7f0000U}) {
            std::vector<uint32_t> words{word, second};
            const decode::Instruction instruction = decoder.decode(words, 0);
            if (instruction.opcode->type == decode::InstructionClass::Data) continue;
            words.resize(instruction.size / 4);
            found.try_emplace(instruction.opcode->name, words);
            return;
        }
    };
    for (uint32_t upper = 0; upper <= 0xffff; upper += upper < 0xbf00 ? 2 : 1) {
        if (upper < 0x7c00 && upper % 0x200) continue;  // VOP2 has only operands there.
        for (const uint32_t lower : {0x301, 0x300, 0x100, 0, 0x4000, 0x8000}) tryWord(upper << 16 | lower);
    }
    for (uint32_t opcode = 0; opcode < 256; ++opcode) {
        for (const uint32_t word : {0x7e000100 | opcode << 9, 0x7e000000 | opcode << 9, 0xbe800000 | opcode << 8})
            tryWord(word);
    }
    return found;
}

// The same list is under Limits in docs/executor.md.
const char* const kNotImplemented[] = {
    "_src2",          "ds_gws",     "ds_ordered_count", "ds_append",          "ds_consume",
    "addtid",         "ds_wrxchg2", "ds_condxchg32",    "buffer_store_lds",   "_pck",
    "gather4h",       "s_atomic_",  "s_buffer_atomic_", "s_scratch_",         "_fork",
    "s_cbranch_join", "s_sendmsg",  "s_sethalt",        "s_setkill",          "s_setvskip",
    "s_rfe",          "s_endpgm_",  "v_mqsad_u32_u8",   "v_screen_partition", "v_interp_"};

TEST(Instructions, AreAllImplementedButThoseListed) {
    for (const char* name : {"pitcairn", "hawaii", "polaris10", "vega10"}) {
        const decode::Chip& chip = decode::chipNamed(name);
        Machine machine(chip);
        const auto opcodes = everyOpcode(chip);
        std::vector<std::string> missing;
        size_t left = 0;
        for (const auto& [opcode, words] : opcodes) {
            try {
                machine.start(words).step(0);
            } catch (const std::runtime_error& error) {
                if (error.what() != std::string_view("an instruction is not implemented")) continue;
                ++left;
                const auto isNamed = [&, &text = opcode](const char* part) {
                    return text.find(part) != std::string::npos;
                };
                if (std::ranges::none_of(kNotImplemented, isNamed)) missing.push_back(opcode);
            }
        }
        fmt::print("{}: {} of {} opcodes are implemented\n", name, opcodes.size() - left, opcodes.size());
        EXPECT_GT(opcodes.size(), 800U);
        EXPECT_EQ(fmt::format("{}", fmt::join(missing, " ")), "") << name;
    }
}

}  // namespace
}  // namespace gpuscope::test
