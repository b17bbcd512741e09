#include "inspect/capturing/cut_launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "inspect/capturing/c_program.h"
#include "inspect/capturing/capture_program.h"
#include "inspect/files.h"
#include "inspect/install_paths.h"
#include "replay/protocol/messages.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {
namespace {

replay::StandaloneLaunch gather(Session& session, EventId event) {
    const replay::EventState& state = session.state(event);
    if (state.launch.kernel.empty())
        throw std::runtime_error(
            fmt::format("event {} is no OpenCL kernel launch; for OpenGL, cut with --frames", uint64_t(event)));
    if (state.shaders.empty() || state.shaders[0].text.empty())
        throw std::runtime_error(fmt::format("the capture does not hold the source of kernel {}", state.launch.kernel));
    replay::StandaloneLaunch standalone{state.launch, state.shaders[0].text, state.variables};
    for (const replay::Binding& binding : state.bindings) {
        const std::string& id = binding.resource.id;
        if (id.starts_with("svm:"))
            throw std::runtime_error(
                "a launch that uses shared virtual memory cannot be cut out: its pointers would not survive");
        if (std::ranges::none_of(standalone.memory,
                                 [&](const replay::Contents& known) { return known.resource.id == id; }))
            standalone.memory.push_back(*session.contents(event, {id}, When::Before));
        if (binding.writes && !std::ranges::count(standalone.written, id)) standalone.written.push_back(id);
    }
    return standalone;
}

}  // namespace

void cutLaunchToCapture(Session& session, EventId event, const std::string& path) {
    const storage::ScratchFolder folder;
    replay::saveLaunch(folder.path("launch"), gather(session, event));
    const capture::ExitStatus status = captureProgram(
        {.path = path, .command = {privateFile(replay::kWorkerFile), folder.path("launch")}, .supervise = false});
    if (status.asShellStatus() != 0)
        throw std::runtime_error(
            fmt::format("the launch {} on its own; {} holds what it did", status.describe(), path));
    const auto file = storage::CaptureFile::open(path);
    const std::string origin =
        fmt::format("event {} of {}", uint64_t(event), session.file().meta<std::string>("command").value_or(""));
    file->setMeta("command", origin);
    file->database().prepare("UPDATE processes SET command = ?").run(origin);
}

void cutLaunchToProgram(Session& session, EventId event, const std::string& path) {
    NewFile file(path);
    const replay::StandaloneLaunch standalone = gather(session, event);
    std::vector<replay::Contents> results;
    for (const std::string& id : standalone.written) results.push_back(*session.contents(event, {id}));
    writeCProgram(file.stream(), standalone, results);
    file.finish();
}

}  // namespace gpuscope::inspect
