// The capture command: how it fails, what survives, and what it leaves in the file.
#include <filesystem>

#include "tests/capture/captured.h"

namespace gpuscope::test {

class Recording : public Captured {
protected:
    // Returns the last call's line.
    std::string expectNoCallLost(const std::string& how, int status) const {
        EXPECT_EQ(capture(gl("endsAbruptly", how)).status, status);
        EXPECT_EQ(ask("sql", {"SELECT count(*) AS n FROM calls WHERE function = 'glLineStipple'"}).out, "n\n600000\n");
        const nlohmann::json info = askJson("info");
        EXPECT_EQ(info["complete"], true);
        return ask("calls", {"--from", std::to_string(info["calls"].get<uint64_t>() - 1)}).out;
    }
};

TEST_F(Recording, SigkillLosesNoCall) {
    EXPECT_THAT(expectNoCallLost("kill", 137), testing::EndsWith("(factor=600000, pattern=0)\n"));
}
TEST_F(Recording, AbortLosesNoCall) { EXPECT_THAT(expectNoCallLost("abort", 134), Not(HasSubstr("in flight"))); }
TEST_F(Recording, UnderscoreExitLosesNoCall) { EXPECT_THAT(expectNoCallLost("exit", 5), HasSubstr("factor=600000")); }

TEST_F(Recording, ACrashInACallIsMarked) {
    EXPECT_THAT(expectNoCallLost("input", 139), testing::ContainsRegex("glLoadMatrixf.*in flight"));
    const Outcome replay = ask("replay");
    EXPECT_EQ(replay.status, 0) << replay;
}

TEST_F(Recording, ACrashInAQueryIsMarked) {
    EXPECT_THAT(expectNoCallLost("output", 139), testing::ContainsRegex("glGetFloatv.*in flight"));
}

TEST_F(Recording, WhenGpuscopeIsKilledTheProgramEndsAndTheFileOpens) {
    // The pipe stays open, and the shell waits, for as long as the program lives.
    const std::string listing = "'" + buildPath("bin/gpuscope") + "' calls '" + file + "'";
    const Outcome outcome =
        run(Words{"sh", "-c", "\"$@\" | cat", "sh", buildPath("bin/gpuscope"), "capture", "-o", file, "--"} +
                gl("killsRecorder", listing),
            host);
    EXPECT_THAT(outcome.out, testing::MatchesRegex("[0-9a-f]{8}\n"));
    EXPECT_EQ(askJson("info")["complete"], false);
    EXPECT_THAT(ask("calls").out, HasSubstr("glRectf"));
}

// A limit on the size of files stands in for a full disk. It also bounds the channel, so it must be above that.
TEST_F(Recording, AFullDiskIsAnErrorAndKeepsWhatWasWritten) {
    const Outcome outcome =
        run(Words{"prlimit", "--fsize=20000000", buildPath("bin/gpuscope"), "capture", "-o", file, "--"} +
                gl("uploadsMuch"),
            host);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("cannot"), HasSubstr("File too large")));
    EXPECT_THAT(outcome.out, testing::MatchesRegex("[0-9a-f]{8}\n"));
    EXPECT_EQ(askJson("info")["complete"], false);
    EXPECT_EQ(run({"sqlite3", file, "PRAGMA integrity_check"}).out, "ok\n");
    EXPECT_THAT(ask("calls").out, HasSubstr("glGenBuffers"));
    EXPECT_EQ(ask("replay").status, 0);
}

