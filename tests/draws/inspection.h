// Inspects a capture in every way, each in a worker that then plays on to the end, and looks for what that changed.
#pragma once

#include "inspect/draws/targets.h"
#include "inspect/session/worker.h"

namespace gpuscope::test {

// A pixel's history and the overdraw are followed from the start up to `last`; the other overlays are of `draw`. It
// compares all that the program read back, and the target at the end with that of a replay that inspects nothing.
inline std::vector<std::string> tracesOfInspecting(inspect::Session& session, const inspect::Event& draw,
                                                   const inspect::Event& last) {
    using replay::OverlayKind;
    using replay::Task;
    const inspect::Event end = session.event(inspect::EventId{session.eventCount() - 1});
    const std::vector<replay::Binding> targets = inspect::targetsOf(session, last, "");
    const replay::ContentsRequest picture{targets[0].resource.id};
    std::vector<std::string> traces;
    const auto look = [&](const std::string& name, replay::Request request, const inspect::Event& event) {
        request.end = (request.eventCall = uint64_t(event.call)) + 1;
        request.verify = true;
        inspect::Worker worker(session.file().path());
        worker.ask(request);
        const auto call = uint64_t(end.call);
        if (worker.ask({.task = Task::Read, .end = call + 1, .eventCall = call, .contents = picture}).contents.bytes !=
            session.contents(end.id, picture)->bytes)
            traces.push_back(name + ": the last picture differs");
        const replay::Report report = worker.ask({.task = Task::Play}).report;
        if (!report.comparedData) traces.push_back(name + ": nothing was read back");
        for (const auto& findings : {report.mismatches, report.problems})
            for (const replay::Finding& finding : findings) traces.push_back(name + ": " + finding.text);
    };
    const auto [width, height] = inspect::sizeOf(targets[0]);
    look("history", {.task = Task::History, .pixel = {width / 2 + 1, height / 2 - 1, targets}}, last);
    look("overdraw", {.task = Task::Overlay, .overlay = {OverlayKind::Overdraw, targets}}, last);
    for (const auto kind : {OverlayKind::Draw, OverlayKind::Wireframe, OverlayKind::Depth, OverlayKind::Stencil})
        look(replay::kOverlayNames[size_t(kind)],
             {.task = Task::Overlay, .overlay = {kind, inspect::targetsOf(session, draw, ""), uint64_t(draw.call)}},
             draw);
    return traces;
}

}  // namespace gpuscope::test
