#include "inspect/capturing/capture_program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "api/limits.h"
#include "capture/guest/drm/messages.h"
#include "capture/guest/settings.h"
#include "capture/recorder/call_sink.h"
#include "capture/recorder/driver_sink.h"
#include "capture/recorder/recorder.h"
#include "inspect/capturing/cut_frames.h"
#include "inspect/install_paths.h"
#include "inspect/runs/chip_environment.h"
#include "inspect/runs/run_data.h"
#include "inspect/session/worker.h"

namespace gpuscope::inspect {
namespace {

// A capture is shared with others, so of the environment it keeps only what steers GPU drivers.
constexpr std::string_view kDriverVariables[] = {
    "MESA_",         "LIBGL_", "GALLIUM_", "LP_",        "ST_DEBUG=",
    "AMD_DEBUG=",    "R600_",  "RADV_",    "ACO_DEBUG=", "DRI_PRIME=",
    "EGL_PLATFORM=", "__GL_",  "__GLX_",   "__EGL_",     "__NV_",
    "OCL_ICD_",      "POCL_",  "CLOVER_",  "RUSTICL_",   "CUDA_VISIBLE_DEVICES=",
};

std::string driverEnvironment() {
    std::string lines;
    for (char** entry = environ; *entry; ++entry)
        if (std::ranges::any_of(kDriverVariables,
                                [&](std::string_view prefix) { return std::string_view(*entry).starts_with(prefix); }))
            lines += fmt::format("{}\n", *entry);
    return lines;
}

std::string commonLimits(const std::vector<const decode::Chip*>& chips) {
    api::Limits limits;
    for (const decode::Chip* chip : chips) {
        Worker worker("", [&](capture::Launch& launch) { useVirtualChip(launch, *chip, Unexecutable::IsSkipped); });
        limits.intersect(api::Limits::parse(worker.ask({.task = replay::Task::Limits}).limits));
    }
    return limits.text();
}

capture::Launch launchUnderGuest(const CaptureOptions& options) {
    capture::Launch launch{options.command};
    for (const char* variable : {capture::kLimitsVariable, capture::kFramesVariable, capture::kOverlayVariable,
                                 capture::kNoPicturesVariable, capture::kFinishEventsVariable})
        launch.environment[variable] = std::nullopt;
    launch.environment[capture::drm::kMemoryVariable] = options.direct || options.gpuMemory ? "1" : "0";
    if (options.direct) {
        useVirtualChip(launch, *options.chips.at(0), Unexecutable::LosesDevice);
        launch.environment[capture::kNoPicturesVariable] = "1";
        launch.environment[capture::kFinishEventsVariable] = "1";
    } else if (!options.chips.empty()) {
        launch.environment[capture::kLimitsVariable] = commonLimits(options.chips);
    }
    if (options.frames)
        launch.environment[capture::kFramesVariable] =
            fmt::format("{}-{}", options.frames->first, options.frames->last);
    if (options.overlay) launch.environment[capture::kOverlayVariable] = privateFile("libgpuscope-overlay.so");

    const std::string guest = privateFile("libgpuscope-capture.so");
    launch.preload(guest);
    // Last in the list is nearest to the program.
    const char* layers = std::getenv("OPENCL_LAYERS");
    launch.environment["OPENCL_LAYERS"] = layers && *layers ? fmt::format("{}:{}", layers, guest) : guest;
    // A program built with AddressSanitizer would refuse to start behind a preloaded library.
    launch.prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    return launch;
}

// Whatever goes wrong, the whole capture is still there. A Radeon's own run is kept whole: its packets need the earlier
// ones.
void trim(storage::CaptureFile& file, FrameRange frames) {
    if (file.runs().at(0).chip) return;
    const std::string trimmed = fmt::format("{}.{}", file.path(), getpid());
    try {
        cutFrames(file, trimmed, frames);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format("{}; {} holds every frame", error.what(), file.path()));
    }
    std::filesystem::rename(trimmed, file.path());
}

}  // namespace

FrameRange FrameRange::parse(const std::string& text) {
    FrameRange range;
    const char* const end = text.data() + text.size();
    auto parsed = std::from_chars(text.data(), end, range.first);
    range.last = range.first;
    if (parsed.ec == std::errc() && parsed.ptr != end && *parsed.ptr == '-')
        parsed = std::from_chars(parsed.ptr + 1, end, range.last);
    if (parsed.ec != std::errc() || parsed.ptr != end || range.last < range.first)
        throw std::runtime_error(fmt::format("'{}' is no range of frames; write it as 10-12, counting from 0", text));
    return range;
}

capture::ExitStatus captureProgram(const CaptureOptions& options) {
    if (options.direct && options.chips.size() != 1) throw std::runtime_error("--direct needs exactly one --gpu");
    const auto file = storage::CaptureFile::create(options.path);
    bool started = false;
    try {
        const capture::Launch launch = launchUnderGuest(options);
        file->setMeta("command", fmt::format("{}", fmt::join(options.command, " ")));
        file->setMeta("environment", driverEnvironment());
        file->addRun({.name = "host", .serialised = options.direct});
        capture::CallSink calls(*file, options.frames ? std::optional(options.frames->last) : std::nullopt);
        const auto driver = capture::makeDriverSink(*file, storage::RunId::Host, -1, options.direct ? &calls : nullptr);
        const capture::ExitStatus status =
            capture::record(*file, launch, {&calls, driver.get()},
                            {.supervise = options.supervise, .tick = [&](int) { started = true; }});
        file->setMeta("ending", status.describe());
        nameChipOfRun(*file, storage::RunId::Host);
        file->markComplete(storage::RunId::Host);
        file->shrinkIfSmall();
        if (options.frames && options.frames->first > 0) trim(*file, *options.frames);
        return status;
    } catch (...) {
        if (!started && !file->database().value<int>("SELECT 1 FROM processes")) std::filesystem::remove(options.path);
        throw;
    }
}

}  // namespace gpuscope::inspect
