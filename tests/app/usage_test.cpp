#include <gmock/gmock.h>

#include "tests/support/process.h"

namespace gpuscope::test {

TEST(Usage, AnUnknownCommandIsBadInput) {
    const Outcome outcome = gpuscope({"frobnicate"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::HasSubstr("no command 'frobnicate'"));
}

TEST(Usage, StartsWithoutQtOrLlvm) {
    const Outcome loaded = gpuscope({"--version"}, {.environment = {"LD_DEBUG=files"}});
    EXPECT_THAT(loaded.out, testing::StartsWith("gpuscope "));
    EXPECT_THAT(loaded.err, testing::HasSubstr("libc.so"));
    EXPECT_THAT(loaded.err, testing::Not(testing::ContainsRegex("libQt|libLLVM")));
}

}  // namespace gpuscope::test
