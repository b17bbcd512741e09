#include "app/cli/commands/replay.h"

#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/progress.h"
#include "inspect/session/session.h"

namespace gpuscope::cli {
namespace {

constexpr size_t kPrintedFindings = 10;

struct Arguments {
    std::string file;
    std::vector<std::string> chips;
    std::optional<std::string> mesa;
    std::optional<uint64_t> to;
    uint32_t timeout = 120;
    bool verify = false, window = false, json = false;
};

// A read-back's data is checked just after its event, and a call that prepares an event comes just before it.
std::optional<uint64_t> eventOf(const inspect::Session& session, const replay::Finding& finding, bool isMismatch) {
    const auto before = session.eventAtOrBefore(storage::CallId{finding.call});
    if (before && (isMismatch || uint64_t(session.event(*before).call) == finding.call)) return uint64_t(*before);
    const uint64_t next = before ? uint64_t(*before) + 1 : 0;
    return next < session.eventCount() ? std::optional(next) : std::nullopt;
}

void printFindings(std::FILE* stream, const inspect::Session& session, const std::vector<replay::Finding>& findings,
                   uint64_t total, bool mismatches) {
    for (const replay::Finding& finding : std::span(findings).first(std::min(findings.size(), kPrintedFindings))) {
        const std::optional<uint64_t> event = eventOf(session, finding, mismatches);
        fmt::print(stream, "  {}call {}: {}\n", event ? fmt::format("event {}, ", *event) : "", finding.call,
                   finding.text);
    }
    if (total > kPrintedFindings) fmt::print(stream, "  and {} more\n", total - kPrintedFindings);
}

Json findingsJson(const inspect::Session& session, const std::vector<replay::Finding>& findings, bool mismatches) {
    Json list = Json::array();
    for (const replay::Finding& finding : findings) {
        const std::optional<uint64_t> event = eventOf(session, finding, mismatches);
        list.push_back({{"event", event}, {"call", finding.call}, {"text", finding.text}});
    }
    return list;
}

Json resultJson(const Arguments& arguments, const inspect::ReplayResult& result) {
    const inspect::Session session(arguments.file);
    const replay::Report& report = result.report;
    Json json = {{"device", report.device},
                 {"driver", report.driver},
                 {"same_driver", report.sameDriver},
                 {"calls", report.calls},
                 {"run", result.run},
                 {"failure", result.failure.empty() ? Json() : Json(result.failure)},
                 {"problems", report.problemCount},
                 {"first_problems", findingsJson(session, report.problems, false)}};
    if (arguments.verify)
        json.update({{"verified", result.isVerified()},
                     {"compared", report.compared},
                     {"compared_data", report.comparedData},
                     {"mismatches", report.mismatchCount},
                     {"first_mismatches", findingsJson(session, report.mismatches, true)}});
    return json;
}

void printResult(const Arguments& arguments, const inspect::ReplayResult& result) {
    const replay::Report& report = result.report;
    if (result.failure.empty())
        fmt::print("Replayed {} calls{}{}.\n", report.calls,
                   report.device.empty() ? "" : fmt::format(" on {}, {}", report.device, report.driver),
                   result.run ? fmt::format(" as run {}", int64_t(*result.run)) : "");
    printProblems(stdout, arguments.file, result);
    if (!arguments.verify || !result.failure.empty()) return;
    if (report.compared == 0)
        return fmt::print("Not verified: the program read nothing back, so there was nothing to compare.\n");
    fmt::print("{}. Compared {}: {} (read-backs and frames: {}). Mismatches: {}.\n",
               result.isVerified() ? "Verified" : "Not verified",
               report.sameDriver ? "exactly" : "with the tolerance for another driver", report.compared,
               report.comparedData, report.mismatchCount);
    printFindings(stdout, inspect::Session(arguments.file), report.mismatches, report.mismatchCount, true);
}

int run(const Arguments& arguments) {
    std::vector<const decode::Chip*> chips;
    for (const std::string& name : arguments.chips) chips.push_back(&decode::virtualChipNamed(name));
    if (chips.empty()) chips.push_back(nullptr);
    Json results = Json::array();
    bool fine = true;
    for (const decode::Chip* chip : chips) {
        const inspect::ReplayResult result = replayWithProgress(
            arguments.file,
            {chip, arguments.mesa, arguments.to ? std::optional(storage::EventId{*arguments.to}) : std::nullopt,
             arguments.verify, arguments.window, std::chrono::seconds(arguments.timeout)});
        fine &= arguments.verify ? result.isVerified() : result.failure.empty();
        arguments.json ? results.push_back(resultJson(arguments, result)) : printResult(arguments, result);
    }
    if (arguments.json) printJson(results.size() == 1 ? results[0] : results);
    return fine ? kDone : kFoundSomething;
}

}  // namespace

inspect::ReplayResult replayWithProgress(const std::string& path, inspect::ReplayOptions options) {
    ReplayProgress progress(options.chip ? fmt::format("Replaying on {}", options.chip->name) : "Replaying");
    options.onProgress = std::ref(progress);
    return inspect::replayCapture(path, options);
}

void printProblems(std::FILE* stream, const std::string& path, const inspect::ReplayResult& result) {
    const replay::Report& report = result.report;
    if (!result.failure.empty()) fmt::print(stream, "Failed: {}\n", result.failure);
    if (report.problemCount == 0) return;
    fmt::print(stream, "{} call{} could not be replayed as recorded:\n", report.problemCount,
               report.problemCount == 1 ? "" : "s");
    printFindings(stream, inspect::Session(path), report.problems, report.problemCount, false);
}

void declareReplay(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("replay", "Issue a capture's calls again, to verify them or to add a run");
    command.option("FILE", arguments->file, "The capture").required();
    command.flag("--verify", arguments->verify, "Compare all that the program read back with what it got");
    command.option("--gpu", arguments->chips, "Add a run on this virtual chip; may be repeated").valueName("CHIP");
    command.option("--mesa", arguments->mesa, "Add a run with the Mesa that is installed under this prefix")
        .valueName("DIR");
    command.option("--to", arguments->to, "Stop after this event").valueName("EVENT");
    command.flag("--window", arguments->window, "Show the frames in a window");
    command.option("--timeout", arguments->timeout, "Give up on a call after so long (120)").valueName("SECONDS");
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
