// Each fuzz target on the inputs that once broke it, which are in kept/, and on seeds from a real capture.
#include <gmock/gmock.h>

#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace gpuscope::test {

void PrintTo(const FuzzTarget& target, std::ostream* out) { *out << target.name; }  // NOLINT(*-identifier-naming)

namespace {

namespace fs = std::filesystem;

using Fuzz = testing::TestWithParam<FuzzTarget>;

TEST_P(Fuzz, SurvivesWhatWasKept) {
    const TempFolder seeds;
    const Outcome seeded =
        run({buildPath("tests/fuzz_seeds"), seeds.path(), sourcePath("tests/storage/captures/format-1.gscope")});
    ASSERT_EQ(seeded.status, 0) << seeded;
    size_t inputs = 0;
    for (const fs::path folder : {seeds.path(), sourcePath("tests/fuzz/kept")}) {
        std::error_code absent;
        for (const fs::path& path : fs::directory_iterator(folder / GetParam().name, absent)) {
            EXPECT_NO_THROW(GetParam().run(readFile(path))) << path;
            ++inputs;
        }
    }
    EXPECT_GT(inputs, 0);
}

TEST(Claims, AreRefusedBeforeTheyCostMemory) {
    const auto kept = [](const std::string& name) { return readFile(sourcePath("tests/fuzz/kept/" + name)); };
    const auto failsWith = [](const char* text) {
        return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text));
    };
    EXPECT_NO_THROW(readBinary(kept("binaries/clang-gfx1030")));
    EXPECT_THAT([&] { readBinary(kept("binaries/metadata-claims-4g-items")); }, failsWith("metadata is unreadable"));
    EXPECT_THAT([&] { readNir(kept("nir/listing-claims-4m-words")); }, failsWith("leaves out most"));
}

INSTANTIATE_TEST_SUITE_P(Each, Fuzz, testing::ValuesIn(fuzzTargets().begin(), fuzzTargets().end()),
                         [](const auto& each) { return std::string(each.param.name); });

}  // namespace
}  // namespace gpuscope::test
