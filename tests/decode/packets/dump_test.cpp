// Dumps in the forms that people have them in, typed layouts, and the `decode` commands.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "decode/constants/typed_layout.h"
#include "decode/dumps/dump.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::decode {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Words = std::vector<uint32_t>;

const Words kWords{0xc0016900, 0x200, 0x76, 0xc0012d00, 3, 2};

std::string binary(const Words& words) { return {reinterpret_cast<const char*>(words.data()), 4 * words.size()}; }

TEST(Dump, ReadsHexAsItIsPasted) {
    using namespace std::string_literals;
    for (const std::string& text :
         {"c0016900 00000200 00000076 c0012d00 00000003 00000002"s,
          "\xef\xbb\xbf"
          "0XC0016900,0x200,0x76,\r\n\r\n0xC0012D00,3,2\r\n"s,
          "uint32_t ib[] = {\n 0xc0016900u, 0x200, 0x76, // depth\n 0xc0012d00, 0x3, 0x2 /* draw */\n};"s,
          "[0xc0016900, 0x200, 0x76, 0xc0012d00, 0x3, 0x2]"s,
          "0000: c0016900 00000200 00000076\n000c: c0012d00 00000003 00000002"s,
          "00000000 c0016900 00000200 00000076\n0000000c c0012d00 00000003 00000002"s,
          "(gdb) x/6wx ib\n0x7ffff7a0 <ib>:\t0xc0016900\t0x00000200\t0x00000076\t0xc0012d00\n"
          "0x7ffff7b0 <ib+16>:\t0x00000003\t0x00000002"s,
          "0x7ffff7a0:\t0x00000200c0016900\t0xc0012d0000000076\n0x7ffff7b0:\t0x0000000200000003"s,
          "[   12.5] radeon 0000:01:00.0: ring 0 stalled for more than 10000msec\n"
          "[   12.6] radeon 0000:01:00.0: GPU fault detected: 146 0x0c80440c\n"
          "[   12.6] radeon 0000:01:00.0: CP_STAT: 0x80000000\n"
          "[   12.7] [drm] 0xc0016900 0x00000200 0x00000076\n[   12.8] [drm] 0xc0012d00 0x00000003 0x00000002"s,
          "[9.1] \t0xc0016900\n[9.1] \t0x00000200 <---\n[9.1] \t0x00000076\n[9.2] \t0xc0012d00\n"
          "[9.2] \t0x00000003\n[9.2] \t0x00000002\n"s,
          "[3.0] [drm] ib[0]=0xC0016900\n[3.0] [drm] ib[1]=0x00000200\n[3.0] [drm] ib[2]=0x00000076\n"
          "[3.0] [drm] ib[3]=0xC0012D00\n[3.0] [drm] ib[4]=0x00000003\n[3.0] [drm] ib[5]=0x00000002"s,
          "Decoding IB at 0x1@0x100000000 from 0x0@0x191c of 6 words (type 4)\n"
          "[0x1@0x100000000 + 0x0000]\t[        0xc0016900]\tOpcode 0x69 [PKT3_SET_CONTEXT_REG] (2 words)\n"
          "[0x1@0x100000000 + 0x0004]\t[        0x00000200]\t|---> REG_OFFSET=0x200\n"
          "[0x1@0x100000000 + 0x0008]\t[        \x1b[34m0x00000076\x1b[0m]\t|---> DB_DEPTH_CONTROL=0x76\n"
          "[0x1@0x100000000 + 0x000c]\t[0xc0012d00]\n[0x1@0x100000000 + 0x0010]\t[0x00000003]\n"
          "[0x1@0x100000000 + 0x0014]\t[0x00000002]\n"s,
          binary(kWords)}) {
        EXPECT_EQ(readDump(text).words, kWords) << text;
    }
}

TEST(Dump, ReadsWhatOdPrints) {
    Words words = kWords;
    words.resize(30);  // Lines that od replaces with a star.
    words.push_back(0x7c232f2f);
    const test::TempFolder folder;
    const std::string path = folder.write("ib", binary(words));
    for (const std::string options : {"-tx4", "-tx2", "-tx1", "-Ax -tx1z", "-Ax -tx4", "-An -v -tx4", "-Ax -tx4 -w4"}) {
        const std::string printed = test::run({"sh", "-c", "od " + options + " " + path}).out;
        EXPECT_EQ(readDump(printed).words, words) << printed;
    }
    EXPECT_THAT(readDump("00000000: 0069 01c0 6162 6364                      .i..abcd").words,
                ElementsAre(0xc0016900, 0x64636261));
    EXPECT_THAT(readDump("00000000  00 69 01 c0 61 62 63 64  |.i..abcd|\n00000008").words,
                ElementsAre(0xc0016900, 0x64636261));
}

