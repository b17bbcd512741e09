// Verification, other drivers, state and reproducers, through the command line.
#include <filesystem>

#include "capture/recorder/call_writer.h"
#include "replay/reader/call_reader.h"
#include "tests/capture/captured.h"

namespace gpuscope::test {

class Replay : public Captured {
protected:
    // Changes the last recorded call of a function, as a different program or a faulty driver would have.
    void tamper(std::string_view function, const std::function<void(uint64_t* slots)>& change) const {
        const auto opened = storage::CaptureFile::open(file);
        replay::CallReader reader(*opened);
        uint64_t last = 0;
        while (const auto call = reader.next())
            if (reader.functionName(*call) == function) last = call->number;
        storage::CallChunks chunks(opened->database());
        storage::CallChunk chunk;
        ASSERT_TRUE(chunks.load(storage::CallId{last}, chunk));
        std::byte* record = chunk.records.data();
        for (uint64_t i = chunk.firstCall; i < last; ++i) record += capture::headerOf(record).size;
        change(reinterpret_cast<uint64_t*>(record + sizeof(api::RecordHeader)));
        chunks.store(chunk);
    }

    std::string exported(const std::string& event, const std::string& resource, const Words& options = {}) const {
        const std::string path = folder.path("exported.raw");
        std::filesystem::remove(path);
        const Outcome outcome = ask("export", Words{event, resource, "-o", path} + options);
        return outcome.status == 0 ? readFile(path) : outcome.err;
    }

