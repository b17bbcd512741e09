#include "inspect/explore/comparison.h"

#include <fmt/core.h>

#include <algorithm>

#include "inspect/explore/file_report.h"
#include "inspect/explore/outline.h"
#include "inspect/explore/shown_bytes.h"
#include "inspect/explore/texture_view.h"
#include "inspect/files.h"
#include "inspect/image/infer_layout.h"
#include "inspect/resources/radeon_run.h"

namespace gpuscope::inspect {
namespace {

constexpr size_t kMostDifferingEvents = 200;

std::vector<Shader> shadersOf(const EventReport& report) {
    std::vector<Shader> shaders;
    for (const AnalysedShader& each : report.shaders) shaders.push_back(each.shader);
    return shaders;
}

std::vector<Shader> shadersOfRun(Explorer& explorer, const std::string& name) {
    const RadeonRun* run = explorer.radeonRun(name);
    return run ? run->shaders().ofRun(run->data()) : std::vector<Shader>{};
}

ApiPicture pictureFor(Explorer& explorer, const EventReport& report, const OtherSide& side) {
    const std::vector<EventTexture>& all = report.textures;
    auto texture = std::ranges::find_if(all, [&](const EventTexture& each) {
        return each.binding && (side.texture.empty() ? each.binding->writes : each.name == side.texture);
    });
    if (texture == all.end() && side.texture.empty()) texture = all.begin();
    if (texture == all.end() || !texture->binding)
        throw std::runtime_error("one of the events has no " + (side.texture.empty() ? "picture" : side.texture));
    if (!side.inMemoryOrder)
        return loadPicture(explorer.session(), report.selection.event, *texture, texture->binding->level);
    const auto memory = textureMemory(&explorer, report, size_t(texture - all.begin()), When::After);
    Rgba8Image pixels = memoryPicture(*texture->placement, *memory, wholeSurface(*texture->placement));
    return pictureOf({plainFormat(4), pixels.width, pixels.height}, std::move(pixels.bytes));
}

std::string titleOf(const std::string& file, std::optional<EventId> event, const std::string& run) {
    return fmt::format("{}{}{}{}{}", std::filesystem::path(file).filename().string(), file.empty() ? "" : ", ",
                       event ? fmt::format("event {}", uint64_t(*event)) : "all events", run.empty() ? "" : " on ",
                       run);
}

Comparison compareWithFile(const std::string& path, const EventReport& report, const OtherSide& side) {
    const std::string own = report.shaders.empty() ? "" : std::string(report.shaders[0].shader.chip.name);
    const std::string chip = side.run.empty() ? own : side.run;
    const EventReport theirs =
        reportOnShaders({side.path.empty() ? path : side.path, chip.empty() ? nullptr : &decode::chipNamed(chip)});
    return {
        .titles = {report.event ? titleOf("", report.event->id, report.selection.run) : report.driver + " for " + own,
                   theirs.driver + " for " + chip},
        .differences = {.notes = {"a shader file has only shaders to compare"}},
        .shaders = {shadersOf(report), shadersOf(theirs)}};
}

Selection selectionOn(Explorer& other, const Selection& mine, const OtherSide& side) {
    Selection selection{side.event.value_or(mine.event),
                        side.run.empty() ? mine.run : other.session().radeonRun(side.run).name};
    if (!std::ranges::count(listRuns(other.session()), selection.run, &ListedRun::name))
        selection.run = usualRun(other.session());
    return selection;
}

}  // namespace

bool namesCapture(const std::string& path) { return path.ends_with(".gscope") || isCaptureFile(path); }

Explorer* Comparisons::otherOf(Explorer* explorer, const std::string& path, const OtherSide& side) {
    if (!explorer || side.path.empty() || side.path == path) return explorer;
    if (opened_ && opened_->session().file().path() == side.path) return opened_.get();
    if (!namesCapture(side.path)) return nullptr;
    opened_ = std::make_unique<Explorer>(side.path);
    opened_->session().needsOnlyState = explorer->session().needsOnlyState;
    return opened_.get();
}

Comparison Comparisons::compare(Explorer* explorer, const std::string& path, const EventReport& report,
                                const OtherSide& side) {
    Explorer* const capture = otherOf(explorer, path, side);
    if (!capture) return compareWithFile(path, report, side);
    Explorer& other = *capture;
    const bool isOtherFile = capture != explorer;
    const Selection &mine = report.selection, selection = selectionOn(other, mine, side);
    if (side.allEvents || !report.event) {
        const auto sideOf = [](Explorer& each, const std::string& run) {
            return DiffSide{each.session().file().path(), {}, run.empty() ? std::nullopt : std::optional(run)};
        };
        return {.titles = {titleOf("", {}, mine.run), titleOf(isOtherFile ? side.path : "", {}, selection.run)},
                .differences =
                    compareSides(sideOf(*explorer, mine.run), sideOf(other, selection.run), kMostDifferingEvents),
                .shaders = {shadersOfRun(*explorer, mine.run), shadersOfRun(other, selection.run)}};
    }

    const EventReport theirs = other.report(selection);
    Comparison comparison{.titles = {titleOf("", mine.event, mine.run),
                                     titleOf(isOtherFile ? side.path : "", selection.event, selection.run)},
                          .shaders = {shadersOf(report), shadersOf(theirs)}};
    comparison.differences.events.push_back(
        {report.event, theirs.event,
         compareEvents({explorer->session(), report.hardware ? explorer->radeonRun(mine.run) : nullptr}, *report.event,
                       {other.session(), theirs.hardware ? other.radeonRun(selection.run) : nullptr}, *theirs.event)});
    if (!report.hardware || !theirs.hardware)
        comparison.differences.notes.emplace_back(
            "a side has no replay on a Radeon, so only calls and state are compared");
    return comparison;
}

std::array<ApiPicture, 2> Comparisons::pictures(Explorer* explorer, const std::string& path, const EventReport& report,
                                                const OtherSide& side) {
    Explorer* const other = otherOf(explorer, path, side);
    if (!other) throw std::runtime_error("a shader file has no pictures");
    if (side.allEvents || !report.event) throw std::runtime_error("pictures are compared for one event at a time");
    const Selection selection = selectionOn(*other, report.selection, side);
    // The earlier event's first, as a replay only goes forward.
    std::optional<ApiPicture> mine;
    if (report.selection.event <= selection.event) mine = pictureFor(*explorer, report, side);
    ApiPicture theirs = pictureFor(*other, other->report(selection), side);
    return {mine ? *mine : pictureFor(*explorer, report, side), std::move(theirs)};
}

}  // namespace gpuscope::inspect
