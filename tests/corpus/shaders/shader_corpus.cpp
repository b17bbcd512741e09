// shader_corpus FOLDER [GL_TESTS [CL_TESTS]]: checks the decoders and analyses on shaders from piglit and CLBlast, on
// all ten chips. The driver's logs are kept in FOLDER, and reused. Exits with 1 if anything disagrees.
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>

#include "decode/text.h"
#include "tests/corpus/shaders/listing_check.h"
#include "tests/vgpu/recording.h"

namespace gpuscope::test {
namespace {

namespace fs = std::filesystem;
using namespace decode::text;

// A fixed sample that gives each folder a turn, since a few generated ones hold most of piglit's files.
std::vector<fs::path> sampleOf(const fs::path& root, std::string_view extension, size_t count) {
    std::map<fs::path, std::vector<fs::path>> folders;
    for (const fs::path& path : std::vector<fs::path>(fs::recursive_directory_iterator(root), {}))
        if (path.extension() == extension && !containsAny(path.string(), {"linker", "compiler", "spirv", "/build/"}))
            folders[path.parent_path()].push_back(path);
    std::mt19937 random(1);
    std::vector<std::tuple<size_t, uint64_t, fs::path>> ranked;
    for (auto& [folder, paths] : folders) {
        std::ranges::sort(paths);
        std::ranges::shuffle(paths, random);
        for (size_t turn = 0; turn < paths.size(); ++turn) ranked.emplace_back(turn, random(), paths[turn]);
    }
    std::ranges::sort(ranked);
    std::vector<fs::path> sample;
    for (size_t i = 0; i < std::min(count, ranked.size()); ++i) sample.push_back(std::get<fs::path>(ranked[i]));
    return sample;
}

// CLBlast puts its programs together at run time; Clover writes each one out after a line with its options.
std::vector<fs::path> clblastSources(const fs::path& folder) {
    std::vector<fs::path> sources;
    for (const std::string routine :
         {"xaxpy", "xdot", "xnrm2", "xamax", "xgemv", "xger", "xomatcopy", "xim2col", "xgemm"}) {
        const fs::path source = folder / (routine + ".cl");
        if (const std::string dump = folder / (routine + "-dump"); !fs::exists(source)) {
            driverLogOf(decode::chipNamed("hawaii"), {"timeout", "20", "clblast_test_" + routine, "-q"},
                        {"CLOVER_DEBUG=clc", "CLOVER_DEBUG_FILE=" + dump});
            if (!fs::exists(dump + ".cl")) continue;
            const std::string all = readFile(dump + ".cl");
            const std::string_view first = after(after(all, "// Options:"), "\n");
            std::ofstream(source) << first.substr(0, first.find("// Options:"));
        }
        sources.push_back(source);
    }
    if (sources.empty()) fmt::print("CLBlast is left out: install clblast-tests\n");
    return sources;
}

size_t checkChip(const decode::Chip& chip, const fs::path& folder, std::span<const fs::path> glTests,
                 std::span<const fs::path> clSources) {
    ListingCheck check(chip);
    fs::create_directories(folder);
    for (size_t i = 0; i < glTests.size(); ++i) {
        const fs::path log = folder / fmt::format("{}-{}.log", i, glTests[i].stem().string());
        std::vector<std::string> command = shaderRunner(glTests[i]);
        command.insert(command.begin(), {"timeout", "20"});
        if (!fs::exists(log)) std::ofstream(log) << driverLogOf(chip, command);
        check.checkLog(readFile(log), log);
    }
    const size_t fromGl = check.shaders;
    for (const fs::path& source : clSources)
        if (!check.checkOpenCl(source)) ++check.explained["OpenCL programs that clang cannot compile for this chip"];
    check.checkReassembly();
    fmt::print(
        "{}: {} GL shaders and {} kernels; {} instructions compared, {} reassembled; {} lines of NIR; waves equal for "
        "{}\n",
        chip.name, fromGl, check.shaders - fromGl, check.instructions, check.reassembled, check.nirLines,
        check.equalOccupancy);
    for (const auto& [cause, count] : check.explained) fmt::print("  {:6} {}\n", count, cause);
    for (const std::string& failure : check.failures) fmt::print("FAIL {} {}\n", chip.name, failure);
    std::fflush(stdout);
    return check.failures.size();
}

}  // namespace
}  // namespace gpuscope::test

int main(int argc, char** argv) {
    using namespace gpuscope::test;
    if (argc < 2) return fmt::print(stderr, "usage: shader_corpus FOLDER [GL_TESTS [CL_TESTS]]\n"), 2;
    const fs::path folder = fs::absolute(argv[1]);
    fs::create_directories(folder);
    const std::vector<fs::path> glTests = sampleOf(kPiglit, ".shader_test", argc > 2 ? std::stoul(argv[2]) : 400);
    std::vector<fs::path> clSources = sampleOf(kPiglit, ".cl", argc > 3 ? std::stoul(argv[3]) : 30);
    if (!clSources.empty()) std::ranges::copy(clblastSources(folder), std::back_inserter(clSources));
    size_t failures = 0;
    for (const gpuscope::decode::Chip& chip : gpuscope::decode::virtualChips())
        failures += checkChip(chip, folder / chip.name, glTests, clSources);
    fmt::print("{} disagreements\n", failures);
    return failures > 0;
}
