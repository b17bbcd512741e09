#include "replay/worker/draws/mesh.h"

#include <fmt/core.h>

#include <stdexcept>

#include "api/enumerants.h"
#include "replay/worker/draws/split_draw.h"

namespace gpuscope::replay {
namespace {

void requireBelow(uint32_t wanted, size_t count, const char* what) {
    if (wanted >= count)
        throw std::runtime_error(fmt::format("there is no {} {}; the event has {}", what, wanted, count));
}

Mesh examine(EventWalker& walker, const HeldEvent& event, const MeshRequest& request) {
    GlPlayer& player = walker.player();
    const RecordedCall& call = event.calls().front();
    const std::string_view name = call.function->name;
    const bool isRectangle = name.starts_with("glRect");
    if (!isRectangle && (call.function->indexOf("mode") != 0 || name.starts_with("glEval") || name.ends_with("IBM")))
        throw std::runtime_error(fmt::format("the vertices of {} cannot be listed", name));
    const SplitDraw split(player, event);
    requireBelow(request.subDraw, split.drawCount(), "draw");
    const DirectDraw& draw = split.draw(request.subDraw);
    Mesh mesh{uint32_t(std::max(draw.instances, 0)), uint32_t(split.drawCount())};
    requireBelow(request.instance, mesh.instances, "instance");

    const auto mode = call.named<GLenum>("mode", GL_POLYGON);
    OutputRequest outputs{mode, [&] { split.issue({request.subDraw, request.instance + 1, Cut::kAll, true}); }};
    if (request.instance || request.subDraw)
        outputs.issueSkipped = [&] { split.issue({request.subDraw, request.instance, Cut::kAll, true}); };
    outputs.limit = request.limit;
    try {
        Twins twins;
        Rehearsal rehearsal(walker, event, walker.aimOf(event, {}).bindings, twins);
        if (rehearsal.features().has(30, 0)) DRIVER(glEndConditionalRender)();
        mesh.outputs = captureOutputs(rehearsal, outputs);
    } catch (const std::runtime_error& obstacle) {
        mesh.outputs.note = obstacle.what();
    }

    const char* modeName = api::enumerantName(api::Api::Gl, mode, api::function(api::Fn::glBegin).first[0].group);
    mesh.inputs.mode = modeName ? modeName : std::to_string(mode);
    if (event.isOnlyInList())
        mesh.compiledBy = event.call().number;
    else if (event.isBlock() || isRectangle)
        listImmediateInputs(player, event, request, mesh);
    else if (split.hasArrays())
        listArrayInputs(player, event, draw, request, mesh);
    else
        mesh.inputs.note = fmt::format("only the driver knows how many vertices {} takes", name);
    return mesh;
}

}  // namespace

Mesh meshOf(Player& player, const Request& request) {
    EventWalker walker(player, request);
    std::optional<Mesh> mesh;
    walker.walk(request.eventCall, [&](const HeldEvent& event) {
        if (!callsLists(event.call())) return void(mesh = examine(walker, event, request.mesh));
        MeshRequest first = request.mesh;
        first.subDraw = 0;
        uint32_t draws = 0;
        walker.lists().playSteps(event, [&](const HeldEvent& step) {
            if (step.call().function->event == api::EventKind::Draw && draws++ == request.mesh.subDraw)
                mesh = examine(walker, step, first);
            step.play(walker.player());
        });
        requireBelow(request.mesh.subDraw, draws, "draw");
        mesh->subDraws = draws;
    });
    if (!mesh) throw std::runtime_error("the draw cannot be replayed");
    return std::move(*mesh);
}

}  // namespace gpuscope::replay