TEST_F(Recording, BadUseIsAClearErrorAndLeavesNoFile) {
    for (const auto& [outcome, cause] :
         {std::pair{capture({"no-such-program"}), "cannot run no-such-program: No such file"},
          {capture({"true"}, {"--gpu", "geforce"}), "unknown chip 'geforce'"},
          {capture({"true"}, {"--frames", "5-2"}), "no range of frames"},
          {capture({"true"}, {"--direct"}), "exactly one --gpu"}}) {
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(cause));
    }
    EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Recording, AnExistingFileIsLeftAloneAndTheProgramIsNotRun) {
    file = folder.write("notes", "precious");
    const Outcome outcome = capture({"echo", "ran"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_EQ(outcome.out, "");
    for (const char* command : {"info", "calls", "events", "replay"})
        EXPECT_THAT(ask(command).err, HasSubstr("is not a gpuscope capture"));
    EXPECT_EQ(readFile(file), "precious");
}

TEST_F(Recording, OnlyDriverSettingsAreKeptOfTheEnvironment) {
    host.environment.insert(host.environment.end(), {"API_TOKEN=hunter2", "MESA_NO_DITHER=1"});
    capture(gl("rectangle"));
    EXPECT_THAT(askJson("info")["environment"].get<std::string>(), HasSubstr("MESA_NO_DITHER=1"));
    EXPECT_EQ(readFile(file).find("hunter2"), std::string::npos);
}

TEST_F(Recording, ForAChipTheProgramIsShownOnlyWhatBothCanDo) {
    EXPECT_THAT(run(gl("limits"), host).out,
                testing::AllOf(HasSubstr("alignment 16\n"), HasSubstr("GL_ARB_compute_shader ")));
    EXPECT_THAT(capture(gl("limits"), {"--gpu", "rv770"}).out,
                testing::AllOf(HasSubstr("alignment 256\n"), HasSubstr("GL_ARB_texture_float "),
                               testing::ContainsRegex("\n3\\.[0-3] .*Mesa.*\n(1\\.[345]|3\\.3)0\n"),
                               Not(HasSubstr("GL_ARB_compute_shader "))));
    expectVerified();
}

TEST_F(Recording, ItWorksFromAFolderWithASpaceInItsName) {
    const std::string prefix = folder.path("my tools");
    std::filesystem::create_directories(prefix + "/bin");
    std::filesystem::copy(buildPath("bin/gpuscope"), prefix + "/bin");
    std::filesystem::create_directory_symlink(buildPath("lib"), prefix + "/lib");
    const Outcome outcome =
        run(Words{prefix + "/bin/gpuscope", "capture", "--gpu", "hawaii", "-o", file, "--"} + gl("rectangle"), host);
    EXPECT_THAT(outcome.err, HasSubstr("added a run on hawaii"));
    EXPECT_THAT(ask("show", {lastEvent("draw"), "packets"}).out, HasSubstr("DRAW_INDEX"));
}

TEST_F(Recording, NamesAreSpelledOut) {
    capture(gl("animation", "2"));
    const std::string calls = ask("calls").out;
    EXPECT_THAT(calls, HasSubstr("glClear(mask=GL_DEPTH_BUFFER_BIT | GL_COLOR_BUFFER_BIT)"));
    EXPECT_THAT(calls, HasSubstr("pname=GL_TEXTURE_MIN_FILTER, param=GL_NEAREST)"));
    EXPECT_THAT(calls, HasSubstr("texture=1 \"four <b>colours</b>\")"));
    EXPECT_THAT(ask("events").out, HasSubstr("glDrawArrays(mode=GL_TRIANGLES, first=0, count=3)  in \"scene\""));
}

TEST_F(Recording, StockSqliteReadsTheTablesAndSqlReadsTheCalls) {
    capture(gl("animation", "3"));
    EXPECT_EQ(run({"sqlite3", file,
                   "SELECT count(*), max(frame) FROM events WHERE kind = 'draw'; SELECT label FROM resources WHERE "
                   "kind = 'texture';"
                   "SELECT count(*) FROM shader_sources WHERE source LIKE '#version 330%'"})
                  .out,
              "3|2\nfour <b>colours</b>\n2\n");
    EXPECT_EQ(
        ask("sql", {"SELECT DISTINCT c.function FROM events e JOIN calls c ON c.id = e.call - 1 WHERE kind = 'draw'"})
            .out,
        "function\nglUniform2f\n");
    EXPECT_EQ(ask("sql", {"SELECT count(*) AS n FROM calls WHERE id > 2 AND id <= 7"}).out, "n\n5\n");
    EXPECT_THAT(ask("sql", {"DELETE FROM events"}).err, HasSubstr("only queries"));
    EXPECT_THAT(ask("sql", {"SELECT nothing_there FROM calls"}).err, HasSubstr("no such column"));
}

TEST_F(Recording, FramesKeepsWhatTheyNeedAndLittleMore) {
    ASSERT_EQ(capture(gl("animation", "300"), {"--frames", "200-202"}).status, 0);
    const nlohmann::json info = askJson("info");
    EXPECT_EQ(info["frames"], 3);
    EXPECT_LT(info["calls"], 100);
    EXPECT_EQ(askJson("events").back()["frame"], 202);
    expectVerified();
}

TEST_F(Recording, FramesThatNeverComeKeepTheWholeCapture) {
    EXPECT_THAT(capture(gl("animation", "3"), {"--frames", "10-11"}).err, HasSubstr("there is no frame 10"));
    EXPECT_EQ(askJson("info")["frames"], 3);
}

TEST_F(Recording, TheOverlayIsNotInTheCaptureNorInWhatTheProgramReads) {
    const Words program = gl("mappingAcrossFrames");
    const std::string native = capture(program).out;
    const nlohmann::json calls = askJson("info")["calls"];
    file = folder.path("overlay.gscope");
    host.environment.emplace_back("LD_DEBUG=files");
    const Outcome outcome = capture(program, {"--overlay"});
    EXPECT_THAT(outcome.err, HasSubstr("libgpuscope-overlay.so"));
    EXPECT_EQ(outcome.out, native);
    EXPECT_EQ(askJson("info")["calls"], calls);
    expectVerified();
}

TEST_F(Recording, NoQtLlvmOrSqliteIsLoadedIntoTheProgram) {
    const Outcome outcome = capture({"cat", "/proc/self/maps"});
    EXPECT_THAT(outcome.out, HasSubstr("libgpuscope-capture.so"));
    EXPECT_THAT(outcome.out, Not(testing::ContainsRegex("libQt|LLVM|sqlite|libstdc")));
}

TEST_F(Recording, ACaptureThatIsCutShortGivesAnErrorOrItsReadablePart) {
    capture(gl("animation", "40"));
    const std::string whole = readFile(file), calls = ask("calls").out;
    for (size_t size = 50; size < whole.size(); size += whole.size() / 11) {
        file = folder.write("cut.gscope", whole.substr(0, size));
        const Outcome outcome = ask("calls");
        EXPECT_TRUE(outcome.status == 2 ? outcome.err.find("cut.gscope") != std::string::npos : outcome.status == 0)
            << outcome;
        EXPECT_TRUE(calls.starts_with(outcome.out));
    }
}

}  // namespace gpuscope::test
