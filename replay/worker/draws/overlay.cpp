#include "replay/worker/draws/overlay.h"

#include <fmt/core.h>

#include <stdexcept>

#include "replay/worker/draws/mesh.h"
#include "replay/worker/draws/scratch_target.h"

namespace gpuscope::replay {
namespace {

using api::EventKind;

class Counter {
public:
    Counter(EventWalker& walker, const OverlayRequest& request) : walker_(walker), request_(request) {}

    void take(const HeldEvent& step) {
        const Aim aim = walker_.aimOf(step, std::vector{request_.targets.at(0)});
        if (aim.drawsTo && step.call().function->event == EventKind::Draw) {
            ++draws_;
            try {
                examine(step, aim);
            } catch (const std::runtime_error& obstacle) {
                if (request_.kind != OverlayKind::Overdraw)
                    throw std::runtime_error(fmt::format("the draw has no overlay: {}", obstacle.what()));
                counts_.note = fmt::format("call {} is left out: {}", step.call().number, obstacle.what());
            }
        }
        step.play(walker_.player());
    }

    FragmentCounts finish() {
        if (!draws_ && request_.kind != OverlayKind::Overdraw)
            throw std::runtime_error(fmt::format("the event draws nothing to {}", request_.targets[0].resource.id));
        if (request_.kind == OverlayKind::Viewport) return std::move(counts_);
        const PixelBox box = ScratchTarget(walker_.player().contexts(), 0, request_.targets[0]).whole();
        counts_.reaching.resize(size_t(box[2]) * box[3]);
        counts_.passing.resize(counts_.reaching.size());
        for (auto& [id, own] : contexts_) {
            if (!walker_.player().contexts().use(id)) continue;
            own.reaching.addCounts(counts_.reaching);
            own.passing.addCounts(counts_.passing);
        }
        return std::move(counts_);
    }

private:
    struct Own {
        ScratchTarget reaching, passing;
        Twins twins;
    };

    void examine(const HeldEvent& draw, const Aim& aim) {
        if (draws_ == 1) {
            DRIVER(glGetIntegerv)(GL_VIEWPORT, counts_.viewport.data());
            DRIVER(glGetIntegerv)(GL_SCISSOR_BOX, counts_.scissor.data());
            counts_.scissors = DRIVER(glIsEnabled)(GL_SCISSOR_TEST);
        }
        if (request_.kind == OverlayKind::Viewport) return;
        const ScratchTarget blank(walker_.player().contexts(), draw.context(), request_.targets[0]);
        Own& own = contexts_.try_emplace(draw.context(), Own{blank, blank}).first->second;
        Rehearsal rehearsal(walker_, draw, aim.bindings, own.twins);
        const auto count = [&](ScratchTarget& target, Verdict reached, bool asLines = false) {
            StateChanges changes(rehearsal.features());
            target.bindAsCounter(changes, aim.slot);
            if (reached > Verdict::Stencil &&
                (rehearsal.applies(Verdict::Stencil) || rehearsal.applies(Verdict::Depth)))
                target.copyDepthAndStencil(aim.bindings, target.whole());
            if (reached <= Verdict::Scissor) changes.scissorTo(target.whole());
            if (asLines && rehearsal.features().es) return countEdgesOnEs(rehearsal, draw, target);
            if (asLines) changes.drawEdges();
            rehearsal.skipTestsFrom(reached, changes);
            rehearsal.run([&] { draw.play(walker_.player()); });
        };
        const auto countTest = [&](Verdict test) {
            if (!rehearsal.applies(test))
                counts_.note = fmt::format("the {} test is off, or has no buffer", kVerdictNames[size_t(test)]);
            count(own.reaching, test);
            count(own.passing, Verdict(int(test) + 1));
        };
        switch (request_.kind) {
        case OverlayKind::Wireframe: return count(own.passing, Verdict::Cull, true);
        case OverlayKind::Depth: return countTest(Verdict::Depth);
        case OverlayKind::Stencil: return countTest(Verdict::Stencil);
        case OverlayKind::Draw: count(own.reaching, Verdict::Cull); [[fallthrough]];
        default: return count(own.passing, Verdict::Passed);
        }
    }

    // It has no glPolygonMode, so the inspector draws the transformed vertices.
    void countEdgesOnEs(Rehearsal& rehearsal, const HeldEvent& draw, ScratchTarget& target) {
        const MeshTable outputs = captureOutputs(rehearsal, {.mode = draw.call().named<GLenum>("mode"),
                                                             .issue = [&] { draw.play(walker_.player()); },
                                                             .limit = UINT32_MAX,
                                                             .isPositionAlone = true});
        if (outputs.columns.empty()) throw std::runtime_error(outputs.note);
        target.drawEdges(outputs.mode == "GL_POINTS"  ? GL_POINTS
                         : outputs.mode == "GL_LINES" ? GL_LINES
                                                      : GL_TRIANGLES,
                         outputs.columns[0].values, counts_.viewport);
    }

    EventWalker& walker_;
    const OverlayRequest& request_;
    std::map<uint32_t, Own> contexts_;
    uint64_t draws_ = 0;
    FragmentCounts counts_;
};

}  // namespace

FragmentCounts countFragments(Player& player, const Request& request) {
    EventWalker walker(player, request);
    Counter counter(walker, request.overlay);
    walker.walk(request.overlay.firstCall, [&](const HeldEvent& event) {
        walker.lists().playSteps(event, std::bind_front(&Counter::take, &counter));
    });
    return counter.finish();
}

}  // namespace gpuscope::replay
