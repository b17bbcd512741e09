// Finds what becomes of a draw's fragments at one pixel, by rehearsing the draw under occlusion queries.
//
// Rehearsals write no colour to the program's targets, and what they write to depth and stencil is put back.
#pragma once

#include "replay/worker/draws/held_event.h"
#include "replay/worker/draws/state_changes.h"

namespace gpuscope::replay {

bool scissorRejects(GLint x, GLint y);

// For one context.
class FragmentProbe {
public:
    FragmentProbe(GlPlayer& player, uint32_t context, GLint x, GLint y) : player_(player), id_(context), x_(x), y_(y) {}

    // Before the draw is played. `slot` is the draw buffer whose shader output is wanted, or negative.
    void examine(const HeldEvent& draw, int slot, PixelChange& change);

private:
    struct Scratch {
        GLuint framebuffer = 0, renderbuffers[2] = {};
        std::array<GLint, 4> made{};
    };

    const api::GlFeatures& features() const { return context_->features; }
    bool applies(Verdict test) const { return applies_[size_t(test)]; }
    void noteTests();
    GLuint programWithoutDiscard();
    void prepare(Scratch& scratch, GLenum colorFormat, GLint slot, GLenum depthFormat, GLint samples);
    void copyDepthAndStencil(bool save);
    GLuint rehearse(uint32_t parts);
    // Of the first `parts` parts, with the tests before `test` in force.
    GLuint samplesReaching(Verdict test, uint32_t parts);
    void findParts(Verdict test, uint32_t from, uint32_t to, std::vector<uint32_t>& found);
    Verdict judge(uint32_t from, uint32_t to);
    PixelValue outputOf(uint32_t part, int slot);

    GlPlayer& player_;
    uint32_t id_;
    GLint x_, y_;
    Scratch output_, saved_;
    std::map<std::string, GLuint> twins_;  // By their sources and attribute locations.

    // Of the draw that is being examined.
    GlContext* context_ = nullptr;
    const HeldEvent* draw_ = nullptr;
    HeldEvent::Parts parts_;
    std::array<bool, size_t(Verdict::Passed)> applies_{};
    GLuint twin_ = 0;
    bool writes_ = false;
    std::map<std::pair<Verdict, uint32_t>, GLuint> counts_;
};

}  // namespace gpuscope::replay
