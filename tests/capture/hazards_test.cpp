// Ordinary programs of the kinds that have broken other capture tools.
#include <filesystem>

#include "tests/capture/captured.h"

namespace gpuscope::test {

using Hazard = Captured;

static Words pluginHost(const std::string& how) {
    return {buildPath("tests/plugin-host"), buildPath("tests/libgl-plugin.so"), how};
}

TEST_F(Hazard, CallsOnlyThroughDlsym) { expectFaithful(pluginHost("symbols")); }
TEST_F(Hazard, LocalPlugin) { expectFaithful(pluginHost("local")); }
TEST_F(Hazard, GlobalPlugin) { expectFaithful(pluginHost("global")); }
TEST_F(Hazard, DeepBoundPlugin) { expectFaithful(pluginHost("deep")); }

TEST_F(Hazard, CoherentMappingAlsoFromAnotherThread) { expectFaithful(gl("coherentMapping")); }
TEST_F(Hazard, CoherentMappingWithExplicitFlush) { expectFaithful(gl("coherentWithExplicitFlush")); }
TEST_F(Hazard, MappedBufferDeletedAndItsNameReused) { expectFaithful(gl("mappedNameReused")); }
TEST_F(Hazard, ReadBackThroughACoherentMapping) { expectFaithful(gl("coherentReadBack")); }
TEST_F(Hazard, BufferOnTheProgramsOwnMemory) { expectFaithful(gl("pinnedMemory")); }
TEST_F(Hazard, MappingAcrossFrames) { expectFaithful(gl("mappingAcrossFrames")); }
TEST_F(Hazard, FaultHandlerInstalledBeforeAMapping) { expectFaithful(gl("ownFaultHandler", "before")); }
TEST_F(Hazard, FaultHandlerInstalledAfterAMapping) { expectFaithful(gl("ownFaultHandler", "after")); }

TEST_F(Hazard, ClientArraysEndingAtAGuardPage) { expectFaithful(gl("clientArrays")); }
TEST_F(Hazard, InstancedClientArraysInEs) { expectFaithful(gl("clientArraysInEs")); }
TEST_F(Hazard, UnpackLengthsAndSkipsCompressedToo) { expectFaithful(gl("unpackState")); }
TEST_F(Hazard, BadPointersThatTheDriverRejects) { expectFaithful(gl("rejectedBadPointers")); }
TEST_F(Hazard, QueryResultFeedsADraw) { expectFaithful(gl("queryFeedsDraw")); }

// llvmpipe binds a black texture, so a virtual chip is the driver for both the program and the replay.
TEST_F(Hazard, PbufferBoundAsATexture) {
    ASSERT_EQ(capture(gl("pbufferAsTexture"), {"--direct", "--gpu", "hawaii"}).status, 0);
    const Outcome replayed =
        gpuscope({"run", "--gpu", "hawaii", "--", buildPath("bin/gpuscope"), "replay", file, "--verify"});
    EXPECT_THAT(replayed.out, HasSubstr("Verified. Compared exactly")) << replayed;
}

TEST_F(Hazard, WindowOfGbm) {
    host.environment.insert(host.environment.end(), {"PIGLIT_PLATFORM=gbm", "WAFFLE_GBM_DEVICE=/dev/dri/renderD128"});
    capture({kPiglit + "/bin/gl-1.0-scissor-polygon", "-auto"}, {"--direct", "--gpu", "hawaii"});
    EXPECT_THAT(ask("calls", {"--grep", "^eglGetPlatformDisplay"}).out, HasSubstr("EGL_PLATFORM_GBM"));
    expectVerified();
}

constexpr const char* kNoAccumulation = "the X server has no visual with an accumulation buffer";

static bool hasAccumulationBuffer() {
    return run(gl("accumulatesInLists")).err.find("a visual with an accumulation buffer") == std::string::npos;
}

// These need a window, which EGL's pbuffers stand in for.
TEST_F(Hazard, FrontAndAccumulationBuffers) {
    if (!std::getenv("DISPLAY")) GTEST_SKIP() << "there is no X server";
    host.environment.emplace_back("PIGLIT_PLATFORM=glx");
    for (const char* test : {"gl-1.0-drawbuffer-modes", "fbo-sys-blit", "clear-accum"}) {
        if (test == std::string_view("clear-accum") && !hasAccumulationBuffer()) GTEST_SKIP() << kNoAccumulation;
        SCOPED_TRACE(test);
        std::filesystem::remove(file);
        expectFaithful({kPiglit + "/bin/" + test, "-auto"});
    }
}

TEST_F(Hazard, AccumulationInDisplayLists) {
    if (!std::getenv("DISPLAY")) GTEST_SKIP() << "there is no X server";
    if (!hasAccumulationBuffer()) GTEST_SKIP() << kNoAccumulation;
    expectFaithful(gl("accumulatesInLists"));
    // What is only compiled is no event.
    EXPECT_EQ(askJson("sql", {"SELECT kind FROM events WHERE kind IN ('clear', 'copy')"}).size(), 1);
    // The square has moved off this pixel, so its alpha is halved.
    const nlohmann::json history = askJson("history", {lastEvent("draw"), "--pixel", "5,5"});
    EXPECT_NEAR(history.back()["after"]["color"][3].get<double>(), 0.5, 0.01);

    ASSERT_EQ(ask("cut", {"--frames", "2", "-o", folder.path("cut.gscope")}).status, 0);
    file = folder.path("cut.gscope");
    expectVerified();
}

TEST_F(Hazard, NoFrames) {
    expectFaithful(gl("rectangle"));
    EXPECT_EQ(askJson("info")["frames"], 0);
}

TEST_F(Hazard, ForkWithoutExec) {
    expectFaithful(gl("forks"));
    EXPECT_THAT(ask("calls", {"--process", "1", "--grep", "glRectf"}).out,
                testing::AllOf(HasSubstr("x1=-0.5"), Not(HasSubstr("x1=-1"))));
}

TEST_F(Hazard, ForkAndExec) {
    expectFaithful(gl("forks", "exec"));
    EXPECT_EQ(askJson("info")["processes"][1]["command"], "child rectangle");
}

TEST_F(Hazard, LauncherThatExitsFirst) {
    const Outcome outcome =
        capture({"sh", "-c", "(sleep 0.3; \"$0\" rectangle) & exit 4", buildPath("tests/gl-scenarios")});
    EXPECT_EQ(outcome.status, 4);
    EXPECT_EQ(outcome.out, run(gl("rectangle"), host).out);
    expectVerified();
}

TEST_F(Hazard, SharedContextsOnTwoThreads) {
    expectFaithful(gl("sharedContexts"));
    for (const char* context : {"1", "2"})
        EXPECT_THAT(ask("calls", {"--context", context, "--grep", "^glGen(Frame|Vertex)"}).out,
                    testing::AllOf(HasSubstr("glGenFramebuffers"), HasSubstr("arrays={1}")));
    EXPECT_THAT(ask("events", {"--thread", "1"}).out,
                testing::AllOf(HasSubstr("glDrawArrays"), Not(HasSubstr("glEnd"))));
}

TEST_F(Hazard, CachedGlBinary) {
    expectFaithful(gl("programBinary", folder.path("cache")));
    EXPECT_EQ(ask("calls", {"--grep", "glShaderSource"}).out, "");
}

TEST_F(Hazard, UnknownExtensionPassesThroughAndIsFlagged) {
    expectFaithful(gl("unknownExtension"));
    EXPECT_THAT(ask("info").out, HasSubstr("calls to glNotInAnyRegistryXYZ pass through unrecorded"));
}

TEST_F(Hazard, GlAndClShareOneTimeline) {
    expectFaithful(gl("withOpenCl"));
    Words functions;
    for (const auto& event : askJson("events")) functions.push_back(event["function"]);
    EXPECT_THAT(functions,
                testing::ElementsAre("glClear", "clEnqueueReadBuffer", "glTexImage2D", "glEnd", "glReadPixels"));
}

TEST_F(Hazard, CachedClBinaryAndABuildCallback) {
    expectFaithful(cl("programBinary", folder.path("cache")));
    EXPECT_EQ(ask("calls", {"--grep", "WithSource"}).out, "");
}

TEST_F(Hazard, UserEventThatACallbackSets) { expectFaithful(cl("userEventSetByCallback")); }
TEST_F(Hazard, DependenciesAcrossOutOfOrderQueues) { expectFaithful(cl("queues")); }
TEST_F(Hazard, ReadsThatDoNotBlock) { expectFaithful(cl("readsThatDoNotBlock")); }
TEST_F(Hazard, HostAccessFlagsAndSubBuffers) { expectFaithful(cl("hostAccess")); }
TEST_F(Hazard, LinkedListInCoarseSvm) { expectFaithful(cl("linkedListInSvm")); }
TEST_F(Hazard, LinkedListInFineSvm) { expectFaithful(cl("linkedListInSvm", "fine")); }
TEST_F(Hazard, DevicePartitionedByCounts) { expectFaithful(cl("subDevice")); }

TEST_F(Hazard, SpirVOnRusticl) {
    host.environment = {"OCL_ICD_VENDORS=/etc/OpenCL/vendors/rusticl.icd", "RUSTICL_ENABLE=llvmpipe"};
    if (run(cl("spirV"), host).err == "failed: the device takes SPIR-V\n")
        GTEST_SKIP() << "this rusticl takes no SPIR-V";
    expectFaithful(cl("spirV"));
    EXPECT_THAT(ask("show", {lastEvent("dispatch"), "state"}).out, HasSubstr("store"));
}

TEST_F(Hazard, ImagesAndSamplers) { expectFaithful(cl("images")); }

TEST_F(Hazard, IncludedHeadersTravelWithTheCapture) {
    std::filesystem::create_directories(folder.path("include/deep"));
    folder.write("include/outer.h", "#include \"deep/middle.h\"\n");
    folder.write("include/deep/middle.h", "  #  include \"inner.h\"\r\n");
    folder.write("include/deep/inner.h", "#define ANSWER 42\n");
    ASSERT_EQ(capture(cl("includesHeader", folder.path("include"))).status, 0);
    std::filesystem::remove_all(folder.path("include"));
    expectVerified();
}

// The guest reaches OpenCL in two ways, and either is enough.
TEST_F(Hazard, LoaderWithNoLayers) {
    ASSERT_EQ(capture(Words{"env", "-u", "OPENCL_LAYERS"} + cl("launches")).status, 0);
    EXPECT_EQ(askJson("info")["events"], 4);
    expectVerified();
}

TEST_F(Hazard, LayerAlone) {
    ASSERT_EQ(capture(Words{"env", "-u", "LD_PRELOAD"} + cl("launches")).status, 0);
    EXPECT_EQ(askJson("info")["events"], 4);
    expectVerified();
}

}  // namespace gpuscope::test
