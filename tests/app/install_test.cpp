// `cmake --install`, one component after the other, to a prefix that is then moved.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

class Install : public testing::Test {
protected:
    void install(const std::vector<std::string>& components) const {
        for (const std::string& component : components)
            succeed({GPUSCOPE_CMAKE, "--install", buildPath(""), "--prefix", folder.path("first"), "--component",
                     component});
        fs::rename(folder.path("first"), prefix);
    }

    // Returns its output.
    std::string succeed(const std::vector<std::string>& command) const {
        const Outcome outcome = run(command, {.environment = {"XDG_DATA_HOME=" + folder.path("home/share")}});
        EXPECT_EQ(outcome.status, 0) << testing::PrintToString(command) << outcome;
        return outcome.out;
    }

    // "STATE: REMEDY" for each subject.
    std::map<std::string, std::string> diagnoses() const {
        std::map<std::string, std::string> found;
        for (const auto& trial : nlohmann::json::parse(run({program, "doctor", "--gpu", "rv770", "--json"}).out))
            found[trial["subject"]] = trial["state"].get<std::string>() + ": " + trial["remedy"].get<std::string>();
        return found;
    }

    const TempFolder folder;
    const std::string prefix = folder.path("my tools é"), program = prefix + "/bin/gpuscope";
    const std::string examples = prefix + "/lib/gpuscope/examples/", capture = folder.path("a.gscope");
};

TEST_F(Install, TheSmallPartCapturesAndReplaysWithoutQtOrLlvm) {
    install({"cli"});
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(prefix)) {
        if (!entry.is_regular_file()) continue;
        EXPECT_THAT(run({"ldd", entry.path()}).out, Not(testing::ContainsRegex("libQt|libLLVM"))) << entry;
    }
    succeed({program, "capture", "--gpu", "hawaii", "-o", capture, "--", examples + "mosaic", "1", "16"});
    EXPECT_THAT(succeed({program, "replay", capture, "--verify"}), HasSubstr("Verified."));
    EXPECT_THAT(succeed({program, "show", capture, "10", "isa"}), HasSubstr("image_sample"));
    succeed({program, "run", "--gpu", "hawaii", "--", examples + "matmul"});
    EXPECT_THAT(run({program, "open", capture}).err, HasSubstr("the GUI is not installed"));

    fs::remove(prefix + "/lib/gpuscope/gpuscope-device");
    auto found = diagnoses();
    EXPECT_THAT(found["GUI"], HasSubstr("absent: install the package gpuscope"));
    EXPECT_THAT(found["LLVM disassembler"], HasSubstr("absent: install the package gpuscope"));
    EXPECT_EQ(found["installation"], "broken: build or install gpuscope again");
}

TEST_F(Install, TheWholeRunsTheMainJobAndBuildsAPlugin) {
    if (!fs::exists(buildPath("bin/gpuscope-gui"))) GTEST_SKIP() << "built without the GUI";
    install({"cli", "full"});
    succeed({program, "capture", "--gpu", "polaris10", "-o", capture, "--", examples + "mosaic", "1", "16"});
    EXPECT_THAT(succeed({program, "show", capture, "10", "isa"}), HasSubstr("image_sample"));
    succeed({program, "open", capture, "--screenshot", folder.path("window.png")});
    EXPECT_EQ(succeed({"desktop-file-validate", prefix + "/share/applications/gpuscope.desktop"}), "");

    const std::string source = prefix + "/share/doc/gpuscope/examples/plugin", built = folder.path("built");
    succeed({GPUSCOPE_CMAKE, "-GNinja", "-S", source, "-B", built, "-DCMAKE_PREFIX_PATH=" + prefix});
    succeed({GPUSCOPE_CMAKE, "--build", built});
    succeed({GPUSCOPE_CMAKE, "--install", built, "--prefix", folder.path("home")});
    EXPECT_THAT(succeed({program, "plugins"}), HasSubstr("morton16"));
}

}  // namespace
}  // namespace gpuscope::test
