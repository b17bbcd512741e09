#include "replay/worker/draws/fragment_probe.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuscope::replay {
namespace {

using api::glInteger;

constexpr size_t kMostFragments = 256;

Verdict next(Verdict test) { return Verdict(int(test) + 1); }

}  // namespace

bool scissorRejects(GLint x, GLint y) {
    GLint box[4] = {};
    DRIVER(glGetIntegerv)(GL_SCISSOR_BOX, box);
    return DRIVER(glIsEnabled)(GL_SCISSOR_TEST) &&
           (x < box[0] || y < box[1] || x >= int64_t{box[0]} + box[2] || y >= int64_t{box[1]} + box[3]);
}

FragmentProbe::FragmentProbe(EventWalker& walker, uint32_t context, const PixelRequest& pixel)
    : walker_(walker),
      x_(GLint(pixel.x)),
      y_(GLint(pixel.y)),
      counter_(walker.player().contexts(), context, pixel.targets.at(0)),
      outputs_(counter_) {}

// OpenGL ES only says whether there were any.
GLuint FragmentProbe::query(const Cut& cut) {
    const GLenum target = features().es ? GL_ANY_SAMPLES_PASSED : GL_SAMPLES_PASSED;
    GLuint query = 0, samples = 0;
    DRIVER(glGenQueries)(1, &query);
    rehearsal_->run([&] {
        DRIVER(glBeginQuery)(target, query);
        draw_->issue(cut);
        DRIVER(glEndQuery)(target);
    });
    DRIVER(glGetQueryObjectuiv)(query, GL_QUERY_RESULT, &samples);
    DRIVER(glDeleteQueries)(1, &query);
    return samples;
}

int64_t FragmentProbe::samplesBefore(uint64_t primitive) {
    const auto count = [&](const Cut& cut) -> int64_t {
        const GLuint samples = query(cut);
        return samples && features().es ? std::max(counter_.takeCount(x_, y_), 1u) : samples;
    };
    const auto [draw, instances, primitives, isAlone] = draw_->cutAt(primitive);
    if (!primitives) return count({draw, instances});
    if (!instances) return count({draw, 1, primitives});
    // An instance cannot be drawn without those before it, whose share is taken off again.
    const int64_t whole = count({draw, instances});
    const int64_t repeated = count({draw, instances, primitives, true});
    return whole + count({draw, instances + 1, primitives, true}) - repeated;
}

int64_t FragmentProbe::samplesReaching(Verdict test, uint64_t primitive) {
    if (!primitive || (test > Verdict::Scissor && isScissored_)) return 0;
    while (test > Verdict::Cull && !applies(Verdict(int(test) - 1))) test = Verdict(int(test) - 1);
    if (const auto known = counts_.find({test, primitive}); known != counts_.end()) return known->second;
    StateChanges changes(features());
    const bool readsTargets = test > Verdict::Stencil;
    if (features().es || (writes_ && readsTargets)) {
        counter_.bindAsCounter(changes, aim_->slot);
        if (readsTargets) counter_.copyDepthAndStencil(aim_->bindings, {x_, y_, 1, 1});
    } else {
        changes.writeColor(false);
        changes.writeDepth(false);
        changes.keepStencil();
    }
    rehearsal_->skipTestsFrom(test, changes);
    return counts_[{test, primitive}] = samplesBefore(primitive);
}

void FragmentProbe::findPrimitives(uint64_t from, uint64_t to, std::vector<uint64_t>& found) {
    if (found.size() > kMostFragments || samplesReaching(Verdict::Cull, to) <= samplesReaching(Verdict::Cull, from))
        return;
    if (to - from == 1) return found.push_back(from);
    findPrimitives(from, from + (to - from) / 2, found);
    findPrimitives(from + (to - from) / 2, to, found);
}

