// Finds what becomes of a draw's fragments at one pixel, by rehearsing the draw and counting its samples.
//
// Nothing is written to the program's targets: where depth and stencil must be, it is to a copy of them.
#pragma once

#include "replay/worker/draws/rehearsal.h"
#include "replay/worker/draws/scratch_target.h"
#include "replay/worker/draws/split_draw.h"

namespace gpuscope::replay {

bool scissorRejects(GLint x, GLint y);

// For one context.
class FragmentProbe {
public:
    FragmentProbe(EventWalker& walker, uint32_t context, const PixelRequest& pixel);

    // Before the draw is played. Adds to the change's fragments. Throws when the draw cannot be rehearsed.
    void examine(const HeldEvent& draw, const Aim& aim, PixelChange& change);

private:
    const api::GlFeatures& features() const { return rehearsal_->features(); }
    bool applies(Verdict test) const { return test == Verdict::Scissor ? isScissored_ : rehearsal_->applies(test); }
    GLuint query(const Cut& cut);
    int64_t samplesBefore(uint64_t primitive);
    // Of the primitives before that one, with the tests before `test` in force.
    int64_t samplesReaching(Verdict test, uint64_t primitive);
    void findPrimitives(uint64_t from, uint64_t to, std::vector<uint64_t>& found);
    Verdict judge(uint64_t from, uint64_t to);
    bool redrawingChangesVerdicts() const;
    PixelValue outputOf(uint64_t primitive);
    void listFragments(std::span<const uint64_t> found, std::vector<Fragment>& fragments);

    EventWalker& walker_;
    GLint x_, y_;
    ScratchTarget counter_, outputs_;
    Twins twins_;

    // Of the draw that is being examined.
    Rehearsal* rehearsal_ = nullptr;
    const SplitDraw* draw_ = nullptr;
    const Aim* aim_ = nullptr;
    bool isScissored_ = false;
    bool writes_ = false;  // Each fragment meets the depth and stencil that the earlier ones have left.
    std::map<std::pair<Verdict, uint64_t>, int64_t> counts_;
};

}  // namespace gpuscope::replay
