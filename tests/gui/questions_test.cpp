// The questions that gpuscope exists to answer, each answered with the mouse and the keyboard.
#include <QRegularExpression>

#include "tests/gui/user.h"
#include "tests/support/process.h"
#include "viewers/parts/canvas.h"
#include "viewers/parts/code_editor.h"
#include "viewers/parts/listing.h"

namespace gpuscope::test {
namespace {

using namespace testing;
using namespace viewers;
using Questions = User;

TEST_F(Questions, HowAnImageLiesInMemoryAndHowItGetsThere) {
    const std::string path = capture("mosaic", {"juniper"});
    open({path});
    auto* picture = find<Canvas>("Picture");
    auto* memory = find<Canvas>("Memory order");
    EXPECT_THAT(caption("Layout"), HasSubstr("2D_TILED_THIN1"));

    hover(picture, picture->rect().center() + QPoint(40, -30));
    const QPoint pixel = picture->marks().spot->topLeft(), cell = memory->marks().spot->topLeft();
    const int offset = 4 * (512 * cell.y() + cell.x());
    EXPECT_THAT(caption("Texel place"), StartsWith(fmt::format("base + {:#x} macro tile", offset)));
    EXPECT_EQ(memory->marks().related.size(), 64U);
    const Outcome printed =
        gpuscope({"show", path, "10", "texture", "--at", fmt::format("{},{}", pixel.x(), pixel.y()), "--json"});
    EXPECT_THAT(printed.out, HasSubstr(fmt::format("\"offset\": {},", offset)));

    // Close enough to point at the same element from the other side.
    memory->zoom(16, memory->toScreen(QRect(cell, cell)).center());
    hover(picture, {5, 5});
    hover(memory, memory->toScreen(QRect(cell, cell)).center().toPoint());
    EXPECT_EQ(picture->marks().spot->topLeft(), pixel);

    memory->fit();
    click(memory, memory->toScreen(QRect(100, 560, 1, 1)).center().toPoint());
    EXPECT_EQ(picture->picture()->size(), QSize(256, 256)) << "that byte is level 1's";
    const QImage plain = picture->grab().toImage();
    choose("Overlay", "Banks");
    EXPECT_NE(picture->grab().toImage(), plain);

    clickRow("Event tree", "0 glTexImage2D");
    EXPECT_THAT(caption("Layout"), HasSubstr("2D_TILED_THIN1")) << "as the DMA packet says";
    hover(picture, picture->rect().center());
    EXPECT_THAT(caption("Texel place"), HasSubstr("executed"));
    clickRemedy("Shader");
    EXPECT_TRUE(isSeen("Packet tree"));
    EXPECT_THAT(rows("Packet tree"), ContainsRegex("DMA ring|dma ring"));
}

TEST_F(Questions, WhatCatalystPutsInConstantsForAnImage) {
    open({folder_.write("any.hex", "c0001000 00000000\n"), {}, "juniper"});
    clickTab("Decode");
    choose("Decoder", "catalyst-cb1");
    enter("Words in hex", "00000200 00000100 00000001 000010d2 3b000000 3b800000 3f800000 000010b5");
    EXPECT_THAT(rows("Decoded fields"),
                AllOf(ContainsRegex("width[^\n]*512"), HasSubstr("CL_RGBA"), HasSubstr("CL_UNORM_INT8")));
}

TEST_F(Questions, WhyAStreamStallsTheCommandProcessor) {
    // A NOP, and then a SET_CONTEXT_REG that promises four words more than there are.
    open({folder_.write("stall.hex", "c0001000 00000000 c0056900 00000200 00000000\n"), {}, "juniper"});
    clickRow("Packet tree", "truncated-packet");
    EXPECT_THAT(currentRow("Packet tree"), HasSubstr("1 SET_CONTEXT_REG"));
}

TEST_F(Questions, HowTwoEventsDiffer) {
    open({capture("mosaic", {"polaris10"})});
    clickTab("Compare");
    enter("Other event", "9");
    EXPECT_THAT(rows("Differences"), ContainsRegex("gloss[^\n]*90[^\n]*24"));
    clickTab("Pictures");
    EXPECT_THAT(caption("Compared picture verdict"), StartsWith("Different in "));
    enter("Other event", "11");
    EXPECT_EQ(caption("Compared picture verdict"), "No pixel differs");
    enter("Other event", "8");
    clickTab("Shaders");
    choose("Compared shader", "fragment");
    EXPECT_THAT(lines("Compared A"), HasSubstr("image_sample"));
    EXPECT_THAT(lines("Compared B"), AllOf(HasSubstr("s_endpgm"), Not(HasSubstr("image_sample"))));
}

TEST_F(Questions, WhetherAKernelFitsHawaiiAndWhichBufferALoadReads) {
    open({capture("matmul", {"hawaii"})});
    click("Advice small-launch");
    click("Advice mul24");
    EXPECT_THAT(markedLines("ISA"), MatchesRegex("([sv]_mul_[^\n]*\n)+"));

    clickLine("Source", "tileB[y][x] =");
    EXPECT_THAT(markedLines("ISA"), AllOf(ContainsRegex("load_dword[^\n]*through b"), Not(HasSubstr("through a"))));
    clickLine("ISA", "buffer_store_dword");
    EXPECT_THAT(markedLines("Source"), HasSubstr("product[row * side + column]"));

    EXPECT_TRUE(isSeen("Bytes")) << "with no texture, it opens on the buffers";
    EXPECT_THAT(currentRow("Event tree"), StartsWith("0 matmul "));
    EXPECT_THAT(lines("Bytes"), ContainsRegex("^ +-3 +-2 +-1 +0"));
    enter("Buffer layout", "vec4 first; float fifth");
    EXPECT_THAT(rows("Members"), HasSubstr("first | -3, -2, -1, 0\nfifth | 1\n"));
}

TEST_F(Questions, WhatUchar16CostsBesideFloat4) {
    const auto kernel = [](const char* type) {
        return formatted("kernel void k(global {0}* p) {{ p[get_global_id(0)] += ({0})1; }}", type);
    };
    open({folder_.write("k.cl", kernel("float4").toStdString()), {}, "hawaii"});
    clickTab("Workbench");
    choose("Chip B", "hawaii");
    click("Keep this text as A, and compare edits with it");
    enter("Editor", kernel("uchar16"));
    click("Build now");
    EXPECT_THAT(rows("Built figures"),
                AllOf(HasSubstr("\nloads | 1 | 1\n"), ContainsRegex("\nvector ALU \\| .{1,2} \\| [3-9][0-9]\n")));

    enter("Editor", "kernel void k() { undeclared; }");
    click("Build now");
    EXPECT_THAT(explanation("Built"), HasSubstr("undeclared"));
    EXPECT_THAT(find<CodeEditor>("Editor")->problems().at(1).toStdString(), HasSubstr("undeclared"));
}

TEST_F(Questions, WhatBecomesOfAnArrayIndexedAtRunTime) {
    open({folder_.write("indexed.frag", R"(#version 330
uniform int which;
uniform vec4 a, b;
out vec4 colour;
void main() {
    vec4 table[4] = vec4[](a, b, a * b, a + b);
    table[which & 1] = b - a;
    colour = table[which];
})")});
    choose("Intermediate form", "NIR as handed");
    EXPECT_THAT(markedLines("NIR"), HasSubstr("indexed at run time"));

    choose("Intermediate form", "NIR as compiled");
    const size_t store = clickLine("NIR", "store_output");
    EXPECT_THAT(markedLines("ISA"), HasSubstr("exp mrt0"));
    auto* nir = find<Listing>("NIR");
    click(nir->viewport(), nir->pointOf(store, int(nir->line(store).text.indexOf(QRegularExpression("ssa_|%")))));
    size_t definitions = 0;
    for (size_t line = 0; line < nir->count(); ++line)
        definitions += size_t(std::ranges::count(nir->line(line).boxes, Tone::Changed, &Span::tone));
    EXPECT_EQ(definitions, 1U);
}

// The other build is this machine's own driver under another prefix, so the test shows that it is the one that is used.
TEST_F(Questions, WhatAnotherMesaDoesToTheNir) {
    const std::string prefix = folder_.path("patched");
    std::filesystem::create_directories(prefix + "/lib/dri");
    const std::string driver = folder_.write("patched/lib/dri/radeonsi_dri.so", "no driver");
    open({sourcePath("examples/shaders/indexing.frag")});
    clickTab("Workbench");
    const char* const entry = "Compile B with the Mesa that is installed under this prefix";
    enter(entry, toQt(prefix));
    EXPECT_THAT(explanation("Built"), ContainsRegex("could not compile|has only DRI drivers"));
    // From Mesa 24.2 on, libEGL and libgallium are the driver.
    const char* const install =
        R"(ln -sf /usr/lib/*/dri/radeonsi_dri.so "$0" && ln -s /usr/lib/*/libEGL_mesa.so.0 /usr/lib/*/libgallium-* "$1")";
    ASSERT_EQ(run({"sh", "-c", install, driver, prefix + "/lib"}).status, 0);
    clickRemedy("Built");
    choose("Built form", "NIR as handed");
    EXPECT_THAT(lines("Built B"), HasSubstr("deref_array"));
    EXPECT_EQ(lines("Built A"), lines("Built B"));

    open({capture("mosaic", {"hawaii"})});
    answerDialog(toQt(prefix));
    choose("Chip", "Replay with another Mesa");
    clickTab("Compare");
    choose("What to compare", "All events");
    choose("Other run", "hawaii");
    EXPECT_EQ(find("Chip")->property("currentText"), "hawaii-patched");
    clickTab("Shaders");
    choose("Compared form", "NIR");
    EXPECT_THAT(find("Compared shader")->property("currentText").toString().toStdString(), EndsWith("(same)"));
    EXPECT_THAT(lines("Compared B"), ContainsRegex("store_output|export_amd"));
}

TEST_F(Questions, WhatAFunctionCostsThatTheCompilerDidNotInline) {
    const std::string source = folder_.write("calls.cl", R"(/*!
[config]
kernel_name: outer
[test]
arg_out: 0 buffer float[1] 0
arg_in: 1 int 0
!*/
__attribute__((noinline)) float inner(int n) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += sin((float)i) * log(sum + 2);
    return sum;
}
kernel void outer(global float* out, int n) { *out = inner(n); }
)");
    open({capture("calls", {"hawaii"}, {"/usr/lib/x86_64-linux-gnu/piglit/bin/cl-program-tester", source})});
    EXPECT_THAT(lines("ISA"), HasSubstr("s_setpc_b64"));
    clickLine("Source", "for (int i");
    EXPECT_THAT(markedLines("ISA"), HasSubstr("v_"));
    clickTab("CS outer");
    EXPECT_THAT(lines("ISA"), HasSubstr("s_swappc_b64"));
}

}  // namespace
}  // namespace gpuscope::test
