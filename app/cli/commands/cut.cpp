// `gpuscope cut`: a small reproducer from a capture.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/with_progress.h"
#include "inspect/capturing/cut_frames.h"
#include "inspect/capturing/cut_launch.h"

namespace gpuscope::cli {
namespace {

struct Arguments {
    std::string file, output;
    std::optional<std::string> frames;
    std::optional<uint64_t> event;
};

void cut(const Arguments& arguments) {
    if (arguments.frames.has_value() == arguments.event.has_value())
        throw std::runtime_error("say what to cut, with either --frames or --event");
    inspect::Session session(arguments.file);
    if (arguments.frames)
        return inspect::cutFrames(session.file(), arguments.output, inspect::FrameRange::parse(*arguments.frames));
    const auto write = arguments.output.ends_with(".c") ? inspect::cutLaunchToProgram : inspect::cutLaunchToCapture;
    withProgress(session, [&] { write(session, storage::EventId{*arguments.event}, arguments.output); });
}

}  // namespace

void declareCut(const Command& root) {
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("cut", "Make a small reproducer of some frames or of one kernel launch");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("--frames", arguments->frames, "These frames, with what they need").valueName("A-B");
    command.option("--event", arguments->event, "This kernel launch, with its inputs").valueName("N");
    command.option("-o,--output", arguments->output, "A new capture; or, for a launch, a C program (.c)")
        .valueName("FILE")
        .required();
    command.action([arguments] {
        cut(*arguments);
        return kDone;
    });
}

}  // namespace gpuscope::cli
