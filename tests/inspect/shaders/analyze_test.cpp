#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "decode/binary/code_object.h"
#include "decode/text.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"

namespace gpuscope::test {
namespace {

using namespace decode::text;
using nlohmann::json;
using testing::HasSubstr;

std::string example(std::string_view name) { return sourcePath(fmt::format("examples/shaders/{}", name)); }

json analyze(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"analyze", "--json"});
    const Outcome outcome = gpuscope(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return json::parse(outcome.out);
}

std::string errorOf(const std::vector<std::string>& arguments) {
    const Outcome outcome = gpuscope(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    return outcome.err;
}

std::vector<std::string> basesOfLoads(const json& kernel) {
    std::vector<std::string> bases;
    for (const json& pointer : kernel["pointers"])
        if (pointer["operation"] == "load") bases.push_back(pointer["arguments"].dump());
    return bases;
}

TEST(Analyze, TellsWhichArgumentALoadIsBasedOnInEachFamily) {
    const json kernels = analyze({example("pointers.cl"), "--gpu", "juniper", "hawaii", "polaris10", "navi31"});
    ASSERT_EQ(kernels.size(), 8);
    for (const json& kernel : kernels) {
        const std::vector<std::string> expected = kernel["name"] == "advance"
                                                      ? std::vector<std::string>{R"(["steps"])", R"(["a"])"}
                                                      : std::vector<std::string>{R"(["a","b"])"};
        EXPECT_EQ(basesOfLoads(kernel), expected) << kernel["chip"];
    }
}

TEST(Analyze, ChargesConversionsToTheLinesThatAskForThem) {
    for (const char* compiler : {"clang", "mesa"}) {
        if (compiler == std::string_view("mesa") && usesRusticl()) continue;
        const json kernel = analyze({example("widths.cl"), "--gpu", "hawaii", "--kernel", "scale_uchar16", "--show",
                                     "source", "--compiler", compiler})
                                .at(0);
        EXPECT_THAT(lowerCase(kernel["compiler"].get<std::string>()), HasSubstr(compiler));
        std::map<int, int> conversions;
        for (const json& line : kernel["sources"].at(0)["lines"])
            conversions[line["line"]] = line["cost"]["conversions"];
        EXPECT_EQ(conversions[13], 16) << compiler;
        EXPECT_EQ(conversions[14], 0) << compiler;
    }
}

TEST(Analyze, GivesAKernelsNirWithRusticl) {
    if (!usesRusticl()) GTEST_SKIP() << "this Mesa's OpenCL is Clover";
    const json kernels = analyze({example("widths.cl"), "--gpu", "polaris10", "--kernel", "scale_uchar16", "--show",
                                  "nir", "--compiler", "mesa"});
    ASSERT_EQ(kernels.size(), 1);
    EXPECT_THAT(kernels[0]["stages"].dump(), HasSubstr("store_global"));
}

TEST(Analyze, ThresholdsSetTheExitStatus) {
    const auto status = [](const char* tile, const char* option, const char* limit) {
        return gpuscope({"analyze", example("matmul.cl"), "--gpu", "hawaii", "-D", tile, option, limit}).status;
    };
    EXPECT_EQ(status("TILE=2", "--max-vgprs", "64"), 0);
    EXPECT_EQ(status("TILE=8", "--max-vgprs", "64"), 1);
    EXPECT_EQ(status("TILE=8", "--min-waves", "4"), 1);
}

TEST(Analyze, NamesTheFileAndLineOfACompileError) {
    const TempFolder folder;
    const std::string kernel = folder.write("bad.cl", "kernel void k() {\n  oops;\n}\n");
    EXPECT_THAT(errorOf({"analyze", kernel, "--gpu", "hawaii"}), HasSubstr("bad.cl:2:3: error"));
    EXPECT_THAT(errorOf({"analyze", kernel, "--gpu", "hawaii", "--compiler", "mesa"}), HasSubstr("bad.cl:2:3: error"));
    const std::string script =
        folder.write("bad.shader_test", "[require]\nGLSL >= 1.30\n[fragment shader]\nvoid main() {\n  oops;\n}\n");
    EXPECT_THAT(errorOf({"analyze", script, "--gpu", "hawaii"}), HasSubstr("bad.shader_test:5:"));
}

TEST(Analyze, SaysWhatIsWrongWithOtherInput) {
    const TempFolder folder;
    EXPECT_THAT(errorOf({"analyze", folder.path("none.cl"), "--gpu", "hawaii"}), HasSubstr("No such file"));
    EXPECT_THAT(errorOf({"analyze", example("widths.cl")}), HasSubstr("--gpu"));
    EXPECT_THAT(errorOf({"analyze", example("widths.cl"), "--gpu", "hawaii", "--kernel", "x"}),
                HasSubstr("copy_float4"));
    EXPECT_THAT(errorOf({"analyze", buildPath("lib/gpuscope/gpuscope-compile-gl")}), HasSubstr("no code for a Radeon"));
    EXPECT_THAT(errorOf({"decode", "nir", example("widths.cl")}), HasSubstr("holds no NIR"));
    EXPECT_THAT(errorOf({"decode", "isa", folder.write("a.txt", "bf810000"), "--gpu", "hawaii", "--wave", "32"}),
                HasSubstr("no waves of 32"));
}

TEST(Analyze, SaysWhatBecameOfAnIndexedArray) {
    const TempFolder folder;
    const std::string large =
        folder.write("large.FRAG",
                     "\xef\xbb\xbf#version 130\r\nuniform int n;\r\nvoid main() { vec4 a[100]; a[n] = gl_FragCoord;"
                     "gl_FragColor = a[int(gl_FragCoord.x)]; }\r\n");
    const auto became = [](const json& shader) { return shader["indirect_accesses"].back()["became"]; };
    const json shaders = analyze({example("indexing.frag"), large, "--gpu", "hawaii,rv770"});
    EXPECT_EQ(became(shaders.at(0)), "selects");
    EXPECT_EQ(became(shaders.at(1)), "relative addressing");
    EXPECT_EQ(became(shaders.at(2)), "scratch");
}

// LLVM's own figures are in the object's metadata; its descriptor rounds them.
TEST(Analyze, ReadsAnHsaObjectAndSurvivesDamageToIt) {
    const TempFolder folder;
    const std::string source = folder.write(
        "k.cl",
        "kernel void k(int c, global int* a, global int* b) { *a = (c ? a : b)[__builtin_amdgcn_workitem_id_x()]; }");
    ASSERT_EQ(run({GPUSCOPE_LLVM_TOOLS "/clang", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-O2",
                   "-g", "-cl-kernel-arg-info", "-c", source, "-o", folder.path("k.o")})
                  .status,
              0);
    const json kernel = analyze({folder.path("k.o")}).at(0);
    EXPECT_EQ(kernel["chip"], "navi21");
    EXPECT_EQ(kernel["wave_size"], 32);
    EXPECT_EQ(kernel["statistics"]["vgprs"], kernel["live"]["vgprs"]["named"]);
    EXPECT_THAT(basesOfLoads(kernel), testing::ElementsAre(R"(["a","b"])"));
    EXPECT_THAT(errorOf({"analyze", folder.path("k.o"), "--gpu", "hawaii"}), HasSubstr("built for navi21"));

    const std::string whole = readFile(folder.path("k.o"));
    std::mt19937 random(1);
    int refused = 0;
    for (int i = 0; i < 500; ++i) {
        std::string damaged = whole.substr(0, i % 10 ? whole.size() : random() % whole.size());
        for (int k = 0; k < 8 && !damaged.empty(); ++k) damaged[random() % damaged.size()] = char(random());
        try {
            decode::readCodeObject(damaged);
        } catch (const std::runtime_error&) {
            ++refused;
        }
    }
    EXPECT_THAT(refused, testing::AllOf(testing::Gt(20), testing::Lt(400)));
}

std::string hexOf(std::string_view bytes) {
    std::string hex;
    for (char c : bytes) hex += fmt::format("{:02x}", uint8_t(c));
    return hex;
}

std::string elfOf(std::string_view yaml) {
    const Outcome outcome =
        run({GPUSCOPE_LLVM_TOOLS "/yaml2obj"},
            {.input = "--- !ELF\nFileHeader: {Class: ELFCLASS32, Data: ELFDATA2LSB, Type: ET_EXEC, Machine: 0x3fd}\n" +
                      std::string(yaml)});
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.out;
}

// The container as Catalyst lays it out, around: load CB1's word 4, add it to the id, load from there.
TEST(Analyze, ReadsACatalystBinaryWithItsArgumentTable) {
    const uint32_t code[] = {0xc2000904, 0x4a000000, 0xe0301000, 0x80010100, 0xbf810000};
    const uint32_t note[] = {8,          48, 1,          0x20495441, 0x4c4143,   0x80001000, 1,          0x80001001, 2,
                             0x80001002, 1,  0x80001003, 8,          0x80001041, 2,          0x80001042, 12};
    const auto hex = [](const auto& words) { return hexOf({reinterpret_cast<const char*>(words), sizeof words}); };
    const std::string inner =
        elfOf(fmt::format("ProgramHeaders: [{{Type: PT_NOTE, FirstSec: .cal, LastSec: .cal}}]\n"
                          "Sections: [{{Name: .cal, Type: SHT_PROGBITS, Content: '{}'}}, {{Name: .text, Type: "
                          "SHT_PROGBITS, Content: '{}'}}]",
                          hex(note), hex(code)));
    const std::string metadata =
        ";device:hawaii\n;value:n:i32:1:1:0\n;pointer:in:u8:1:1:16:uav:12:4:RO:0:0\n;image:picture:2D:RO:0:1:32\n;"
        "reflection:1:int*\n";
    const TempFolder folder;
    const json kernel =
        analyze(
            {folder.write("k.bin", elfOf(fmt::format("Sections: [{{Name: .rodata, Type: SHT_PROGBITS, Content: '{}'}}, "
                                                     "{{Name: .text, Type: SHT_PROGBITS, Content: '{}'}}]\n"
                                                     "Symbols: [{{Name: __OpenCL_k_metadata, Section: .rodata, Size: "
                                                     "{}}}, {{Name: __OpenCL_k_kernel, Section: .text, Size: {}}}]",
                                                     hexOf(metadata), hexOf(inner), metadata.size(), inner.size())))})
            .at(0);
    EXPECT_EQ(kernel["chip"], "hawaii");
    EXPECT_EQ(kernel["statistics"]["vgprs"], 2);
    EXPECT_EQ(kernel["arguments"].at(2),
              json({{"name", "picture"}, {"type", "2D"}, {"kind", "image"}, {"offset", 32}, {"bytes", 32}}));
    EXPECT_THAT(basesOfLoads(kernel), testing::ElementsAre(R"(["in"])"));
}

TEST(DecodeIsa, ShowsPastedWordsAndWhatIsNoInstruction) {
    const Outcome outcome = gpuscope({"decode", "isa", "-", "--gpu", "gfx701", "--describe"},
                                     {.input = "0x7e000280, 0xffffffff, 0xbf810000\r\n"});
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("v_mov_b32_e32 v0, 0"), HasSubstr(".long 0xffffffff"),
                                            HasSubstr("SOPP: End the wave")))
        << outcome;
}

TEST(Diff, AlignsCodeWhateverItsRegisters) {
    const TempFolder folder;
    const std::string before = folder.write("a.hex", "7e000280 06020100 bf810000");
    EXPECT_EQ(gpuscope({"diff", before, folder.write("renamed.hex", "7e0a0280 060e0b05 bf810000"), "--gpu", "hawaii"})
                  .out.find("\n- "),
              std::string::npos);
    const Outcome outcome =
        gpuscope({"diff", before + "@hawaii", folder.write("b.hex", "7e0a0280 100e0b05 bf810000") + "@hawaii"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("2 lines alike, 1 removed, 1 added"),
                                            testing::ContainsRegex("\\+ +0004  v_mul_f32")));
}

}  // namespace
}  // namespace gpuscope::test
