// `gpuscope info`: what a capture holds.
#include <fmt/format.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/table.h"
#include "inspect/session/summary.h"

namespace gpuscope::cli {
namespace {

Json summaryJson(const inspect::Summary& summary) {
    Json json = {{"format", summary.formatVersion},  {"bytes", summary.fileBytes},
                 {"command", summary.command},       {"environment", summary.environment},
                 {"complete", summary.complete},     {"ending", summary.ending},
                 {"calls", summary.calls},           {"events", summary.events},
                 {"frames", summary.frames},         {"bookmarks", summary.bookmarks},
                 {"processes", Json::array()},       {"runs", Json::array()},
                 {"flagged", summary.noteCount},     {"first_flagged", Json::array()},
                 {"checksums", summary.hasChecksums}};
    for (const inspect::ProcessSummary& process : summary.processes)
        json["processes"].push_back(
            {{"id", process.id}, {"pid", process.pid}, {"threads", process.threads}, {"command", process.command}});
    for (const storage::Run& run : summary.runs)
        json["runs"].push_back({{"id", run.id},
                                {"name", run.name},
                                {"chip", run.chip},
                                {"device", run.device},
                                {"driver", run.driver},
                                {"serialised", run.serialised},
                                {"complete", run.complete}});
    for (const inspect::CallNote& note : summary.notes)
        json["first_flagged"].push_back({{"call", note.call}, {"kind", note.kind}, {"text", note.text}});
    return json;
}

void print(const inspect::Summary& summary) {
    fmt::print("Program   {}\n", summary.command);
    fmt::print("Ending    {}\n",
               summary.complete ? summary.ending : "incomplete: recording stopped before the program did");
    fmt::print("Contents  {} calls, {} events, {} frames\n", summary.calls, summary.events, summary.frames);
    fmt::print("File      {:.1f} MB, format {}{}\n", double(summary.fileBytes) / 1e6, summary.formatVersion,
               summary.hasChecksums ? "" : "; no checksums, so damage may go unseen");
    if (!summary.bookmarks.empty()) fmt::print("Bookmarks frames {}\n", fmt::join(summary.bookmarks, ", "));

    Table runs({">Run", "Name", "Device", "Driver", "State"});
    for (const storage::Run& run : summary.runs)
        runs.add({fmt::to_string(int64_t(run.id)), run.name, run.device, run.driver, run.complete ? "" : "incomplete"});
    fmt::print("\n");
    runs.print();

    Table processes({">Process", ">Pid", ">Threads", "Command"});
    for (const inspect::ProcessSummary& process : summary.processes)
        processes.add({fmt::to_string(process.id), fmt::to_string(process.pid), fmt::to_string(process.threads),
                       process.command});
    if (!summary.processes.empty()) fmt::print("\n");
    processes.print();

    if (!summary.environment.empty()) fmt::print("\nDriver settings in the environment:\n{}", summary.environment);
    if (summary.noteCount) fmt::print("\nFlagged calls ({}):\n", summary.noteCount);
    for (const inspect::CallNote& note : summary.notes)
        fmt::print("  call {}, {}: {}\n", uint64_t(note.call), note.kind, note.text);
}

}  // namespace

void declareInfo(const Command& root) {
    struct Arguments {
        std::string file;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("info", "Summarise a capture");
    command.option("FILE", arguments->file, "The capture").required();
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] {
        const inspect::Summary summary = inspect::summarise(inspect::Session(arguments->file));
        arguments->json ? printJson(summaryJson(summary)) : print(summary);
        return kDone;
    });
}

}  // namespace gpuscope::cli
