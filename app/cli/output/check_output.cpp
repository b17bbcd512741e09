#include "app/cli/output/check_output.h"

#include <fmt/core.h>

namespace gpuscope::cli {
namespace {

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

}  // namespace

Json checkReportJson(const std::string& runName, const inspect::CheckReport& report) {
    Json findings = Json::array();
    for (const inspect::PlacedFinding& placed : report.findings) findings.push_back(toJson(placed));
    return {{"run", runName},
            {"submissions", report.submissions},
            {"packets", report.packets},
            {"draws", report.draws},
            {"unnamed_registers", report.unnamedRegisters},
            {"findings", findings},
            {"findings_left_out", report.findingsLeftOut}};
}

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

}  // namespace gpuscope::cli
