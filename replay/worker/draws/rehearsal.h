// A scope in which a draw can be issued any number of times, with some of its tests off, and leaves no trace.
//
// It looks after queries, transform feedback, current attributes and what shaders write. The targets are its user's.
#pragma once

#include "replay/worker/draws/event_walker.h"
#include "replay/worker/draws/saved_memory.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {

// One context's programs without `discard`, by their sources and attribute locations.
using Twins = std::map<std::string, GLuint>;

class Rehearsal {
public:
    // Throws, saying why, when the draw cannot be rehearsed. The draw's context is current throughout.
    Rehearsal(EventWalker& walker, const HeldEvent& draw, const std::vector<Binding>& bindings, Twins& twins);

    GlContext& context() const { return context_; }
    const api::GlFeatures& features() const { return context_.features; }
    // Whether the test can reject anything.
    bool applies(Verdict test) const { return applies_[size_t(test)]; }
    // Turns off that test and those after it, but for the scissor.
    void skipTestsFrom(Verdict test, StateChanges& changes) const;
    void run(const std::function<void()>& issue);

private:
    void interrupt(EventWalker& walker, const HeldEvent& draw);
    GLuint programWithoutDiscard(Twins& twins) const;

    GlContext& context_;
    StateChanges changes_;
    std::optional<SavedMemory> memory_;
    std::array<bool, size_t(Verdict::Passed)> applies_{};
    GLuint twin_ = 0;
};

}  // namespace gpuscope::replay
