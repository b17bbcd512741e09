// Times the debugger's commands on one launch, from the request to the whole state of the wave.
// Usage: debug_bench CAPTURE EVENT
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <chrono>

#include "inspect/debug/debugger.h"

namespace {

using namespace gpuscope;
using namespace inspect;
using enum Direction;

void measure(std::string_view name, int times, const std::function<void()>& command) {
    std::vector<double> taken;
    for (int time = 0; time < times; ++time) {
        const auto start = std::chrono::steady_clock::now();
        command();
        taken.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::ranges::sort(taken);
    fmt::print("{:52} {:9.2f} ms", name, taken[taken.size() / 2]);
    times > 1 ? fmt::print(", the longest of {} {:.2f} ms\n", times, taken.back()) : fmt::print("\n");
}

void measureAll(Session& session, EventId event) {
    std::optional<Debugger> debugger;
    measure("Open", 1, [&] { debugger.emplace(session, event, decode::chipNamed("hawaii")); });
    const DebugTarget& target = *debugger->target();
    fmt::print("{}\n", target.summary());
    measure("Choose the last work-item", 1,
            [&] { debugger->chooseItem({target.endItem[0] - 1, target.endItem[1] - 1, target.endItem[2] - 1}); });
    measure("Step to the end of its wave", 1, [&] { debugger->step(StepUnit::Instruction, Forward, UINT64_MAX); });
    measure("Step back an instruction", 500, [&] { debugger->step(StepUnit::Instruction, Backward); });
    measure("Step back a line", 200, [&] { debugger->step(StepUnit::Line, Backward); });
    measure("Step a line", 200, [&] { debugger->step(StepUnit::Line, Forward); });
    measure("Step an instruction", 500, [&] { debugger->step(StepUnit::Instruction, Forward); });
    measure("Continue to the end of the launch", 1, [&] { debugger->resume(Forward); });
    fmt::print("That was {} instructions of waves\n", debugger->state().view->time);
    measure("Step back from there", 1, [&] { debugger->step(StepUnit::Instruction, Backward); });
    const Region& output = *std::ranges::find(target.regions, true, &Region::isWritable);
    measure("Find who wrote a byte in the middle of the output", 1,
            [&] { debugger->findWriters({debug::Space::Global, output.address + output.size / 2, 1}); });
    measure("Step back an instruction from there", 500, [&] { debugger->step(StepUnit::Instruction, Backward); });
    measure("Profile the work-group", 1, [&] { debugger->profile(true); });
    measure("Profile the launch", 1, [&] { debugger->profile(false); });
    // It has the compiler's too, so the engine's own is at most that.
    debugger.reset();
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    fmt::print("The largest worker took {} MiB\n", usage.ru_maxrss / 1024);
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    Session session(argv[1]);
    measureAll(session, EventId{std::stoull(argv[2])});
}
