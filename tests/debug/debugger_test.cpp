// The debugger on launches that Mesa compiles. PoCL and llvmpipe, which made the captures, say what they must compute.
#include <random>

#include "inspect/debug/debug_text.h"
#include "inspect/runs/mesa_files.h"
#include "tests/capture/captured.h"

namespace gpuscope::test {
namespace {

using namespace inspect;
using namespace testing;
using enum Direction;
using enum debug::StopReason;
using Json = nlohmann::json;

constexpr const char* kNoLines = "rusticl gives kernels no line table";

class Debugged : public Captured {
protected:
    Debugged() { setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1); }

    void record(const std::string& scenario, const Words& options = {}) {
        const Outcome outcome = capture({buildPath("tests/debug-scenarios"), scenario}, options);
        ASSERT_EQ(outcome.status, 0) << outcome;
    }

    void open(uint64_t event, const std::string& chip, const debug::Triple& item) {
        session_.emplace(file);
        debugger_.emplace(*session_, EventId{event}, decode::chipNamed(chip), item);
    }

    std::vector<uint8_t> bytesOf(const std::string& buffer) {
        return debugger_->read(debugger_->locate(buffer, true).span);
    }

    // As the host's driver left it after the event.
    std::vector<uint8_t> expectedBytesOf(const std::string& buffer) {
        const DebugTarget& target = *debugger_->target();
        const Region& region = *std::ranges::find(target.regions, buffer, &Region::name);
        const auto contents = session_->contents(target.event, {region.resource});
        const auto* first = reinterpret_cast<const uint8_t*>(contents->bytes.data()) + region.offsetInResource;
        return {first, first + region.size};
    }

    // The objects that the commands print, without the launch's.
    Json script(const std::string& event, const std::string& commands, const Words& options = {"--gpu", "hawaii"}) {
        Json records = askJson("debug", Words{event, "-e", commands} + options);
        records.erase(0);
        return records;
    }

    const DebugState& state() const { return debugger_->state(); }

    std::optional<Session> session_;
    std::optional<Debugger> debugger_;
};

class DebuggedOn : public Debugged, public WithParamInterface<std::string> {
protected:
    struct Seen {
        debug::View view;
        std::vector<uint8_t> output;

        bool operator==(const Seen&) const = default;
    };

