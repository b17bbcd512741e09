// Takes display lists apart, so that each draw in one can be looked at on its own, and so that WindowBuffers sees the
// calls in one that use the accumulation buffer.
//
// As the program compiles a list, each draw, and each run of other calls, goes into a list of the replay's own, and the
// program's list calls those in turn. The driver thus still decides what is compiled, and what it copies.
#pragma once

#include <functional>

#include "replay/worker/draws/held_event.h"

namespace gpuscope::replay {

// It must play the event, once.
using Visit = std::function<void(const HeldEvent& event)>;

class DisplayLists {
public:
    explicit DisplayLists(GlPlayer& player) : player_(player) {}

    // False for a call that has nothing to do with making a list. `visit` gets each draw that is also executed, and the
    // one that ends with call `wanted` in any case.
    bool take(const RecordedCall& call, uint64_t wanted, const Visit& visit);
    // Plays the event. `visit` gets it, or if it calls lists, each of their draws and clears.
    void playSteps(const HeldEvent& event, const Visit& visit, int depth = 0);
    // Plays the event whole.
    void play(const HeldEvent& event);
    // In place of GlPlayer::play, for a replay that looks at no event.
    void play(const RecordedCall& call);
    // True when all its calls only draw, and so do the lists that they call.
    bool onlyDraws(const HeldEvent& event, int depth = 0);

private:
    struct Step {
        HeldEvent event;
        GLuint others = 0;  // With no event: the list of the calls between two.
    };
    struct List {
        std::deque<Step> steps;
        bool setsState = false;
    };
    struct OpenList {
        GLuint name = 0;
        GLenum mode = 0;
        List list;
        HeldEvent draw;
        bool compilesOthers = false;
    };

    void addOther(OpenList& open, const RecordedCall& call);
    void finish(OpenList& open, GlContext& context);
    std::vector<List*> listsCalledBy(const RecordedCall& call);

    GlPlayer& player_;
    std::map<std::pair<const ShareGroup*, GLuint>, List> lists_;
    std::map<uint32_t, OpenList> open_;  // By context.
    std::set<uint32_t> inPrimitive_;     // Contexts.
    bool anyAccumulates_ = false;
    GLuint lastName_ = 1 << 22;  // Far above those that glGenLists gives.
};

}  // namespace gpuscope::replay
