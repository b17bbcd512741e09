// `gpuscope run`: a program on a virtual chip itself, with no host driver behind it.
#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <optional>

#include "app/cli/command.h"
#include "app/cli/output/check_output.h"
#include "app/cli/output/kernel_findings.h"
#include "inspect/runs/record_run.h"
#include "storage/scratch_folder.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string chip;
    std::optional<std::string> output;
    bool check = false;
    bool skipDraws = false;
    bool json = false;
    std::vector<std::string> program;
};

int run(const Arguments& arguments) {
    if (arguments.json && !arguments.check) throw std::runtime_error("--json is for the report of --check");
    const decode::Chip& chip = decode::virtualChipNamed(arguments.chip);
    std::optional<storage::ScratchFolder> scratch;
    const std::string path = arguments.output ? *arguments.output : scratch.emplace().path("run.gscope");
    auto file = storage::CaptureFile::create(path);
    capture::Launch launch{arguments.program};
    std::optional<inspect::KernelCheck> kernels;
    if (arguments.check) kernels.emplace(chip).prepare(launch);
    inspect::RecordedRun recorded{};
    try {
        const auto unexecutable =
            arguments.skipDraws ? inspect::Unexecutable::IsSkipped : inspect::Unexecutable::LosesDevice;
        recorded = inspect::recordUsersProgram(*file, chip, launch, unexecutable, arguments.check || arguments.output);
    } catch (const capture::LaunchError&) {
        file.reset();
        std::filesystem::remove(path);
        throw;
    }

    const inspect::RunData data(*file, recorded.run);
    if (data.submissions().empty()) {
        fmt::print(stderr,
                   "gpuscope: nothing was submitted to the virtual {0}. A program that opens a window draws on the "
                   "machine's own driver; "
                   "'gpuscope capture --gpu {0}' replays it on the chip\n",
                   chip.name);
    }
    if (!kernels) return recorded.status.asShellStatus();
    const inspect::CheckReport report = inspect::checkRun(data);
    const inspect::KernelCheckReport inKernels = arguments.skipDraws ? inspect::KernelCheckReport{} : kernels->report();
    if (arguments.json) {
        Json json = checkReportJson(std::string(chip.name), report);
        json["kernels"] = kernelFindingsJson(inKernels);
        fmt::print(stderr, "\n{}\n", json.dump(-1, ' ', false, Json::error_handler_t::replace));
    } else {
        printCheckReport(stderr, std::string(chip.name), report);
        printKernelFindings(stderr, chip.name, inKernels);
    }
    const int status = recorded.status.asShellStatus();
    return status == 0 && report.findings.size() + inKernels.findings.size() > 0 ? kFoundSomething : status;
}

}  // namespace

void declareRun(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command =
        root.subcommand("run", "Run a program on a virtual chip; GCN chips execute its kernels and simple draws");
    command.option("--gpu", arguments->chip, "The virtual chip").valueName("CHIP").required();
    command.flag(
        "--check", arguments->check,
        "Afterwards, report on standard error what would stall or fault the GPU, and bugs in the kernels that ran");
    command.flag("--skip-draws", arguments->skipDraws,
                 "Pass over draws and dispatches; what the program reads back is then wrong");
    command.option("-o,--output", arguments->output, "Keep the submissions in a new capture, without API calls")
        .valueName("FILE");
    command.flag("--json", arguments->json, "Give the report of --check as JSON, in the last line of standard error");
    command.option("PROGRAM", arguments->program, "The program and its arguments, after --").required();
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