    Seen seen() { return {*state().view, bytesOf("b")}; }
};

TEST_P(DebuggedOn, SteppingBackAndForwardAgainGivesTheSameState) {
    if (usesRusticl()) GTEST_SKIP() << kNoLines;
    record("kernels");
    open(1, GetParam(), {300, 0, 0});
    Debugger& debugger = *debugger_;
    debugger.addBreakpoint("20 any");
    std::mt19937 random(GetParam().size());
    const auto below = [&](uint32_t end) { return uint32_t(random() % end); };
    int compared = 0;
    for (int turn = 0; turn < 60; ++turn) {
        SCOPED_TRACE(turn);
        switch (below(5)) {
        case 0: debugger.chooseLane(below(2), below(64)); break;
        case 1: debugger.resume(below(4) ? Forward : Backward); break;
        default: debugger.step(StepUnit::Instruction, below(3) ? Forward : Backward, below(1 << below(16)));
        }
        // Steps by line return only to where a line starts.
        const StepUnit unit = below(2) ? StepUnit::Instruction : StepUnit::Line;
        if (unit == StepUnit::Line) debugger.step(unit, Backward);
        const Seen before = seen();
        const uint64_t count = 1 + below(unit == StepUnit::Line ? 4 : 1 << below(16));
        debugger.step(unit, Backward, count);
        if (state().stop.reason == Start) continue;
        const Seen earlier = seen();
        ASSERT_LT(earlier.view.time, before.view.time);
        debugger.step(unit, Forward, count);
        ASSERT_TRUE(seen() == before);
        debugger.step(unit, Backward, count);
        ASSERT_TRUE(seen() == earlier);
        ++compared;
    }
    EXPECT_GT(compared, 30);

    // All that going back and forth has left no trace, in scratch memory and atomics either.
    debugger.removeBreakpoint(1);
    debugger.resume(Forward);
    EXPECT_EQ(state().stop.reason, LaunchEnded);
    EXPECT_EQ(bytesOf("b"), expectedBytesOf("b"));
    debugger.chooseItem({state().view->item[0] ^ 512, 0, 0});
    EXPECT_THAT(bytesOf("b"), Each(0));
}

TEST_P(DebuggedOn, AComputeShaderReadsWhatEarlierDispatchesAndDrawsWrote) {
    record("shaders");
    open(std::stoull(lastEvent("dispatch")), GetParam(), {17, 9, 0});
    Debugger& debugger = *debugger_;
    EXPECT_THAT(debugger.target()->notes, Contains(HasSubstr("drawn is derived")));
    EXPECT_THAT([&] { debugger.step(StepUnit::Line, Forward); },
                ThrowsMessage<std::runtime_error>(HasSubstr("no line table")));
    EXPECT_EQ(valueText(debugger, debugger.evaluate("bias")), "70000");

    const std::string& buffer = debugger.target()->regionAt(debugger.locate("Sums", true).span.address)->resource;
    const Writers writers = debugger.findWriters(debugger.target()->byteOf(buffer, 256 + 4 * (20 * 32 + 3) + 1));
    EXPECT_EQ(writers.count, 1U);
    EXPECT_EQ(state().view->item, (debug::Triple{3, 20, 0}));
    debugger.resume(Forward);
    EXPECT_EQ(bytesOf("Sums"), expectedBytesOf("Sums"));
    EXPECT_EQ(bytesOf("Ids"), expectedBytesOf("Ids"));
}

INSTANTIATE_TEST_SUITE_P(Chips, DebuggedOn, Values("pitcairn", "hawaii", "polaris10", "vega10"),
                         [](const auto& instance) { return instance.param; });

TEST_F(Debugged, BreakpointsAndWatchpointsStopInBothDirections) {
    if (usesRusticl()) GTEST_SKIP() << kNoLines;
    record("kernels", {"--direct", "--gpu", "hawaii"});
    const Json said = script("1",
                             "break 12; continue 3; print b[gid]; reverse-continue; delete;"
                             "watch b[700] if b[700] % 5 == 0; continue; print b[700] % 5; rc; delete;"
                             "break 4 if gid == 900; c; reverse-finish; si; finish; delete;"
                             "rwatch shared[3]; c; who shared[3]; delete;"
                             "who b[4095]; start; watch exec; c",
                             {"--item", "300"});
    ASSERT_EQ(said.size(), 24U) << said.dump(1);
    EXPECT_EQ(said[1]["line"], 12);
    EXPECT_EQ(said[1]["item"][0], 300);
    EXPECT_EQ(said[2]["type"], "uint");
    EXPECT_EQ(said[3]["pc"], said[1]["pc"]);
    EXPECT_LT(said[3]["time"], said[1]["time"]);

    EXPECT_EQ(said[6]["access"]["item"][0], 700);
    EXPECT_EQ(said[6]["access"]["line"], 18);
    EXPECT_EQ(said[7]["value"], 0);
    EXPECT_EQ(said[8]["pc"], said[6]["access"]["pc"]) << "backward, it stops before the write";
    EXPECT_EQ(said[8]["time"], said[6]["time"].get<int>() - 1);

    EXPECT_EQ(said[11]["function"], "twist");
    EXPECT_EQ(said[11]["item"][0], 900);
    EXPECT_THAT(said[12]["instruction"].get<std::string>(), StartsWith("s_swappc_b64"));
    EXPECT_EQ(said[14]["offset"], said[12]["offset"].get<int>() + 4);

    EXPECT_EQ(said[17]["item"][0], 896 + 66) << "(66 + 65) % 128 is 3";
    EXPECT_EQ(said[18]["item"][0], 896 + 3);
    EXPECT_EQ(said[18]["line"], 12);
    EXPECT_THAT(said[20]["count"].get<int>(), AnyOf(1024, 16)) << "LLVM may have one lane add for its wave";
    EXPECT_EQ(said[20]["line"], 20);
    EXPECT_EQ(said[23]["stop"], "watchpoint");
    EXPECT_TRUE(said[23]["changed"].contains("exec"));
}

TEST_F(Debugged, TheProfileCountsLanesTransactionsAndBankConflicts) {
    if (usesRusticl()) GTEST_SKIP() << kNoLines;
    record("kernels");
    const Json lines = script("2", "profile")[0]["lines"];
    const auto count = [&](int line, const char* name) {
        for (const Json& each : lines)
            if (each["line"] == line) return each[name].get<int>() / 4;  // For one wave.
        return -1;
    };
    // Of 64 words in a row, every fourth word, and two neighbours; and of five words a line apart.
    EXPECT_EQ(count(25, "transactions") - count(25, "accesses"), 4 - 1);
    EXPECT_EQ(count(26, "transactions"), 16);
    EXPECT_EQ(count(26, "fewest_transactions"), 4);
    EXPECT_EQ(count(27, "transactions"), 1);
    EXPECT_EQ(count(30, "transactions"), 5);
    EXPECT_EQ(count(30, "active_lanes"), 5 * count(30, "vector_executions"));
    // In each half of the wave: no bank twice, 16 banks twice, one bank with 8 words, and one word for all.
    EXPECT_EQ(count(25, "bank_conflicts"), 0);
    EXPECT_EQ(count(26, "bank_conflicts"), 2 * 1);
    EXPECT_EQ(count(27, "bank_conflicts"), 2 * 7);
    EXPECT_EQ(count(28, "bank_conflicts"), 0);
    EXPECT_EQ(count(28, "lds_passes"), 2);
}

TEST_F(Debugged, AFaultAndARunawayKernelAreShownAtTheirInstructions) {
    if (usesRusticl()) GTEST_SKIP() << kNoLines;
    host.environment.emplace_back("GPUSCOPE_VGPU_INSTRUCTION_LIMIT=100000");
    capture({buildPath("tests/debug-scenarios"), "alone", "stray"}, {"--direct", "--gpu", "vega10"});
    const Json stray = script("0", "continue; print b[199]; stepi; reverse-stepi; stepi; profile", {});
    EXPECT_EQ(stray[0]["stop"], "fault");
    EXPECT_EQ(stray[0]["item"][0], 200);
    EXPECT_EQ(stray[0]["line"], 32);
    EXPECT_THAT(stray[0]["instruction"].get<std::string>(), StartsWith("global_store_dword"));
    EXPECT_EQ(stray[1]["value"], 0) << "no lane of the faulting instruction has written";
    EXPECT_EQ(stray[2]["stop"], "fault");
    EXPECT_EQ(stray[4]["time"], stray[0]["time"]);
    EXPECT_EQ(stray[5]["complete"], false);

    file = folder.path("endless.gscope");
    capture({buildPath("tests/debug-scenarios"), "alone", "endless"}, {"--direct", "--gpu", "pitcairn"});
    const Outcome endless = ask("debug", {"0", "-e", "limit 50000; continue"});
    EXPECT_EQ(endless.status, 1);
    EXPECT_THAT(endless.out, AllOf(HasSubstr("may never end"),
                                   HasSubstr("Work-item 70,0,0: group 0,0,0, wave 1, lane 6"), HasSubstr("line 34")));
}

TEST_F(Debugged, InputThatTheChipFailedToMakeComesFromTheHost) {
    record("kernels");
    host.environment.emplace_back("GPUSCOPE_VGPU_INSTRUCTION_LIMIT=1000");
    EXPECT_THAT(ask("debug", {"2", "-e", "print b[4095]"}).out,
                AllOf(HasSubstr("Earlier work failed on the chip"), HasSubstr("The input in b is derived"),
                      HasSubstr("b[4095] = 1024")));
}

TEST_F(Debugged, TheLaunchIsTheProgramsAndNotTheDrivers) {
    record("samples");
    open(std::stoull(lastEvent("dispatch")), "vega10", {});
    EXPECT_EQ(debugger_->target()->summary(), "main on vega10: 6x5x1 work-items in groups of 3x5x1");
}

TEST_F(Debugged, ExpressionsAreThoseOfC) {
    record("kernels");
    open(0, "polaris10", {130, 0, 0});
    debugger_->resume(Forward);
    for (const auto& [expression, expected] : std::initializer_list<std::pair<const char*, const char*>>{
             {"gid * 10 + lid.x", "1302"},
             {"a[gid] == 391 && a[127] == 0", "1"},
             {"*(a + gid + 1) - 400", "-6"},
             {"1 + 2 << 3 | 1", "25"},
             {"-7 / 2 + -7 % 2", "-4"},
             {"((uchar*)&a[gid])[1]", "1"},
             {"((uint4*)a)[32]", "{385 388 391 394}"},
             {"((uint4*)a)[32].z", "391"},
             {"&a[9] - a", "9"},
             {"(float)rounds / 8 + 0.25", "150.25"},
             {"(int)2.9 + (char)0x1ff", "1"},
             {"$exec == -1 && active", "1"},
             {"0 && 1 / 0", "0"},
             {"1 / 0", "division by zero"},
             {"v200", "the kernel has v0 to"},
             {"v0[64]", "there is no lane 64"},
             {"s[2:9]", "name one register or a pair"},
             {"*(int*)8", "no buffer is at 0x8"},
             {"sum", "there is no register, argument or buffer 'sum'"},
             {"(1 + 2", "expected ')' at the end"},
             {"1.5 & 1", "'&' does not take floats"},
         }) {
        std::string text;
        try {
            text = valueText(*debugger_, debugger_->evaluate(expression));
            EXPECT_EQ(text, expected) << expression;
        } catch (const std::runtime_error& error) {
            EXPECT_THAT(error.what(), StartsWith(expected)) << expression;
        }
    }
    std::string nested = "0";
    for (int level = 0; level < 200; ++level) nested = "a[" + nested + "]";
    EXPECT_EQ(valueText(*debugger_, debugger_->evaluate(nested)), "0");
}

TEST_F(Debugged, ScriptsComeFromAFileOrAPipeAndEndAtAnError) {
    record("shaders");
    const std::string event = lastEvent("dispatch");
    const std::string commands =
        "\xef\xbb\xbf# A comment; with a semicolon\r\n\r\nbreak ds_write_b32\r\nc\r\nsi\r\nx/2u lds\r\nlanes/d "
        "lid.x\r\n";
    const Outcome fromFile = ask("debug", {event, "-x", folder.write("commands", commands)});
    EXPECT_THAT(fromFile.out, ContainsRegex("lds\\[0\\] +[0-9]+\\* +[0-9]+\\*\n"));
    EXPECT_THAT(fromFile.out, HasSubstr("lane 48  0   1   2"));
    host.input = commands + "frobnicate\nquit\n";
    const Outcome piped = ask("debug", {event});
    EXPECT_EQ(piped.out, fromFile.out);
    EXPECT_EQ(piped.status, 2);
    EXPECT_THAT(piped.err, HasSubstr("frobnicate: there is no such command"));

    EXPECT_THAT(ask("debug", {event, "--item", "32"}).err, HasSubstr("the launch has 0,0,0 to 31,31,0"));
    EXPECT_THAT(ask("debug", {lastEvent("draw")}).err, HasSubstr("is no kernel launch"));
    EXPECT_THAT(ask("debug", {event, "--gpu", "navi10"}).err, HasSubstr("runs on pitcairn, hawaii, polaris10, vega10"));
}

}  // namespace
}  // namespace gpuscope::test
