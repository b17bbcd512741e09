#include "inspect/explore/explorer.h"

#include <fmt/core.h>

#include <algorithm>

#include "inspect/cancellation.h"
#include "inspect/debug/code.h"
#include "inspect/resources/radeon_run.h"
#include "inspect/session/worker_link.h"
#include "inspect/shaders/event_sources.h"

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

// The functions that the compiler did not inline follow their kernel, as shaders of their own.
void addKernelAndFunctions(std::vector<Shader>& shaders, const EventDraw& draw, const replay::EventState& state) {
    Shader& kernel = shaders[0];
    std::vector<Shader> functions;
    if (!kernel.program.isVliw() &&
        std::ranges::count(kernel.program.instructions, decode::Flow::Call, &decode::Instruction::flow)) {
        functions = readCode(kernel.chip, *draw.memory, draw.hardware.shaders[0]).functions;
        functions.erase(functions.begin());
    }
    addKernelSource(kernel, state, functions);
    for (Shader& function : functions) {
        function.allocation = kernel.allocation;
        function.launchItems = kernel.launchItems;
        function.sources = kernel.sources;
        function.notes = {fmt::format("A function that {} calls; the allocation is the kernel's.", kernel.name)};
    }
    std::ranges::move(functions, std::back_inserter(shaders));
}

}  // namespace

Explorer::Explorer(const std::string& path) : session_(path), calls_(session_.file()) {}

Explorer::~Explorer() = default;

RadeonRun& Explorer::runNamed(const std::string& name) {
    std::unique_ptr<RadeonRun>& run = runs_[name];
    if (!run) run = std::make_unique<RadeonRun>(session_, name);
    return *run;
}

RadeonRun* Explorer::radeonRun(const std::string& name) { return name.empty() ? nullptr : &runNamed(name); }

const Submission& Explorer::submission(const std::string& run, uint64_t number) {
    const std::span<const Submission> all = runNamed(run).data().submissions();
    if (number >= all.size())
        throw std::runtime_error(fmt::format("there is no submission {}; run {} has {}", number, run, all.size()));
    return all[number];
}

EventReport Explorer::report(const Selection& selection) {
    EventReport report{.selection = selection};
    if (selection.submission) {
        report.whyNoState = "this submission belongs to no event, so nothing is known of the API's side";
    } else {
        report.event = session_.event(selection.event);
        // Where the call is damaged, the replay fails too and says so.
        report.call = report.event->function;
        attempt([&] { report.call = calls_.line(report.event->call); });
        addStates(report);
    }
    if (selection.run.empty())
        report.whyNoDraw = report.whyNoHardware = "this capture has no run on a Radeon";
    else if (const std::string why = attempt([&] { addRun(report); }); !why.empty())
        report.whyNoDraw = report.whyNoHardware = why;
    report.textures =
        texturesOf(report.state.value_or(replay::EventState{}), report.hardware ? &report.hardware->chip : nullptr,
                   report.draw ? &report.resources : nullptr);
    if (report.hardware) {
        placeByCopies(report.textures, *report.hardware);
        // They read the file, which only this thread may do.
        for (EventSubmission& each : report.hardware->submissions) each.memory.reset();
        for (EventDraw& draw : report.hardware->draws) draw.memory.reset();
    }
    return report;
}

// The earlier event's first, as a replay only goes forward.
void Explorer::addStates(EventReport& report) {
    constexpr uint64_t kMostSearched = 4096;
    const Event& event = *report.event;
    const uint64_t searched =
        event.kind == "draw" || event.kind == "dispatch" ? std::min(uint64_t(event.id), kMostSearched) : 0;
    const std::vector<Event> before = session_.events(EventId{uint64_t(event.id) - searched}, searched);
    const auto earlier = std::ranges::find(before.rbegin(), before.rend(), event.kind, &Event::kind);
    if (earlier != before.rend()) report.earlier = {earlier->id};
    report.whyNoState = attempt([&] {
        try {
            if (report.earlier) report.earlier->state = session_.state(earlier->id);
        } catch (const ReplayFailure&) {
            throw;
        } catch (const std::runtime_error&) {
            throwIfCancelled();  // Any other trouble may be that event's alone.
        }
        report.state = session_.state(event.id);
    });
    if (report.state) report.sources = sourcesOf(*report.state);
    if (const std::vector<storage::Run> runs = session_.file().runs(); !runs.empty() && isNvidias(runs[0]))
        report.nvidiaDevice = runs[0].device;
}

HardwareEvent Explorer::hardwareAt(const Selection& selection) {
    RadeonRun& run = runNamed(selection.run);
    return selection.submission ? run.hardware({&submission(selection.run, *selection.submission), 1})
                                : run.hardware(session_.event(selection.event));
}

void Explorer::addRun(EventReport& report) {
    const RadeonRun& run = runNamed(report.selection.run);
    report.driver =
        fmt::format("{}{}, {}", run.data().isVirtual() ? "virtual " : "", run.data().chip().name, run.run().driver);
    if (report.event && !run.run().serialised)
        report.whyNoHardware = "this run was recorded live, so its submissions are not tied to events";
    else
        report.whyNoHardware = attempt([&] { report.hardware = hardwareAt(report.selection); });
    report.whyNoDraw = report.hardware ? attempt([&] { addDraw(report); }) : report.whyNoHardware;
}

void Explorer::addDraw(EventReport& report) {
    RadeonRun& run = runNamed(report.selection.run);
    const HardwareEvent& hardware = *report.hardware;
    const EventDraw& draw =
        report.event ? run.draw(*report.event, hardware, report.selection.draw) : hardware.draw(report.selection.draw);
    report.resources = run.resources(draw, report.state ? &*report.state : nullptr);
    std::vector<Shader> shaders = run.shaders().ofDraw(draw);
    if (draw.byApplication && report.state) {
        const bool isKernel = !report.state->launch.kernel.empty() && shaders.size() == 1;
        isKernel ? addKernelAndFunctions(shaders, draw, *report.state) : addSources(shaders, *report.state);
    }
    for (Shader& shader : shaders) report.shaders.emplace_back(std::move(shader));
    report.draw = uint32_t(&draw - hardware.draws.data());
    if (!draw.byApplication || !report.earlier) return;
    EarlierDraw& earlier = *report.earlier;
    const HardwareEvent before = hardwareAt({earlier.event, report.selection.run});
    if (before.mainDraw())
        earlier.pair(run.resources(before.draw({}), earlier.state ? &*earlier.state : nullptr), report.resources);
}

std::shared_ptr<const SubmissionMemory> Explorer::memoryAt(const Selection& selection) {
    if (selection.run.empty()) return nullptr;
    const HardwareEvent hardware = hardwareAt(selection);
    return runMemoryOf(hardware, selection.draw);
}

}  // namespace gpuscope::inspect
