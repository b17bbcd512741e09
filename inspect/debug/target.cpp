#include "inspect/debug/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "inspect/cancellation.h"
#include "inspect/runs/chip_environment.h"
#include "inspect/session/worker.h"
#include "inspect/shaders/event_sources.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

struct Held {
    debug::HeldLaunch launch;
    replay::EventState api;
    replay::Report report;
};

// `dispatch` counts those that the event makes.
Held replayAndHold(Session& session, const Event& event, const Chip& chip, DebugEngine& engine, uint32_t dispatch) {
    Worker worker(session.file().path(), [&](capture::Launch& launch) {
        useVirtualChip(launch, chip, Unexecutable::LosesDevice);
        launch.environment[kHoldVariable] = "1";
        launch.descriptors[kDeviceHold] = engine.memory()->descriptor();
    });
    worker.onProgress = [](uint64_t call, uint64_t end) { return !isCancelled(call, end); };
    worker.hangLimit = std::chrono::hours(24);  // The device stops a kernel that runs away, and others may be long.
    replay::Request request{.end = uint64_t(event.call), .serialise = true, .skipsExecution = true, .inspect = true};
    worker.ask(request);
    engine.ask({.task = debug::Task::Arm, .count = dispatch});
    ++request.end;
    Held held{.report = worker.ask(request).report};
    held.launch = engine.ask({.task = debug::Task::Load}).launch;
    request.task = replay::Task::State;
    if (!held.launch.registers.empty()) held.api = worker.ask(request).state;
    return held;
}

// The driver's own dispatches come before the program's, and only a replay tells how many there are.
Held holdLaunch(Session& session, const Event& event, const Chip& chip, std::unique_ptr<DebugEngine>& engine) {
    Held held = replayAndHold(session, event, chip, *(engine = std::make_unique<DebugEngine>(chip)), 0);
    if (const uint32_t count = held.launch.dispatches; count > 1)
        held = replayAndHold(session, event, chip, *(engine = std::make_unique<DebugEngine>(chip)), count - 1);
    if (!held.launch.registers.empty()) return held;
    std::string message =
        fmt::format("event {} ({}) starts no work on {}", uint64_t(event.id), event.function, chip.name);
    for (const replay::Finding& problem : held.report.problems | std::views::take(3))
        message += fmt::format("; call {}: {}", problem.call, problem.text);
    throw std::runtime_error(held.launch.failures ? message + "; " + held.launch.firstFailure : message);
}

// True when that changed the memory.
bool overwrite(const LaunchMemory& memory, GpuAddress address, std::span<const std::byte> bytes) {
    std::vector<std::byte> now(bytes.size());
    memory.read(address, now);
    if (std::ranges::equal(now, bytes)) return false;
    memory.write(address, bytes);
    return true;
}

bool takeBuffer(Session& session, const DebugTarget& target, const Region& region) {
    const auto contents = session.contents(target.event, {region.resource}, When::Before);
    const auto bytes = std::span(contents->bytes).subspan(std::min(region.offsetInResource, contents->bytes.size()));
    return overwrite(*target.memory, GpuAddress{region.address}, bytes.first(std::min(region.size, bytes.size())));
}

bool takeImage(Session& session, const DebugTarget& target, const EventTexture& texture) {
    TextureMemory image = loadMemory(session, target.event, texture, nullptr, When::Before);
    std::vector<std::byte> bytes(image.bytes.size());
    bytes.resize(target.memory->read(texture.placement->base, bytes));
    for (size_t at = 0; at < bytes.size(); ++at)
        if (image.origins[at] == ByteOrigin::Derived) bytes[at] = image.bytes[at];
    return overwrite(*target.memory, texture.placement->base, bytes);
}

// What the chip did not execute may have written the launch's input, which this machine's own driver then knows.
void takeInputFromHost(Session& session, DebugTarget& target) {
    std::vector<std::string> taken;
    try {
        for (const Region& region : target.regions)
            if (!region.isImage && !region.resource.empty() && takeBuffer(session, target, region))
                taken.push_back(region.name);
        for (const EventTexture& texture : texturesOf(target.api, &target.chip, &target.resources))
            if (texture.binding && texture.placement && takeImage(session, target, texture))
                taken.push_back(texture.name);
    } catch (const std::runtime_error& error) {
        throwIfCancelled();
        target.notes.push_back(fmt::format("The input may lack what earlier events wrote: {}", error.what()));
    }
    if (!taken.empty())
        target.notes.push_back(
            fmt::format("The input in {} is derived from a replay on this machine's driver, as the chip did not "
                        "execute every earlier event.",
                        fmt::join(taken, ", ")));
}

}  // namespace

