#include "app/cli/output/kernel_findings.h"

#include <fmt/format.h>

namespace gpuscope::cli {
namespace {

void printPlace(std::FILE* out, std::string_view lead, const decode::KernelPlace& place,
                const inspect::QuotedLine& line) {
    fmt::print(out, "    {} work-item ({}): lane {} of wave {} in work-group ({})\n", lead, fmt::join(place.item, ", "),
               place.lane, place.wave, fmt::join(place.group, ", "));
    if (line.number) {
        fmt::print(out, "        line {}{}{}{}{}\n", line.number, line.file.empty() ? "" : " of ", line.file,
                   line.text.empty() ? "" : ": ", line.text);
    }
    fmt::print(out, "        {:#06x}: {}\n", place.offset, place.instruction);
}

Json placeJson(const decode::KernelPlace& place, const inspect::QuotedLine& line) {
    Json json = {{"item", place.item}, {"group", place.group},   {"wave", place.wave},
                 {"lane", place.lane}, {"offset", place.offset}, {"instruction", place.instruction}};
    if (line.number) json.update({{"file", line.file}, {"line", line.number}, {"source", line.text}});
    return json;
}

}  // namespace

Json kernelFindingsJson(const inspect::KernelCheckReport& report) {
    Json findings = Json::array();
    for (const inspect::PlacedKernelFinding& placed : report.findings) {
        const decode::KernelFinding& finding = placed.finding;
        Json places = Json::array();
        for (size_t i = 0; i < finding.places.size(); ++i)
            places.push_back(placeJson(finding.places[i], placed.lines[i]));
        findings.push_back({{"rule", nameOf(finding.rule)},
                            {"kernel", placed.kernel},
                            {"launch", placed.launch},
                            {"argument", finding.argument < 0 ? Json() : Json(finding.argument)},
                            {"problem", finding.problem},
                            {"places", places},
                            {"notes", placed.notes},
                            {"repeats", finding.times - 1}});
    }
    return {{"dispatches", report.dispatches}, {"unchecked_launches", report.unpairedLaunches}, {"findings", findings}};
}

void printKernelFindings(std::FILE* out, std::string_view chip, const inspect::KernelCheckReport& report) {
    for (const inspect::PlacedKernelFinding& placed : report.findings) {
        const decode::KernelFinding& finding = placed.finding;
        fmt::print(out, "{}: {}{} [{}]\n", chip, placed.kernel,
                   placed.launch ? fmt::format(", launch {}", *placed.launch) : "", nameOf(finding.rule));
        fmt::print(out, "    {}{}\n", finding.argument < 0 ? "" : fmt::format("argument {}: ", finding.argument),
                   finding.problem);
        printPlace(out, "in", finding.places[0], placed.lines[0]);
        if (finding.places.size() > 1) printPlace(out, "after", finding.places[1], placed.lines[1]);
        for (const std::string& note : placed.notes) fmt::print(out, "    {}\n", note);
        if (finding.times > 1) fmt::print(out, "    later repeats: {}\n", finding.times - 1);
    }
    if (report.dispatches || report.unpairedLaunches)
        fmt::print(out, "{}: findings in kernels {}, dispatches executed {}\n", chip, report.findings.size(),
                   report.dispatches);
    if (report.unpairedLaunches) {
        fmt::print(out, "{}: OpenCL launches that never ran, or ran without a check of their buffers' sizes: {}\n",
                   chip, report.unpairedLaunches);
    }
}

}  // namespace gpuscope::cli
