#include "inspect/shaders/run_shaders.h"

#include <gmock/gmock.h>

#include "inspect/shaders/host_assembly.h"
#include "inspect/shaders/shader_usage.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using namespace decode;
using inspect::Shader;

constexpr std::string_view kScript = R"([require]
GLSL >= 1.50
[vertex shader]
in vec4 piglit_vertex;
out vec4 place;
void main() { place = piglit_vertex * 3.25; }
[geometry shader]
layout(triangles) in;
layout(triangle_strip, max_vertices = 3) out;
in vec4 place[];
out vec2 uv;
void main() { for (int i = 0; i < 3; ++i) { gl_Position = place[i]; uv = place[i].xy; EmitVertex(); } }
[fragment shader]
in vec2 uv;
uniform sampler2D picture;
uniform vec4 tint;
void main() {
    vec4 sum = vec4(0);
    for (float x = uv.x; x < uv.y; x += 0.125) sum += texture(picture, vec2(x, sum.x));
    gl_FragColor = sum * tint;
}
[test]
texture rgbw 0 (8, 8)
draw rect -1 -1 2 2
)";

class RunShadersOn : public testing::TestWithParam<const char*> {};

TEST_P(RunShadersOn, TheLaunchedCodeHasMesasFiguresAndItsOwnNir) {
    const TempFolder folder;
    Recording recording(GetParam(), shaderRunner(folder.write("a.shader_test", kScript)));
    const Chip& chip = recording.data->chip();
    const std::vector<Shader> shaders =
        inspect::RunShaders(*recording.file, {recording.recorded.run}, chip).ofRun(*recording.data);
    std::set<std::string> stages;
    for (const Shader& shader : shaders) {
        SCOPED_TRACE(shader.name);
        const inspect::ShaderUsage usage = usageOf(shader);
        ASSERT_FALSE(shader.printedStatistics.empty()) << "no listing matches the code";
        const auto printed = [&](const char* name) { return shader.printedStatistics.at(name); };
        // Mesa prints what the hardware rounds up to, and the register has what was asked for.
        const uint32_t granule = vgprGranule(chip, shader.program.waveSize);
        const auto rounded = [&](uint32_t count) { return (count + granule - 1) / granule * granule; };
        EXPECT_EQ(rounded(usage.allocation.vgprs), rounded(printed(shader.program.isVliw() ? "gprs" : "VGPRS")));
        if (chip.cores.sgprsPerSimd) {
            EXPECT_EQ(usage.allocation.sgprs, printed("SGPRS"));
        }
        EXPECT_LE(usage.live.vector.used, usage.allocation.vgprs);
        for (const inspect::ShaderStage& stage : shader.stages) {
            stages.insert(stage.name);
            EXPECT_TRUE(stage.nirIsCertain);
            for (const char* hash : {"source_sha1", "source_blake3"})
                EXPECT_EQ(stage.handedOver.value().property(hash), stage.compiled->property(hash));
        }
        if (!shader.name.ends_with("fragment")) continue;
        EXPECT_EQ(usage.flow.loops.size(), 1);
        const auto sample = std::ranges::find(usage.stages.at(0).links, "sample", &IsaLink::what);
        ASSERT_NE(sample, usage.stages[0].links.end());
        EXPECT_EQ(shader.stages[0].compiled->lines[sample->nirLines[0]].opcode, "tex");
        if (shader.program.isVliw()) continue;
        EXPECT_EQ(usage.occupancy.waves, printed("Max Waves"));
        EXPECT_EQ(shader.resources.descriptors.size(), 3);
        for (const DescriptorUse& use : shader.resources.descriptors) EXPECT_EQ(use.resolution, Resolution::Known);
    }
    EXPECT_THAT(stages, testing::ElementsAre("fragment", "geometry", "vertex"));
}

INSTANTIATE_TEST_SUITE_P(Chips, RunShadersOn,
                         testing::Values("juniper", "cayman", "pitcairn", "hawaii", "polaris10", "vega10", "navi10",
                                         "navi21", "navi31"),
                         [](const auto& each) { return each.param; });

TEST(HostAssembly, IsCutOutOfABinary) {
    using namespace std::literals;
    const auto texts = inspect::assemblyIn("\1\0!!NVvp5.0\nMOV a, b;\nEND\0\7!!NVfp5.0\nEND\n!!NV"sv);
    ASSERT_EQ(texts.size(), 2);
    EXPECT_EQ(texts[0].text, "!!NVvp5.0\nMOV a, b;\nEND");
    EXPECT_EQ(inspect::assemblyIn("//\n.version 8.0\n.target sm_90\n\0"sv).at(0).language, "PTX");
}

}  // namespace
}  // namespace gpuscope::test
