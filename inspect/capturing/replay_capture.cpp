#include "inspect/capturing/replay_capture.h"

#include <fmt/core.h>

#include <filesystem>

#include "inspect/runs/chip_environment.h"
#include "inspect/runs/record_run.h"
#include "inspect/session/session.h"
#include "inspect/session/worker.h"

namespace gpuscope::inspect {
namespace {

std::string runName(const ReplayOptions& options) {
    const std::string device(options.chip ? options.chip->name : "host");
    if (!options.mesa) return device;
    return fmt::format("{}-{}", device, std::filesystem::weakly_canonical(*options.mesa).filename().string());
}

void storeOutcome(storage::CaptureFile& file, storage::RunId run, const replay::Report& report) {
    const storage::Database& database = file.database();
    database.execute("BEGIN IMMEDIATE");
    database.prepare("UPDATE runs SET device = ?, driver = ?, replayed_calls = ? WHERE id = ?")
        .run(report.device, report.driver, report.calls, run);
    storage::Statement insert = database.prepare("INSERT INTO replay_problems VALUES (?, ?, ?)");
    for (const replay::Finding& problem : report.problems) insert.run(run, problem.call, problem.text);
    database.execute("COMMIT");
}

void replayAsRun(storage::CaptureFile& file, const ReplayOptions& options, replay::Request request,
                 ReplayResult& result) {
    WorkerLink link(request.path);
    link.onProgress = options.onProgress;
    link.hangLimit = options.hangLimit;
    capture::Launch launch = link.launch();
    if (options.chip) useVirtualChip(launch, *options.chip, Unexecutable::IsSkipped);
    if (options.mesa) useMesa(launch, *options.mesa);
    request.serialise = true;
    request.skipsExecution = options.chip != nullptr;
    link.send(request, true);

    const storage::RunId run =
        file.addRun({.name = runName(options),
                     .chip = options.chip ? std::optional<std::string>(options.chip->name) : std::nullopt,
                     .serialised = true});
    result.run = run;
    const capture::ExitStatus status = recordDriver(file, run, launch, [&](int pid) { link.tick(pid); });
    try {
        result.report = link.receive([&] { return status; }).report;
    } catch (const ReplayFailure& failure) {
        storeOutcome(file, run, {.calls = failure.call, .problems = {{failure.call, failure.what()}}});
        throw;
    } catch (const std::runtime_error& error) {
        storeOutcome(file, run, {.calls = link.currentCall(), .problems = {{link.currentCall(), error.what()}}});
        throw;
    }
    storeOutcome(file, run, result.report);
    file.markComplete(run);
}

}  // namespace

ReplayResult replayCapture(const std::string& path, const ReplayOptions& options) {
    if (options.chip && options.verify)
        throw std::runtime_error(
            "a replay on a virtual chip executes no shaders, so there is nothing to verify; leave out --gpu or "
            "--verify");
    if (options.chip && options.window) throw std::runtime_error("a virtual chip cannot present to a window");
    Session session(path);
    replay::Request request{.task = replay::Task::Play,
                            .path = path,
                            .verify = options.verify,
                            .window = options.window,
                            .edits = options.edits};
    if (options.lastEvent) request.end = uint64_t(session.event(*options.lastEvent).call) + 1;
    ReplayResult result;
    try {
        if (options.chip || options.mesa) {
            replayAsRun(options.runFile ? *options.runFile : session.file(), options, request, result);
        } else {
            Worker worker(path);
            worker.onProgress = options.onProgress;
            worker.hangLimit = options.hangLimit;
            result.report = worker.ask(request).report;
        }
    } catch (const ReplayFailure& failure) {
        result.report.calls = failure.call;
        result.failure = failure.what();
    }
    return result;
}

}  // namespace gpuscope::inspect
