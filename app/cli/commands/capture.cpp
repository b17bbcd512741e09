// `gpuscope capture`. Standard output belongs to the program, so all that gpuscope says goes to standard error.
#include <fmt/core.h>

#include <filesystem>
#include <memory>

#include "app/cli/command.h"
#include "app/cli/commands/replay.h"
#include "inspect/capturing/capture_program.h"
#include "inspect/session/summary.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    inspect::CaptureOptions options;
    std::vector<std::string> chips;
    std::optional<std::string> frames;
};

std::string unusedName(const std::string& program) {
    const std::string stem = std::filesystem::path(program).filename();
    std::string name = stem + ".gscope";
    for (int number = 2; std::filesystem::exists(std::filesystem::symlink_status(name)); ++number)
        name = fmt::format("{}-{}.gscope", stem, number);
    return name;
}

int run(Arguments arguments) {
    inspect::CaptureOptions& options = arguments.options;
    for (const std::string& name : arguments.chips) options.chips.push_back(&decode::virtualChipNamed(name));
    if (arguments.frames) options.frames = inspect::FrameRange::parse(*arguments.frames);
    if (options.path.empty()) options.path = unusedName(options.command.front());
    const capture::ExitStatus status = inspect::captureProgram(options);

    const inspect::Summary summary = inspect::summarise(inspect::Session(options.path));
    if (status.signal) fmt::print(stderr, "gpuscope: the program {}\n", status.describe());
    fmt::print(stderr, "gpuscope: {} calls and {} events are in {}\n", summary.calls, summary.events, options.path);
    if (summary.noteCount)
        fmt::print(stderr, "gpuscope: {} calls are flagged; see: gpuscope info {}\n", summary.noteCount, options.path);
    if (summary.processes.empty())
        fmt::print(stderr, "gpuscope: the program used neither OpenGL, OpenCL nor a Radeon\n");
    if (options.direct || summary.calls == 0) return status.asShellStatus();

    for (const decode::Chip* chip : options.chips) {
        try {
            const inspect::ReplayResult result = replayWithProgress(options.path, {.chip = chip});
            if (result.failure.empty()) fmt::print(stderr, "gpuscope: added a run on {}\n", chip->name);
            printProblems(stderr, options.path, result);
        } catch (const std::runtime_error& error) {
            fmt::print(stderr, "gpuscope: no run on {}: {}\n", chip->name, error.what());
        }
    }
    return status.asShellStatus();
}

}  // namespace

void declareCapture(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("capture", "Run a program and record its OpenGL and OpenCL calls");
    command.option("-o,--output", arguments->options.path, "The new capture (PROGRAM.gscope)").valueName("FILE");
    command.option("--gpu", arguments->chips, "Afterwards, replay on this virtual chip; may be repeated")
        .valueName("CHIP");
    command.flag("--direct", arguments->options.direct, "Run the program on the chip itself");
    command.flag("--gpu-memory", arguments->options.gpuMemory,
                 "On a physical Radeon, also record the memory that packets reach");
    command.option("--frames", arguments->frames, "Keep only what these frames need").valueName("A-B");
    command.flag("--overlay", arguments->options.overlay,
                 "Draw a panel over the program's window; F11 bookmarks a frame");
    command.option("PROGRAM", arguments->options.command, "After --, the program and its arguments").required();
    command.action([arguments] { return run(*arguments); });
}

}  // namespace gpuscope::cli