Verdict FragmentProbe::judge(uint64_t from, uint64_t to) {
    const auto reaches = [&](Verdict test) { return samplesReaching(test, to) > samplesReaching(test, from); };
    if (reaches(Verdict::Passed)) return Verdict::Passed;
    Verdict test = Verdict::Cull;
    while (reaches(next(test))) test = next(test);
    return test;
}

// Fragments that are drawn a second time leave the nearest depth as it is, but not a stencil value that counts.
bool FragmentProbe::redrawingChangesVerdicts() const {
    const auto isAny = [](std::initializer_list<GLenum> names, auto holds) {
        return std::ranges::any_of(names, [&](GLenum name) { return holds(glInteger(name)); });
    };
    if (applies(Verdict::Depth) && glInteger(GL_DEPTH_FUNC) == GL_NOTEQUAL) return true;
    return applies(Verdict::Stencil) &&
           isAny({GL_STENCIL_FUNC, GL_STENCIL_BACK_FUNC}, [](GLint function) { return function != GL_ALWAYS; }) &&
           isAny({GL_STENCIL_FAIL, GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS, GL_STENCIL_BACK_FAIL,
                  GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_PASS},
                 [](GLint operation) { return operation != GL_KEEP; });
}

// Draws up to that primitive into a target of full precision, where each fragment replaces the one before.
PixelValue FragmentProbe::outputOf(uint64_t primitive) {
    // A multisampled target may be touched by a primitive that misses the pixel's centre.
    const bool mayMiss = glInteger(GL_SAMPLES) > 0 && !features().es;
    StateChanges changes(features());
    outputs_.bindForOutputs(changes, aim_->slot);
    changes.writeDepth(true);
    changes.enable(GL_DEPTH_TEST, true);
    changes.enable(GL_ALPHA_TEST, false);
    changes.atEnd([was = glInteger(GL_DEPTH_FUNC)] { DRIVER(glDepthFunc)(was); });
    DRIVER(glDepthFunc)(GL_ALWAYS);
    if (mayMiss && samplesBefore(primitive + 1) <= samplesBefore(primitive)) return {};
    const Cut at = draw_->cutAt(primitive);
    return query({at.draw, at.instances + 1, at.primitives + 1, true}) ? outputs_.read(x_, y_) : PixelValue{};
}

void FragmentProbe::listFragments(std::span<const uint64_t> found, std::vector<Fragment>& fragments) {
    const bool keepsInstancesWhole = (writes_ || features().es) && redrawingChangesVerdicts();
    for (size_t i = 0; i < found.size(); ++i) {
        uint64_t from = found[i], to = from + 1;
        DrawPlace place = draw_->placeOf(from);
        if (const Cut at = draw_->cutAt(from); at.instances && keepsInstancesWhole) {
            from -= at.primitives;
            to = from + draw_->primitivesOfInstance(at.draw);
            for (; i + 1 < found.size() && found[i + 1] < to; ++i) place.primitive = -1;
        }
        const Verdict verdict = judge(from, to);
        fragments.push_back({place, verdict, verdict > Verdict::Discard ? outputOf(found[i]) : PixelValue{}});
    }
}

void FragmentProbe::examine(const HeldEvent& draw, const Aim& aim, PixelChange& change) {
    const SplitDraw split(walker_.player(), draw);
    Rehearsal rehearsal(walker_, draw, aim.bindings, twins_);
    rehearsal_ = &rehearsal;
    draw_ = &split;
    aim_ = &aim;
    isScissored_ = scissorRejects(x_, y_);
    writes_ = false;
    counts_.clear();
    StateChanges changes(features());
    changes.scissorTo({x_, y_, 1, 1});
    std::vector<uint64_t> found;
    findPrimitives(0, split.primitives(), found);
    if (found.size() > (features().es ? ScratchTarget::kHighestCount : kMostFragments)) {
        found.pop_back();
        change.note = fmt::format("only the first {} fragments are listed", found.size());
    }
    writes_ = found.size() > 1;
    listFragments(found, change.fragments);
}

}  // namespace gpuscope::replay
