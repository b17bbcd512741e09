#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "inspect/input_file.h"
#include "tests/support/process.h"
#include "tests/vgpu/mesa_version.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class ShowShaders : public testing::Test {
protected:
    void capture(std::vector<std::string> options, const std::vector<std::string>& program) {
        options.insert(options.begin(), {"capture", "-o", file});
        options.emplace_back("--");
        options.insert(options.end(), program.begin(), program.end());
        const Outcome outcome =
            gpuscope(options, {{"PIGLIT_PLATFORM=surfaceless_egl", "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd"}});
        ASSERT_EQ(outcome.status, 0) << outcome;
    }

    std::vector<std::string> events(std::string_view kind) const {
        std::vector<std::string> ids;
        for (const json& event : json::parse(gpuscope({"events", file, "--json"}).out))
            if (event["kind"] == kind) ids.push_back(event["id"].dump());
        return ids;
    }

    json show(const std::string& event, const std::string& view, const std::string& chip) const {
        const Outcome outcome = gpuscope({"show", file, event, view, "--gpu", chip, "--json"});
        EXPECT_EQ(outcome.status, 0) << outcome;
        return json::parse(outcome.out)["shaders"];
    }

    TempFolder folder;
    std::string file = folder.path("a.gscope");
};

TEST_F(ShowShaders, OfADrawInPiglit) {
    capture({"--gpu", "polaris10"},
            shaderRunner(kPiglit + "/tests/spec/glsl-1.10/execution/samplers/glsl-fs-sampler-numbering-2.shader_test"));
    const std::string draw = events("draw").at(0);
    for (const json& shader : show(draw, "usage", "polaris10")) {
        EXPECT_EQ(shader["statistics"]["vgprs"], shader["driver_statistics"].at("VGPRS"));
        EXPECT_EQ(shader["statistics"]["sgprs"], shader["driver_statistics"].at("SGPRS"));
        EXPECT_EQ(shader["statistics"]["waves"], shader["driver_statistics"].at("Max Waves"));
        // With ACO, Mesa counts the five words that mark the end of the last part.
        const int bytes = shader["statistics"]["code_bytes"];
        EXPECT_THAT(int(shader["driver_statistics"].at("Code Size")), testing::AnyOf(bytes, bytes + 20));
    }
    EXPECT_THAT(show(draw, "source", "polaris10").at(1)["sources"].at(0)["text"], HasSubstr("texture2D"));
    const json stage = show(draw, "nir", "polaris10").at(1)["stages"].at(0);
    EXPECT_EQ(stage["handed_over"]["stage"], "fragment");
    // Whichever side of the `if` LLVM puts first, NIR's first sample is of the first texture, whose descriptor is
    // lower.
    const json code = show(draw, "isa", "polaris10").at(1)["instructions"];
    std::vector<uint64_t> descriptors;
    for (const json& link : stage["links"])
        if (link["what"] == "sample")
            descriptors.push_back(code[link["instructions"].at(0).get<size_t>()]["descriptors"].at(0)["address"]);
    ASSERT_EQ(descriptors.size(), 2);
    EXPECT_LT(descriptors[0], descriptors[1]);
    EXPECT_THAT(gpuscope({"show", file, draw, "isa"}).out,
                testing::ContainsRegex("image_sample.*image at 0x.*sampler at 0x.*NIR ~"));
}

TEST_F(ShowShaders, DiffRanksThoseOfTwoRuns) {
    capture({"--gpu", "hawaii", "--gpu", "navi21"},
            shaderRunner(kPiglit + "/tests/spec/glsl-1.10/execution/loops/glsl-fs-loop-nested-if.shader_test"));
    EXPECT_EQ(gpuscope({"diff", file + "@hawaii", file + "@hawaii", "--shaders"}).status, 0);
    const Outcome outcome = gpuscope({"diff", file + "@hawaii", file + "@navi21", "--shaders", "--json"});
    EXPECT_EQ(outcome.status, 1);
    const json changes = json::parse(outcome.out);
    ASSERT_EQ(changes.size(), 2) << outcome;
    const auto growth = [](const json& change) {
        return change["statistics"]["instructions"][1].get<double>() /
               change["statistics"]["instructions"][0].get<double>();
    };
    EXPECT_GT(growth(changes[0]), growth(changes[1]));
}

TEST_F(ShowShaders, OfAKernelWithItsLinesAndArguments) {
    const std::string program = folder.write("a.cl", R"(/*!
[config]
name: two kernels
[test]
kernel_name: second
dimensions: 1
global_size: 1 0 0
arg_in: 0 buffer int[1] 4
arg_out: 1 buffer int[1] 12
!*/
kernel void first(global int* out) { *out = 1; }
kernel void second(global const int* from, global int* to) {
    const int value = from[get_global_id(0)];
    *to = value * 3;
}
)");
    capture({"--gpu", "juniper", "--gpu", "polaris10"}, {kPiglit + "/bin/cl-program-tester", program});
    for (const char* chip : {"juniper", "polaris10"}) {
        const json kernel = show(events("dispatch").at(0), "usage", chip).at(0);
        EXPECT_EQ(kernel["name"], "second");
        if (usesRusticl() && chip == std::string_view("juniper")) continue;
        EXPECT_EQ(kernel["notes"], usesRusticl() ? json::array({"rusticl gives no line table."}) : json::array());
        ASSERT_EQ(kernel["pointers"].size(), 2) << chip;
        EXPECT_EQ(kernel["pointers"][0]["arguments"], json::array({"from"}));
        EXPECT_TRUE(usesRusticl() || kernel["pointers"][0]["line"] == 13) << kernel["pointers"];
        EXPECT_EQ(kernel["pointers"][1]["arguments"], json::array({"to"}));
    }
    EXPECT_THAT(gpuscope({"show", file, events("dispatch").at(0), "nir"}).out,
                HasSubstr(usesRusticl() ? "second {" : "amdgpu_kernel void @second"));
}

TEST_F(ShowShaders, KeepsAKernelsBuildForTheNextCommand) {
    if (usesRusticl()) GTEST_SKIP() << "rusticl's kernels are not built again";
    capture({"--gpu", "hawaii"}, {buildPath("examples/matmul")});
    const auto listing = [&] {
        return gpuscope({"show", file, events("dispatch").at(0), "nir"}, {{"XDG_CACHE_HOME=" + folder.path("")}}).out;
    };
    const std::string fresh = listing();
    ASSERT_THAT(fresh, HasSubstr("amdgpu_kernel"));
    const std::string kept = std::filesystem::directory_iterator(folder.path("gpuscope/kernels"))->path();
    const std::string bytes = inspect::readInputFile(kept);
    EXPECT_EQ(listing(), fresh);

    std::string marked = bytes;
    for (size_t at; (at = marked.find("getelementptr")) != marked.npos;) marked.replace(at, 13, "from_the_file");
    std::ofstream(kept) << marked;
    EXPECT_THAT(listing(), HasSubstr("from_the_file"));
    std::ofstream(kept) << bytes.substr(0, bytes.size() - 100);
    EXPECT_EQ(listing(), fresh);
}

}  // namespace
}  // namespace gpuscope::test