    static int32_t numberAt(const std::string& bytes, size_t index) {
        return int32_t(api::loadSlot(api::Scalar::I32, &bytes.at(index * 4)));
    }
};

TEST_F(Replay, VerifyNamesTheFirstEventThatDiffersAndWhere) {
    capture(gl("animation", "3"));
    tamper("glUniform2f", [](uint64_t* slots) { slots[1] = api::toSlot(0.4f); });
    const Outcome outcome = ask("replay", {"--verify"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, testing::ContainsRegex(
                                 "event " + lastEvent("readback") +
                                 ", call [0-9]+: glReadPixels: [0-9]+ of 4096 values differ; pixel [0-9]+,[0-9]+ was"));
    EXPECT_THAT(outcome.out, HasSubstr("the presented frame"));
}

TEST_F(Replay, AReadBackThatWritesNothingIsAMismatch) {
    capture(gl("rectangle"));
    tamper("glReadPixels", [](uint64_t* slots) { slots[2] = 0; });
    EXPECT_THAT(ask("replay", {"--verify"}).out, HasSubstr("glReadPixels wrote nothing"));
}

TEST_F(Replay, StateHasAUniformThatAnEarlierDispatchWrote) {
    capture(gl("computedUniform"));
    EXPECT_THAT(ask("show", {lastEvent("dispatch"), "state"}).out, testing::ContainsRegex("before[^\n]* 7007"));
}

TEST_F(Replay, AWrongKernelResultIsFound) {
    capture(cl("launches"));
    tamper("clSetKernelArg", [](uint64_t* slots) { slots[6] = 6; });  // After the result and the attachment's header.
    const nlohmann::json report = askJson("replay", {"--verify"});
    EXPECT_EQ(report["mismatches"], 1);
    EXPECT_EQ(report["first_mismatches"][0]["event"], 3);
}

TEST_F(Replay, KernelsThatAnotherDriverListsInAnotherOrderAreFoundByName) {
    capture(cl("allKernels"));
    // After the result and the attachment's header.
    tamper("clCreateKernelsInProgram", [](uint64_t* slots) { std::swap(slots[6], slots[7]); });
    expectVerified();
}

TEST_F(Replay, ACutKeepsTheTimestampsOfEarlierFrames) {
    ASSERT_EQ(capture(gl("timedFrames"), {"--frames", "1"}).status, 0);
    expectVerified();
    EXPECT_EQ(askJson("sql", {"SELECT count(*) AS n FROM calls WHERE function = 'glQueryCounter'"})[0]["n"], 2);
}

TEST_F(Replay, NothingComparedIsNoPass) {
    capture(gl("endsAbruptly", "exit"));
    const Outcome outcome = ask("replay", {"--verify"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("nothing to compare"));
}

TEST_F(Replay, ACrashNamesItsCallAndLeavesTheCaptureAlone) {
    capture(gl("animation", "1"));
    tamper("glReadPixels", [](uint64_t* slots) {
        slots[6] = 0x1000;
        reinterpret_cast<api::AttachmentHeader*>(slots + 8)->parameter = 20;
    });
    const std::string before = readFile(file);
    const Outcome outcome = ask("replay");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, testing::ContainsRegex("in call [0-9]+ \\(glReadPixels\\)"));
    EXPECT_TRUE(readFile(file) == before);
}

TEST_F(Replay, AHangNamesItsCall) {
    capture(cl("userEventSetByCallback"));
    tamper("clSetUserEventStatus", [](uint64_t* slots) { slots[0] = 8; });
    const Outcome outcome = ask("replay", {"--timeout", "3"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, HasSubstr("no progress for 3 s"));
}

TEST_F(Replay, AnotherDriverIsComparedWithATolerance) {
    capture(gl("clientArrays"));
    host.environment.emplace_back("GALLIUM_DRIVER=softpipe");
    const nlohmann::json report = askJson("replay", {"--verify"});
    EXPECT_EQ(report["same_driver"], false);
    EXPECT_EQ(report["compared"], 1);
    EXPECT_EQ(report["verified"], true) << report;
}

TEST_F(Replay, ABinaryThatDoesNotFitIsRebuiltFromItsSource) {
    for (const Words& program : {gl("programBinary", folder.path("gl")), cl("programBinary", folder.path("cl"))}) {
        std::filesystem::remove(file);
        capture(program);
        const nlohmann::json report = askJson("replay", {"--gpu", "polaris10"});
        EXPECT_EQ(report["problems"], 0) << report;
        EXPECT_THAT(ask("show", {lastEvent(program[0].ends_with("gl-scenarios") ? "draw" : "dispatch"), "isa"}).out,
                    HasSubstr("s_endpgm"));
    }
}

TEST_F(Replay, WhatAChipCannotDoIsReportedAndTheRestGoesOn) {
    capture(gl("withOpenCl"));
    tamper("glTexParameteri", [](uint64_t* slots) { slots[1] = 0x1234; });
    nlohmann::json report = askJson("replay", {"--gpu", "POLARIS10"});
    EXPECT_EQ(report["first_problems"][0]["text"], "glTexParameteri: raised GL_INVALID_ENUM");
    EXPECT_THAT(askJson("info")["runs"][1]["driver"].get<std::string>(), HasSubstr("Mesa"));
    EXPECT_THAT(ask("show", {lastEvent("draw"), "packets"}).out, HasSubstr("DRAW_INDEX"));
}

TEST_F(Replay, ARunThatStoppedEarlyDoesNotClaimThatLaterEventsDidNothing) {
    capture(gl("animation", "2"));
    ASSERT_EQ(ask("replay", {"--gpu", "polaris10", "--to", "1"}).status, 0);
    const Outcome outcome = ask("show", {lastEvent("draw"), "packets"});
    EXPECT_THAT(outcome.out + outcome.err, HasSubstr("the run ended early"));
}

TEST_F(Replay, AnotherMesaAddsARunOfItsOwn) {
    std::filesystem::create_directories(folder.path("patched/lib/dri"));
    const Outcome installed = run(
        {"sh", "-c",
         R"(cd "$0" && ln -s /usr/lib/*/dri/radeonsi_dri.so dri && ln -s /usr/lib/*/libEGL_mesa.so.0 /usr/lib/*/libgallium-* .)",
         folder.path("patched/lib")});
    ASSERT_EQ(installed.status, 0) << installed;
    capture(gl("rectangle"));
    host.environment.insert(host.environment.end(), {"LD_DEBUG=files", "LD_DEBUG_OUTPUT=" + folder.path("loaded")});
    EXPECT_EQ(ask("replay", {"--gpu", "hawaii", "--mesa", folder.path("patched")}).status, 0);
    EXPECT_EQ(
        run({"grep", "-rqE", "--include=loaded.*", "patched/lib/(dri/radeonsi_dri|libgallium-)", folder.path()}).status,
        0);
    EXPECT_EQ(askJson("info")["runs"][1]["name"], "hawaii-patched");
    EXPECT_THAT(ask("replay", {"--mesa", folder.path("absent")}).err, HasSubstr("is not a folder"));
    EXPECT_EQ(askJson("info")["runs"].size(), 2);
}

// One file is kept for each released version of the format. They are never made again.
TEST_F(Replay, ACaptureOfFormat1OpensWhole) {
    std::filesystem::copy(sourcePath("tests/storage/captures/format-1.gscope"), file);
    const nlohmann::json info = askJson("info");
    EXPECT_EQ(info["complete"], true);
    EXPECT_EQ(info["events"], 5);
    EXPECT_THAT(ask("calls").out,
                testing::AllOf(HasSubstr("glTexCoord2i(s=1, t=1)"), HasSubstr("clEnqueueReadBuffer(")));
    EXPECT_THAT(ask("show", {"3", "descriptors"}).out, HasSubstr("2D 1x1 R8G8B8A8_UNORM"));
    EXPECT_THAT(ask("show", {"3", "nir"}).out, HasSubstr("MESA_SHADER_FRAGMENT"));
    EXPECT_EQ(ask("check").status, 0);
    expectVerified();
}

TEST_F(Replay, InAWindow) {
    if (!std::getenv("DISPLAY")) GTEST_SKIP() << "needs an X display";
    capture(gl("animation", "3"));
    EXPECT_EQ(askJson("replay", {"--window", "--verify"})["verified"], true);
}

TEST_F(Replay, GlStateHasNamesTypesAndValues) {
    capture(gl("animation", "11"));
    const nlohmann::json state = askJson("show", {lastEvent("draw"), "state"});
    std::map<std::string, std::string> values, bound;
    for (const auto& variable : state["variables"])
        values[variable["name"]] = variable["type"].get<std::string>() + " " + variable["value"].get<std::string>();
    for (const auto& binding : state["bindings"]) bound[binding["name"]] = binding["resource"]["id"];
    EXPECT_EQ(values["shift"], "vec2 {(0, 0), (0.1, 0)}");
    EXPECT_EQ(values["turn"], "mat2 [(1, 3), (2, 4)]");
    EXPECT_EQ(bound["picture"], "texture:1");
    EXPECT_EQ(bound["Look"], "buffer:2");
    EXPECT_EQ(state["settings"]["GL_VIEWPORT"], "0, 0, 32, 32");
}

TEST_F(Replay, ATargetBeforeAndAfterADraw) {
    capture(gl("animation", "8"));
    const std::string draw = lastEvent("draw"), before = exported(draw, "color", {"--before"}),
                      after = exported(draw, "color");
    ASSERT_EQ(before.size(), 32 * 32 * 4);
    for (size_t pixel = 0; pixel < size_t{32} * 32; ++pixel) ASSERT_EQ(uint32_t(numberAt(before, pixel)), 0xff070000);
    EXPECT_NE(after, before);
    EXPECT_THAT(exported(draw, "texture:9"), HasSubstr("there is no texture:9"));
    EXPECT_THAT(exported("999", "color"), HasSubstr("there is no event 999"));
}

TEST_F(Replay, IntegerCompressedDepthStencilAndMultisampledContents) {
    capture(gl("formats"));
    const std::string draw = lastEvent("draw");
    EXPECT_EQ(exported(draw, "texture:1"), std::string("\xff\xff\x02\x00\xfd\xff\x30\x75", 8));
    EXPECT_EQ(exported(draw, "texture:2"), "8 bytes.");
    EXPECT_EQ(exported(draw, "depth"), "\x5a\xff\xff\xff");
    EXPECT_EQ(exported(draw, "color", {"--sample", "1"}), "\x33");
    EXPECT_EQ(exported(draw, "color", {"--sample", "3"}), "\x99");
}

TEST_F(Replay, ClArgumentsAndABufferBeforeAndAfter) {
    capture(cl("launches"));
    EXPECT_THAT(ask("show", {"1", "state"}).out, testing::ContainsRegex("factor +int +3"));
    EXPECT_EQ(numberAt(exported("1", "data", {"--before"}), 10), 21);
    EXPECT_EQ(numberAt(exported("1", "data"), 10), 64);
}

TEST_F(Replay, UsesListsReadersAndWriters) {
    capture(gl("sharedContexts"));
    Words uses;
    for (const auto& use : askJson("uses", {"texture:1"}))
        uses.push_back((use["writes"] ? "w " : "r ") + use["text"].get<std::string>().substr(0, 5));
    EXPECT_THAT(uses, testing::ElementsAre("w glCle", "w glDra", "r glEnd"));
}

TEST_F(Replay, CutFramesStillVerify) {
    capture(gl("animation", "40"));
    storage::CaptureFile::open(file)->database().execute(
        "INSERT INTO event_notes SELECT id, 'frame ' || frame FROM events WHERE kind = 'draw'");
    ASSERT_EQ(ask("cut", {"--frames", "32", "-o", folder.path("cut.gscope")}).status, 0);
    file = folder.path("cut.gscope");
    EXPECT_EQ(askJson("sql", {"SELECT kind, note FROM event_notes JOIN events ON id = event"}),
              nlohmann::json::parse(R"([{"kind": "draw", "note": "frame 32"}])"));
    EXPECT_EQ(askJson("sql", {"SELECT count(*) AS n FROM events WHERE kind = 'draw'"})[0]["n"], 1);
    expectVerified();
}

TEST_F(Replay, ACutLaunchVerifiesAndItsProgramRuns) {
    for (const auto& [scenario, event] : {std::pair{"launches", "1"}, {"images", "2"}}) {
        const TempFolder out;
        file = out.path("whole.gscope");
        capture(cl(scenario));
        ASSERT_EQ(ask("cut", {"--event", event, "-o", out.path("bug.c")}).status, 0);
        const Outcome built =
            run({"cc", "-std=c99", "-Wall", "-Werror", out.path("bug.c"), "-o", out.path("bug"), "-lOpenCL"});
        ASSERT_EQ(built.status, 0) << built;
        const Outcome ran = run({out.path("bug")}, host);
        EXPECT_EQ(ran.status, 0) << ran;
        EXPECT_THAT(ran.out, HasSubstr("as expected"));

        ASSERT_EQ(ask("cut", {"--event", event, "-o", out.path("one.gscope")}).status, 0);
        file = out.path("one.gscope");
        EXPECT_EQ(askJson("info")["events"], 2);
        expectVerified();
    }
}

}  // namespace gpuscope::test
