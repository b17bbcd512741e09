// Timings, errors and logs.
#include "tests/capture/captured.h"

namespace gpuscope::test {

using nlohmann::json;
using Observations = Captured;

TEST_F(Observations, TheHeavyDrawGetsItsOwnTimeAndTheTraceAgrees) {
    capture(gl("slowDraw"));
    const std::string path = folder.path("trace.json");
    const json times = askJson("timings", {"-o", path});
    ASSERT_EQ(times.size(), 5);
    // Its shader does 20,000 times the work.
    EXPECT_GT(times[3]["nanoseconds"], times[4]["nanoseconds"]);
    const json slices = json::parse(readFile(path))["traceEvents"];
    ASSERT_EQ(slices.size(), 7);
    EXPECT_EQ(slices[6]["name"], "thread_name");
    EXPECT_EQ(slices[3]["name"], "glDrawArrays");
    EXPECT_DOUBLE_EQ(slices[3]["dur"], times[3]["nanoseconds"].get<double>() / 1000);
    EXPECT_GE(slices[4]["ts"], slices[3]["ts"].get<double>() + slices[3]["dur"].get<double>());
    EXPECT_EQ(ask("timings", {"-o", path}).status, 2);
    EXPECT_EQ(ask("messages").status, 0);
}

TEST_F(Observations, LaunchesAreTimedThoughTheProgramDidNotProfile) {
    capture(cl("launches"));
    const json times = askJson("timings", {"--repeat", "1"});
    const auto launch =
        std::ranges::find(times, lastEvent("dispatch"), [](const json& time) { return time["event"].dump(); });
    ASSERT_NE(launch, times.end());
    EXPECT_GT((*launch)["nanoseconds"], 0);
}

TEST_F(Observations, GlMistakesAreListedWithTheirCalls) {
    capture(gl("mistakes"));
    const Outcome outcome = ask("messages");
    EXPECT_EQ(outcome.status, 1);
    for (const char* expected :
         {"glEnable: GL_INVALID_ENUM\n[^\n]*0x1234", "glDebugMessageInsert: GL_DEBUG_TYPE_MARKER\n +a marker",
          "glCompileShader: build-log\n[^\n]*undeclared", "glLinkProgram: build-log",
          "glUseProgram: GL_INVALID_OPERATION"})
        EXPECT_THAT(outcome.out, testing::ContainsRegex(expected));
    EXPECT_EQ(askJson("messages").size(), 5);
}

TEST_F(Observations, OpenClMistakesAreListedWithTheirCalls) {
    capture(cl("mistakes"));
    const json messages = askJson("messages");
    ASSERT_EQ(messages.size(), 3) << messages;
    EXPECT_EQ(messages[0]["function"], "clCreateBuffer");
    EXPECT_EQ(messages[0]["code"], "CL_INVALID_BUFFER_SIZE");
    EXPECT_EQ(messages[1]["code"], "CL_BUILD_PROGRAM_FAILURE");
    EXPECT_EQ(messages[2]["call"], messages[1]["call"]);
    EXPECT_THAT(messages[2]["text"], HasSubstr("undeclared"));
}

}  // namespace gpuscope::test
