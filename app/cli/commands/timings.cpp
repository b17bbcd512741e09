// `gpuscope timings`: how long each event takes on this machine.
#include "inspect/draws/observations.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "app/cli/with_progress.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file;
    std::optional<std::string> trace;
    std::optional<uint32_t> top;
    uint32_t repeats = 3;
    bool json = false;
};

int printTimings(const Arguments& arguments) {
    if (!arguments.repeats) throw std::runtime_error("--repeat takes at least 1");
    inspect::Session session(arguments.file);
    std::optional<inspect::NewFile> trace;
    if (arguments.trace) trace.emplace(*arguments.trace);
    std::vector<inspect::EventTime> times =
        withProgress(session, [&] { return inspect::timeEvents(session, arguments.repeats); });
    if (trace) inspect::writeTrace(session, times, *trace);
    uint64_t total = 0;
    for (const inspect::EventTime& time : times) total += time.nanoseconds;
    const size_t count = times.size();
    if (arguments.top) {
        std::ranges::stable_sort(times, std::greater(), &inspect::EventTime::nanoseconds);
        times.resize(std::min<size_t>(count, *arguments.top));
    }
    if (arguments.json) {
        JsonList list;
        for (const auto& [event, nanoseconds] : times)
            list.add({{"event", event.id},
                      {"call", event.call},
                      {"frame", event.frame},
                      {"kind", event.kind},
                      {"function", event.function},
                      {"nanoseconds", nanoseconds}});
        list.finish();
        return kDone;
    }
    Table table({">Event", ">Frame", ">Microseconds", ">Share", "Function"});
    for (const auto& [event, nanoseconds] : times)
        table.add({std::to_string(uint64_t(event.id)), std::to_string(event.frame),
                   fmt::format("{:.1f}", double(nanoseconds) / 1000),
                   fmt::format("{:.1f}%", 100 * double(nanoseconds) / double(std::max<uint64_t>(total, 1))),
                   event.function});
    if (!trace || arguments.top) table.print();
    fmt::print("{} events took {:.3f} ms on this machine's device.\n", count, double(total) / 1e6);
    return kDone;
}

}  // namespace

void declareTimings(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command timings = root.subcommand("timings", "Measure each event on this machine's device");
    timings.option("FILE", arguments->file, "The capture").required();
    timings.option("--top", arguments->top, "Only the slowest events, the slowest first").valueName("N");
    timings.option("--repeat", arguments->repeats, "Keep the shortest time of this many replays (3)").valueName("N");
    timings.option("-o,--output", arguments->trace, "Write a new .json trace that Perfetto opens").valueName("FILE");
    timings.flag("--json", arguments->json, "Print JSON");
    timings.action([arguments] { return printTimings(*arguments); });
}

}  // namespace gpuscope::cli
