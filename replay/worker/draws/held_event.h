// Holds a GL event back, so that it can be issued several times, or in part, before it is played for good.
#pragma once

#include <deque>
#include <utility>

#include "replay/worker/gl/gl_player.h"

namespace gpuscope::replay {

// True for a call that changes nothing but what glPushAttrib(GL_CURRENT_BIT | GL_LIGHTING_BIT) saves.
bool onlyDraws(const api::Function& function);
bool isVertexCall(const RecordedCall& call);

// One call, or those from glBegin to glEnd.
class HeldEvent {
public:
    static bool startsWith(const RecordedCall& call) {
        return call.canonical() == api::Fn::glBegin || call.function->event != api::EventKind::None;
    }
    // Takes a copy. True when the event is now complete.
    bool add(const RecordedCall& call);
    bool isOpen() const { return !calls_.empty(); }
    bool isBlock() const { return calls_.front().canonical() == api::Fn::glBegin; }
    const std::vector<RecordedCall>& calls() const { return calls_; }
    const RecordedCall& call() const { return calls_.back(); }

    struct Parts {
        DrawPart kind = DrawPart::Whole;
        uint32_t count = 1;
        int parameter = -1;            // The one that counts them.
        uint32_t first = 1, step = 1;  // What it takes for the first part, and for each further one.
    };
    // These two need the event's context to be current.
    Parts parts(const api::GlFeatures& features) const;
    // Issues its first `count` parts, and restores the current vertex attributes.
    void rehearse(GlPlayer& player, const api::GlFeatures& features, const Parts& parts, uint32_t count) const;
    void play(GlPlayer& player) const;

private:
    std::deque<std::vector<std::byte>> records_;
    std::vector<RecordedCall> calls_;
};

}  // namespace gpuscope::replay
