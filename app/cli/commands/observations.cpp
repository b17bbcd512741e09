// `gpuscope timings` and `gpuscope messages`.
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

// Indents each line, and keeps the program's control characters from the terminal.
std::string indented(const std::string& text) {
    std::string out = text.empty() ? "" : "\n    ";
    for (const char c : text) out += c == '\n' ? "\n    " : std::string(1, std::iscntrl(uint8_t(c)) ? ' ' : c);
    return out;
}

int printMessages(const Arguments& arguments) {
    inspect::Session session(arguments.file);
    const auto messages = withProgress(session, [&] { return inspect::collectMessages(session); });
    JsonList list;
    for (const inspect::CallMessage& message : messages) {
        const char* kind = replay::kMessageKindNames[size_t(message.kind)];
        if (arguments.json)
            list.add({{"call", message.call},
                      {"event", message.event ? Json(*message.event) : Json()},
                      {"function", message.function},
                      {"kind", kind},
                      {"error", message.isError},
                      {"code", message.code},
                      {"text", message.text}});
        else
            fmt::print("{}call {}, {}: {}{}\n",
                       message.event ? fmt::format("event {}, ", uint64_t(*message.event)) : "", message.call,
                       message.function, message.code.empty() ? kind : message.code, indented(message.text));
    }
    if (arguments.json)
        list.finish();
    else if (messages.empty())
        fmt::print("No errors, debug messages or build logs.\n");
    return std::ranges::any_of(messages, &inspect::CallMessage::isError) ? kFoundSomething : kDone;
}

}  // namespace

void declareObservations(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command timings = root.subcommand("timings", "Measure each event on this machine's device");
    timings.option("FILE", arguments->file, "The capture").required();
    timings.option("--top", arguments->top, "Only the slowest events, the slowest first").valueName("N");
    timings.option("--repeat", arguments->repeats, "Keep the shortest time of this many replays (3)").valueName("N");
    timings.option("-o,--output", arguments->trace, "Write a new .json trace that Perfetto opens").valueName("FILE");
    timings.flag("--json", arguments->json, "Print JSON");
    timings.action([arguments] { return printTimings(*arguments); });

    const Command messages = root.subcommand("messages", "List API errors, debug messages and build logs");
    messages.option("FILE", arguments->file, "The capture").required();
    messages.flag("--json", arguments->json, "Print JSON");
    messages.action([arguments] { return printMessages(*arguments); });
}

}  // namespace gpuscope::cli