TEST(Dump, RefusesWhatItWouldMisread) {
    EXPECT_THAT([] { readDump("c0016900 00000200\n000000g6 c0012d00"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("line 2: '000000g6'")));
    EXPECT_THAT([] { readDump("c0016900 000000200"); }, ThrowsMessage<std::runtime_error>(HasSubstr("9 digits")));
    EXPECT_THAT([] { readDump("no words here"); }, ThrowsMessage<std::runtime_error>(HasSubstr("no 32-bit words")));
    EXPECT_THAT([] { readDump("0: 00000001\n*\nffffffff0: 00000002"); },
                ThrowsMessage<std::runtime_error>(HasSubstr("limit")));
}

TEST(Dump, StartsARingAtItsOldestWholePacket) {
    // The draw wraps around the end, and the write pointer has overrun the header of an older packet.
    Words ring(256, 0xffff1000);
    std::ranges::copy(Words{3, 2, 0x200, 0x76}, ring.begin());
    ring[255] = 0xc0012d00;
    std::string core =
        "ring name: sdma0\n0x0 \t 0x5\nring name: gfx\nRptr: 0xff Wptr: 0x102 RB mask: ff\nOffset \t Value\n";
    std::string umr = "polaris10.gfx.rptr == 255\npolaris10.gfx.wptr == 2\n", radeon = "wptr: 0x00000002 [    2]\n";
    for (size_t index = 0; index < ring.size(); ++index) {
        const size_t wrapped = (index + 2) % ring.size();
        core += fmt::format("{:#x} \t {:#x}\n", 4 * index, ring[index]);
        umr += fmt::format("polaris10.gfx.ring[{:4}] == {:#010x}    ... \n", wrapped, ring[wrapped]);
        radeon += fmt::format("r[{:5}]={:#010x}{}\n", wrapped, ring[wrapped], wrapped == 255 ? " *" : "");
    }
    for (const std::string& bytes : {binary({255, 2, 2}) + binary(ring), core, umr, radeon}) {
        const Dump dump = readPacketDump(bytes, DumpForm::Detect, Generation::Gfx8, Ring::Graphics);
        ASSERT_EQ(dump.words.size(), 254U) << dump.form;
        EXPECT_THAT(std::span(dump.words).last(3), ElementsAre(0xc0012d00, 3, 2));
        EXPECT_EQ(dump.readPointer, 251U) << dump.form;
    }
}

std::string offsetsOf(const std::string& layout) {
    std::string offsets;
    for (const Member& member : parseLayout(layout)) offsets += fmt::format("{}@{} ", member.name, member.offset);
    return offsets;
}

TEST(Layout, FollowsTheStd140ExampleOfArbUniformBufferObject) {
    EXPECT_EQ(
        offsetsOf("std140; float a; vec2 b; vec3 c; struct F { int d; bvec2 e; } f; float g; float h[2]; mat2x3 i;"
                  "struct O { uvec3 j; vec2 k; float l[2]; vec2 m; mat3 n[2]; } o[2];"),
        "a@0 b@8 c@16 f.d@32 f.e@40 g@48 h@64 i@96 o[0].j@128 o[0].k@144 o[0].l@160 o[0].m@192 o[0].n@208 "
        "o[1].j@304 o[1].k@320 o[1].l@336 o[1].m@368 o[1].n@384 ");
}

TEST(Layout, HasOtherRules) {
    const std::string members = "; float a[2]; vec3 b; float c; uint d @ 0x40";
    EXPECT_EQ(offsetsOf("std430" + members), "a@0 b@16 c@28 d@64 ");
    EXPECT_EQ(offsetsOf("scalar" + members), "a@0 b@8 c@20 d@64 ");
    EXPECT_EQ(offsetsOf("opencl" + members), "a@0 b@16 c@32 d@64 ");
    EXPECT_EQ(offsetsOf("vec4" + members), "a@0 b@32 c@48 d@64 ");
    EXPECT_EQ(offsetsOf("opencl; global float* in, char x, y, uchar16 z"), "in@0 x@8 y@9 z@16 ");
}

TEST(Layout, NamesTheLineOfAMistake) {
    for (const auto& [layout, message] :
         std::vector<std::pair<std::string, std::string>>{{"float a;\r\nvec5 b", "line 2: unknown type 'vec5'"},
                                                          {"struct S { float a;", "before the end"},
                                                          {"float a[0]", "at least 1"},
                                                          {"struct S { char a; }; S s[4000][4000]", "limit"},
                                                          {"// nothing", "declares nothing"}}) {
        EXPECT_THAT([text = layout] { parseLayout(text); }, ThrowsMessage<std::runtime_error>(HasSubstr(message)));
    }
}

TEST(DecodeCommand, GoesAsFarAsATruncatedStreamDoes) {
    const test::Outcome outcome = test::gpuscope({"decode", "packets", "-", "--gpu", "hawaii", "--json"},
                                                 {.input = binary(kWords).substr(0, 22)});
    EXPECT_EQ(outcome.status, 1) << outcome;
    const auto json = nlohmann::json::parse(outcome.out);
    EXPECT_EQ(json["packets"][0]["words"][2]["enums"]["ZFUNC"], "FRAG_ALWAYS");
    EXPECT_EQ(json["faults"][0]["offset"], 12);
    EXPECT_THAT(outcome.err, HasSubstr("2 bytes at the end"));
}

TEST(DecodeCommand, ReadsDescriptorsAndConstants) {
    EXPECT_THAT(test::gpuscope({"decode", "descriptor", "-", "--gpu", "polaris10"},
                               {.input = "01004020 00a00000 4001c00f 92d00fac 0001e000 0 0 0"})
                    .out,
                HasSubstr("2D 16x8 R8G8B8A8_UNORM, tile index 13, at 0x100402000"));
    EXPECT_THAT(
        test::gpuscope({"decode", "descriptor", "-", "--gpu", "juniper", "--kind", "image"}, {.input = "0x1 0x2"}).err,
        HasSubstr("have 8 words, and there are only 2"));

    const test::Outcome outcome =
        test::gpuscope({"decode", "constants", "-", "--json", "--layout", "double d; short2 s"},
                       {.input = "00000000 3ff80000 0002ffff"});
    const auto words = nlohmann::json::parse(outcome.out)["words"];
    EXPECT_EQ(words[0]["value"], "1.5");
    EXPECT_EQ(words[1]["float"], 1.9375);
    EXPECT_EQ(words[2]["value"], "-1, 2");
}

}  // namespace
}  // namespace gpuscope::decode
