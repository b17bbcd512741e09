// `gpuscope calls` and `gpuscope events`. Both may print millions of lines, so they stream.
#include <fmt/format.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "inspect/session/call_listing.h"
#include "inspect/session/session.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file;
    inspect::CallFilter filter;
    bool json = false;
};

void printCalls(const Arguments& arguments) {
    const auto file = storage::CaptureFile::open(arguments.file);
    inspect::CallPrinter printer(*file);
    if (arguments.json) {
        JsonList list;
        inspect::forEachCall(printer, arguments.filter, [&](const replay::RecordedCall& call, std::string_view text) {
            const api::RecordHeader& header = call.record.header();
            list.add({{"id", call.number},
                      {"process", printer.reader().processOf(call)},
                      {"thread", header.thread},
                      {"context", header.context},
                      {"function", printer.reader().functionName(call)},
                      {"text", text}});
        });
        return list.finish();
    }
    const bool severalThreads = file->database().value<int>("SELECT count(*) FROM threads") > 1;
    std::string out;
    inspect::forEachCall(printer, arguments.filter, [&](const replay::RecordedCall& call, std::string_view text) {
        const fmt::format_int number(call.number);
        out.assign(number.data(), number.size()) += ' ';
        if (severalThreads) out += fmt::format("@{} ", call.record.header().thread);
        (out += text) += '\n';
        if (fwrite_unlocked(out.data(), 1, out.size(), stdout) != out.size())
            throw std::runtime_error("cannot write the listing");
    });
}

std::string groupPath(const std::map<int64_t, inspect::DebugGroup>& groups, std::optional<int64_t> id) {
    constexpr size_t kLongestPath = 4096;
    std::string path;
    for (auto group = groups.end(); id && (group = groups.find(*id)) != groups.end(); id = group->second.parent) {
        if (path.size() > kLongestPath) return "... / " + path;
        path.insert(0, group->second.name.substr(0, kLongestPath) + (path.empty() ? "" : " / "));
    }
    return path;
}

void printEvents(const Arguments& arguments) {
    constexpr size_t kBatch = 4096;
    const inspect::Session session(arguments.file);
    const auto groups = session.debugGroups();
    inspect::CallPrinter printer(session.file());
    std::optional<JsonList> list;
    arguments.json ? void(list.emplace()) : fmt::print("{:>7} {:>6} {:>8}  {}\n", "Event", "Frame", "Call", "Kind");
    uint64_t shown = 0;
    for (uint64_t first = arguments.filter.from; first < session.eventCount() && shown < arguments.filter.count;
         first += kBatch) {
        for (const inspect::Event& event : session.events(storage::EventId{first}, kBatch)) {
            if (!arguments.filter.origins.admit(event.process, event.thread, event.context) ||
                shown++ >= arguments.filter.count)
                continue;
            const std::string group = groupPath(groups, event.debugGroup), text = printer.line(event.call);
            if (list) {
                list->add({{"id", event.id},
                           {"kind", event.kind},
                           {"call", event.call},
                           {"function", event.function},
                           {"frame", event.frame},
                           {"process", event.process},
                           {"thread", event.thread},
                           {"context", event.context},
                           {"group", group},
                           {"text", text}});
                continue;
            }
            std::string suffix;
            if (!group.empty()) inspect::appendQuoted(suffix = "  in ", group);
            fmt::print("{:>7} {:>6} {:>8}  {:<9}{}{}\n", uint64_t(event.id), event.frame, uint64_t(event.call),
                       event.kind, text, suffix);
        }
    }
    if (list) list->finish();
}

std::shared_ptr<Arguments> declareCommon(const Command& command, const std::string& what) {
    auto arguments = std::make_shared<Arguments>();
    command.option("FILE", arguments->file, "The capture").required();
    command.option("--from", arguments->filter.from, "The first " + what).valueName("N");
    command.option("--count", arguments->filter.count, "Stop after so many").valueName("N");
    command.option("--process", arguments->filter.origins.process, "Only this process's").valueName("N");
    command.option("--thread", arguments->filter.origins.thread, "Only this thread's").valueName("N");
    command.option("--context", arguments->filter.origins.context, "Only this GL context's").valueName("N");
    command.flag("--json", arguments->json, "Print JSON");
    return arguments;
}

}  // namespace

void declareListings(const Command& root) {
    const Command calls = root.subcommand("calls", "List a capture's calls");
    const auto callArguments = declareCommon(calls, "call");
    calls.option("--grep", callArguments->filter.pattern, "Only those whose text matches").valueName("REGEX");
    calls.action([callArguments] {
        printCalls(*callArguments);
        return kDone;
    });

    const Command events = root.subcommand("events", "List the calls that make the GPU work");
    events.action([arguments = declareCommon(events, "event")] {
        printEvents(*arguments);
        return kDone;
    });
}

}  // namespace gpuscope::cli
