// `gpuscope check`: what in a capture's runs, or in a dump of packets, would stall or fault the GPU.
#include "app/cli/commands/check.h"

#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "app/cli/rings.h"
#include "decode/dumps/dump.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

using NamedReports = std::vector<std::pair<std::string, inspect::CheckReport>>;

struct Arguments {
    std::string file;
    std::optional<std::string> chip;
    std::optional<std::string> dumpOfRing;
    bool json = false;
};

std::string placeOf(const inspect::PlacedFinding& placed) {
    const inspect::Submission& submission = placed.submission;
    std::string text = submission.event ? fmt::format("event {}, ", uint64_t(*submission.event)) : "";
    text += fmt::format("submission {} on the {} ring", submission.number, nameOf(submission.ring));
    if (!placed.packet) return text;
    return text + fmt::format(", packet {}, {} at byte {:#x}", placed.packet->index, placed.packet->name,
                              placed.packet->offset);
}

Json toJson(const inspect::PlacedFinding& placed) {
    const inspect::Submission& submission = placed.submission;
    Json packet;
    if (const auto& place = placed.packet) {
        packet = {{"index", place->index},
                  {"name", place->name},
                  {"buffer", uint64_t(place->buffer)},
                  {"offset", place->offset}};
    }
    return {{"rule", nameOf(placed.finding.rule)}, {"event", submission.event}, {"submission", submission.number},
            {"ring", nameOf(submission.ring)},     {"packet", packet},          {"field", placed.finding.field},
            {"problem", placed.finding.problem},   {"fix", placed.finding.fix}, {"repeats", placed.repeats},
            {"in_flight", placed.inFlight}};
}

Json toJson(const std::string& run, const inspect::CheckReport& report) {
    Json findings = Json::array();
    for (const inspect::PlacedFinding& placed : report.findings) findings.push_back(toJson(placed));
    return {{"run", run},
            {"submissions", report.submissions},
            {"packets", report.packets},
            {"draws", report.draws},
            {"unnamed_registers", report.unnamedRegisters},
            {"findings", findings},
            {"findings_left_out", report.findingsLeftOut}};
}

NamedReports checkDump(const Arguments& arguments) {
    if (!arguments.chip) throw std::runtime_error("a dump does not name its chip; give --gpu CHIP");
    const decode::Chip& chip = decode::chipNamed(*arguments.chip);
    const decode::Ring ring = ringNamed(*arguments.dumpOfRing);
    decode::Dump dump = decode::readPacketDump(inspect::readInputFile(arguments.file, decode::kMaxDumpBytes),
                                               decode::DumpForm::Detect, chip.generation, ring);
    return {{std::string(chip.name), inspect::checkDump(inspect::decodeDump(chip, ring, std::move(dump.words)))}};
}

NamedReports checkCapture(const Arguments& arguments) {
    const auto file = storage::CaptureFile::open(arguments.file);
    const std::string wanted(arguments.chip ? decode::chipNamed(*arguments.chip).name : "");
    NamedReports reports;
    for (const storage::Run& run : file->runs()) {
        if (!run.chip || (arguments.chip && run.chip != wanted)) continue;
        reports.emplace_back(run.name, inspect::checkRun(inspect::RunData(*file, run.id)));
    }
    if (!reports.empty()) return reports;
    throw std::runtime_error(fmt::format("{0} has no run on {1}; add one with 'gpuscope replay {0} --gpu {2}'",
                                         arguments.file, arguments.chip ? wanted : "a Radeon",
                                         arguments.chip ? wanted : "CHIP"));
}

int check(const Arguments& arguments) {
    Json list = Json::array();
    int status = kDone;
    for (const auto& [run, report] : arguments.dumpOfRing ? checkDump(arguments) : checkCapture(arguments)) {
        if (!report.findings.empty()) status = kFoundSomething;
        arguments.json ? list.push_back(toJson(run, report)) : printCheckReport(stdout, run, report);
    }
    if (arguments.json) printJson(list);
    return status;
}

}  // namespace

void printCheckReport(std::FILE* out, const std::string& runName, const inspect::CheckReport& report) {
    for (const inspect::PlacedFinding& placed : report.findings) {
        const decode::Finding& finding = placed.finding;
        fmt::print(out, "{}: {} [{}]\n", runName, placeOf(placed), nameOf(finding.rule));
        fmt::print(out, "    {}{}{}\n    fix: {}\n", finding.field, finding.field.empty() ? "" : ": ", finding.problem,
                   finding.fix);
        for (const std::string& line : placed.inFlight) fmt::print(out, "    in flight: {}\n", line);
        if (placed.repeats) fmt::print(out, "    later repeats: {}\n", placed.repeats);
    }
    fmt::print(out, "{}: findings {}, submissions {}, packets {}, draws and dispatches {}\n", runName,
               report.findings.size() + report.findingsLeftOut, report.submissions, report.packets, report.draws);
    if (report.findingsLeftOut)
        fmt::print(out, "{}: only the first {} findings are listed\n", runName, inspect::kMaxFindings);
}

void declareCheck(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("check", "Explain what would stall or fault the GPU");
    command.option("FILE", arguments->file, "A capture, or with --ring a dump of packets").required();
    command.option("--gpu", arguments->chip, "Check only the runs on this chip; for a dump, its chip")
        .valueName("CHIP");
    command.option("--ring,--dump", arguments->dumpOfRing, "FILE is a dump of this ring, in binary or hex")
        .oneOf(ringNames());
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] { return check(*arguments); });
}

}  // namespace gpuscope::cli
