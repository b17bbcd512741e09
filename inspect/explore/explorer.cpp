#include "inspect/explore/explorer.h"

#include <fmt/core.h>

#include <algorithm>

#include "inspect/resources/radeon_run.h"
#include "inspect/shaders/event_sources.h"
#include "inspect/shaders/run_shaders.h"

namespace gpuscope::inspect {
namespace {

// Returns why it failed, or nothing.
template <class Step>
std::string attempt(Step step) {
    try {
        step();
        return {};
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

}  // namespace

struct Explorer::OpenRun {
    OpenRun(Session& session, const std::string& name)
        : radeon(session, name), shaders(session.file(), radeon.run(), radeon.data().chip()) {}

    RadeonRun radeon;
    RunShaders shaders;
};

Explorer::Explorer(const std::string& path) : session_(path), calls_(session_.file()) {}

Explorer::~Explorer() = default;

Explorer::OpenRun& Explorer::runNamed(const std::string& name) {
    std::unique_ptr<OpenRun>& run = runs_[name];
    if (!run) run = std::make_unique<OpenRun>(session_, name);
    return *run;
}

std::vector<std::string> Explorer::runNames() const {
    std::vector<std::string> names;
    for (const storage::Run& run : session_.file().runs()) {
        std::erase(names, run.name);
        if (run.chip) names.push_back(run.name);
    }
    return names;
}

RadeonRun* Explorer::radeonRun(const std::string& name) { return name.empty() ? nullptr : &runNamed(name).radeon; }

EventReport Explorer::report(const Selection& selection) {
    EventReport report{.selection = selection, .event = session_.event(selection.event)};
    report.call = calls_.line(report.event->call);
    report.whyNoState = attempt([&] { report.state = session_.state(selection.event); });
    if (report.state) report.sources = sourcesOf(*report.state);

    if (selection.run.empty()) {
        report.whyNoDraw = report.whyNoHardware = "this capture has no run on a Radeon";
    } else {
        OpenRun& run = runNamed(selection.run);
        const RunData& data = run.radeon.data();
        report.driver =
            fmt::format("{}{}, {}", data.isVirtual() ? "virtual " : "", data.chip().name, run.radeon.run().driver);
        report.whyNoHardware = attempt([&] { report.hardware = run.radeon.hardware(*report.event); });
        report.whyNoDraw = report.hardware ? attempt([&] { addHardware(report); }) : report.whyNoHardware;
    }
    report.textures =
        texturesOf(report.state.value_or(replay::EventState{}), report.hardware ? &report.hardware->chip : nullptr,
                   report.draw ? &report.resources : nullptr);
    if (report.hardware) {
        placeByCopies(report.textures, *report.hardware);
        // They read the file, which only this thread may do.
        for (EventSubmission& submission : report.hardware->submissions) submission.memory.reset();
        for (EventDraw& draw : report.hardware->draws) draw.memory.reset();
    }
    return report;
}

void Explorer::addHardware(EventReport& report) {
    OpenRun& run = runNamed(report.selection.run);
    const EventDraw& draw = run.radeon.draw(*report.event, *report.hardware, report.selection.draw);
    report.resources = findResources(report.hardware->chip, draw, report.state ? &*report.state : nullptr);
    std::vector<Shader> shaders = run.shaders.ofDraw(draw);
    if (draw.byApplication && report.state) addSources(shaders, *report.state);
    for (Shader& shader : shaders) report.shaders.emplace_back(std::move(shader));
    report.draw = uint32_t(&draw - report.hardware->draws.data());
    if (draw.byApplication) addEarlier(report);
}

void Explorer::addEarlier(EventReport& report) {
    constexpr uint64_t kMostSearched = 256;
    const auto id = uint64_t(report.selection.event);
    const uint64_t searched = std::min(id, kMostSearched);
    const std::vector<Event> before = session_.events(EventId{id - searched}, searched);
    const auto earlier = std::ranges::find(before.rbegin(), before.rend(), report.event->kind, &Event::kind);
    if (earlier == before.rend()) return;
    const HardwareEvent hardware = runNamed(report.selection.run).radeon.hardware(*earlier);
    if (!hardware.mainDraw()) return;
    DrawResources resources = findResources(hardware.chip, hardware.draw({}), nullptr);
    const auto code = [](const StageProgram& each) -> const auto& { return each.program.words; };
    if (!std::ranges::equal(resources.programs, report.resources.programs, {}, code, code)) return;
    report.earlier = std::move(resources);
    report.earlierEvent = earlier->id;
}

std::shared_ptr<const SubmissionMemory> Explorer::memoryAt(const Selection& selection) {
    if (selection.run.empty()) return nullptr;
    const HardwareEvent hardware = runNamed(selection.run).radeon.hardware(session_.event(selection.event));
    return runMemoryOf(hardware, selection.draw);
}

}  // namespace gpuscope::inspect
