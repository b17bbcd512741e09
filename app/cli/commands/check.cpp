// `gpuscope check`: what in a capture's runs, or in a dump of packets, would stall or fault the GPU.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/output/check_output.h"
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
        arguments.json ? list.push_back(checkReportJson(run, report)) : printCheckReport(stdout, run, report);
    }
    if (arguments.json) printJson(list);
    return status;
}

}  // namespace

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