std::vector<const Chip*> debuggableChips() {
    std::vector<const Chip*> chips;
    for (const Chip& chip : virtualChips())
        if (executesShaders(chip.generation)) chips.push_back(&chip);
    return chips;
}

const Chip& chipToDebugOn(Session& session, const std::optional<std::string>& name) {
    const std::vector<const Chip*> chips = debuggableChips();
    if (!name) {
        const std::vector<storage::Run> runs = session.file().runs();
        for (const storage::Run& run : runs | std::views::reverse)
            for (const Chip* chip : chips)
                if (run.chip == chip->name) return *chip;
    }
    const Chip& chip = virtualChipNamed(name.value_or(decode::kUsualChip));
    if (executesShaders(chip.generation)) return chip;
    std::string names;
    for (const Chip* each : chips) names += fmt::format("{}{}", names.empty() ? "" : ", ", each->name);
    throw std::runtime_error(
        fmt::format("the code of {} cannot be executed; the debugger runs on {}", chip.name, names));
}

DebugTarget loadTarget(Session& session, EventId id, const Chip& chip, std::unique_ptr<DebugEngine>& engine) {
    const Event event = session.event(id);
    if (event.kind != "dispatch")
        throw std::runtime_error(fmt::format(
            "event {} ({}) is no kernel launch or compute dispatch; 'gpuscope events' lists those as 'dispatch'",
            uint64_t(id), event.function));
    Held held = holdLaunch(session, event, chip, engine);
    engine->memory()->setMappings(held.launch.mappings);
    RegisterState registers(chip.generation);
    for (const auto& [offset, value] : held.launch.registers) registers.set(offset, value);
    const EventDraw draw{{LaunchKind::Dispatch, registers, shaderLaunches(registers, LaunchKind::Dispatch)},
                         {},
                         true,
                         engine->memory(),
                         registers};

    DebugTarget target{.event = id,
                       .chip = chip,
                       .api = std::move(held.api),
                       .shader = draw.hardware.shaders.at(0),
                       .memory = engine->memory()};
    for (size_t axis = 0; axis < 3; ++axis) {
        target.offset[axis] = uint32_t(target.api.launch.globalOffset[axis]);
        target.firstItem[axis] = held.launch.firstItem[axis] + target.offset[axis];
        target.endItem[axis] = held.launch.endItem[axis] + target.offset[axis];
    }
    target.code = readCode(chip, *target.memory, target.shader);
    Shader& kernel = target.code.functions[0];
    std::vector<std::string> baseTypes;
    if (target.api.launch.kernel.empty()) {
        kernel.name = "main";
        kernel.sources = sourcesOf(target.api);
        kernel.notes.emplace_back("Mesa gives GL shaders no line table, so steps and breakpoints go by instruction.");
    } else {
        baseTypes = addKernelSource(kernel, target.api, std::span(target.code.functions).subspan(1));
        throwIfCancelled();
    }
    target.notes = kernel.notes;
    target.resources = findResources(chip, draw, &target.api);
    nameMemory(target, baseTypes);

    if (!held.report.problems.empty())
        target.notes.push_back(fmt::format("{} earlier calls failed on the chip; the first is call {}: {}",
                                           held.report.problemCount, held.report.problems[0].call,
                                           held.report.problems[0].text));
    if (held.launch.failures) target.notes.push_back("Earlier work failed on the chip: " + held.launch.firstFailure);
    if (held.launch.skippedDraws || held.launch.failures || held.report.problemCount)
        takeInputFromHost(session, target);
    return target;
}

std::string DebugTarget::summary() const {
    return fmt::format("{} on {}: {}x{}x{} work-items in groups of {}", name(), chip.name, endItem[0] - firstItem[0],
                       endItem[1] - firstItem[1], endItem[2] - firstItem[2], fmt::join(shader.groupSize, "x"));
}

}  // namespace gpuscope::inspect
