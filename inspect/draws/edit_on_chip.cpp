#include "inspect/draws/edit_on_chip.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "inspect/capturing/replay_capture.h"
#include "inspect/diff/event_facts.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {
namespace {

struct Side {
    std::string driver;
    std::vector<Shader> shaders;
    Facts facts;
};

std::optional<Side> sideIn(Session& holder, const std::string& name, const Event& event) {
    RadeonRun run(holder, name);
    const HardwareEvent hardware = run.hardware(event);
    if (!hardware.mainDraw()) return std::nullopt;
    const EventDraw& draw = hardware.draw({});
    Side side{run.run().driver, run.shaders().ofDraw(draw)};
    addDrawFacts(side.facts, "", draw, {});
    return side;
}

Side replayedSide(Session& session, const Event& event, const decode::Chip& chip,
                  std::vector<replay::SourceEdit> edits) {
    const storage::ScratchFolder folder;
    const std::string path = folder.path("run.gscope");
    const char* which = edits.empty() ? "as it was recorded" : "with the edit";
    const ReplayResult result =
        replayCapture(session.file().path(), {.chip = &chip,
                                              .lastEvent = event.id,
                                              .onProgress = session.onProgress,
                                              .edits = std::move(edits),
                                              .runFile = storage::CaptureFile::create(path).get()});
    Session holder(path);
    if (auto side = result.failure.empty() ? sideIn(holder, std::string(chip.name), event) : std::nullopt)
        return std::move(*side);
    const std::vector<replay::Finding>& problems = result.report.problems;
    throw std::runtime_error(fmt::format("{}, event {} starts no shader on {}{}", which, uint64_t(event.id), chip.name,
                                         !result.failure.empty() ? ": " + result.failure
                                         : problems.empty()      ? ""
                                                                 : ": " + problems[0].text));
}

}  // namespace

ChipEdit editOnChip(Session& session, const EditQuestion& question, const std::string& run) {
    const Event event = session.event(question.event);
    const std::vector<storage::Run> runs = session.file().runs();
    const auto named = std::ranges::find(runs, run, &storage::Run::name);
    const decode::Chip& chip = decode::virtualChipNamed(named != runs.end() && named->chip ? *named->chip : run);
    Side after = replayedSide(session, event, chip, editsOf(session, question));

    // The capture's own run serves if the same driver made it, as every difference is then the edit's.
    std::optional<Side> before;
    if (std::ranges::count(runs, chip.name, &storage::Run::name))
        if (const storage::Run own = session.radeonRun(std::string(chip.name));
            own.serialised && own.driver == after.driver)
            before = sideIn(session, own.name, event);
    if (!before) before = replayedSide(session, event, chip, {});

    ChipEdit edit{std::string(chip.name),
                  after.driver,
                  {std::move(before->shaders), std::move(after.shaders)},
                  before->facts.differencesTo(after.facts)};
    std::erase_if(edit.registers, [](const Difference& each) { return each.section != DiffSection::Registers; });
    const std::string& kernel = session.state(event.id).launch.kernel;
    for (std::vector<Shader>& shaders : edit.shaders)
        for (Shader& shader : shaders)
            if (!kernel.empty()) shader.name = kernel;
    return edit;
}

}  // namespace gpuscope::inspect
