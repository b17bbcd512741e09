// `gpuscope diff A B`: two events, runs, captures or shaders.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/commands/diff_shaders.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "inspect/diff/event_diff.h"

namespace gpuscope::cli {
namespace {

using inspect::Difference;
using inspect::DiffSection;

struct Arguments {
    std::string before, after;
    uint64_t mostEvents = 10;
    ShaderDiffOptions shaders;
    bool json = false;
};

Json eventJson(const inspect::EventDifferences& pair) {
    const auto id = [](const std::optional<inspect::Event>& event) { return event ? Json(event->id) : Json(); };
    Json json{{"a", id(pair.before)}, {"b", id(pair.after)}, {"differences", Json::array()}};
    for (const Difference& each : pair.differences) {
        json["differences"].push_back(
            {{"section", nameOf(each.section)}, {"subject", each.subject}, {"a", each.before}, {"b", each.after}});
    }
    return json;
}

void printSection(DiffSection section, const std::vector<Difference>& differences) {
    Table table({std::string(nameOf(section)), "A", "B"});
    bool hasHeading = false;
    for (const Difference& each : differences) {
        if (each.section != section) continue;
        if (section != DiffSection::Calls) {
            table.add({each.subject, each.before.value_or("-"), each.after.value_or("-")});
            continue;
        }
        if (!std::exchange(hasHeading, true)) fmt::print("  calls\n");
        if (each.before) fmt::print("  - {}\n", *each.before);
        if (each.after) fmt::print("  + {}\n", *each.after);
    }
    table.print("  ");
}

void printEvent(const inspect::EventDifferences& pair) {
    const auto title = [](const inspect::Event& event) {
        return fmt::format("event {} ({})", uint64_t(event.id), event.function);
    };
    if (pair.before && pair.after) {
        fmt::print("A {}, B {}\n", title(*pair.before), title(*pair.after));
    } else if (pair.before || pair.after) {
        fmt::print("only {} has {}\n", pair.before ? "A" : "B", title(pair.before ? *pair.before : *pair.after));
    } else {
        fmt::print("outside any event\n");
    }
    for (uint8_t section = 0; section <= uint8_t(DiffSection::Constants); ++section) {
        printSection(DiffSection(section), pair.differences);
    }
}

int run(const Arguments& arguments) {
    if (arguments.mostEvents == 0) throw std::runtime_error("--limit must be at least 1");
    const inspect::DiffSide before = inspect::parseDiffSide(arguments.before);
    const inspect::DiffSide after = inspect::parseDiffSide(arguments.after);
    if (arguments.shaders.applyTo(before, after)) return diffShaders(before, after, arguments.shaders, arguments.json);
    const inspect::CaptureDifferences found = inspect::compareSides(before, after, arguments.mostEvents);
    if (arguments.json) {
        Json json{{"compared", found.eventsCompared},
                  {"stopped_early", found.stoppedEarly},
                  {"notes", found.notes},
                  {"events", Json::array()}};
        for (const inspect::EventDifferences& pair : found.events) json["events"].push_back(eventJson(pair));
        printJson(json);
    } else {
        for (const std::string& note : found.notes) fmt::print("note: {}\n", note);
        for (const inspect::EventDifferences& pair : found.events) printEvent(pair);
        if (found.events.empty()) fmt::print("No differences.\n");
        if (found.stoppedEarly)
            fmt::print("Stopped after {} events that differ; --limit raises that.\n", found.events.size());
    }
    return found.events.empty() ? kDone : kFoundSomething;
}

}  // namespace

void declareDiff(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("diff", "Compare two events, runs, captures or shaders");
    command
        .option("A", arguments->before,
                "FILE[:EVENT][@RUN]; or a shader's source, object, listing or NIR, as FILE[@CHIP]")
        .required();
    command.option("B", arguments->after, "The other side, in the same forms").required();
    command.option("--limit", arguments->mostEvents, "Stop after this many events that differ (10)").valueName("N");
    arguments->shaders.declare(command);
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
