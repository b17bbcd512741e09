// Holds a GL event back, so that it can be issued several times, or in part, before it is played for good.
#pragma once

#include <deque>

#include "replay/worker/gl/gl_player.h"

namespace gpuscope::replay {

// True for a call that changes nothing but what glPushAttrib(GL_CURRENT_BIT | GL_LIGHTING_BIT) saves.
bool onlyDraws(const api::Function& function);
bool isVertexCall(const RecordedCall& call);
bool callsLists(const RecordedCall& call);

// A call that this driver refuses is for 'replay' to report, so this does not throw it.
void issue(GlPlayer& player, const RecordedCall& call);

// One call, or those from glBegin to glEnd.
class HeldEvent {
public:
    HeldEvent() = default;
    HeldEvent(HeldEvent&&) = default;
    HeldEvent& operator=(HeldEvent&&) = default;

    static bool startsWith(const RecordedCall& call) {
        return call.canonical() == api::Fn::glBegin ||
               (call.function->event != api::EventKind::None && call.canonical() != api::Fn::glEnd);
    }
    // Takes a copy. True when the event is now complete.
    bool add(const RecordedCall& call);
    bool isOpen() const { return !calls_.empty(); }
    bool isBlock() const { return calls_.front().canonical() == api::Fn::glBegin; }
    const std::vector<RecordedCall>& calls() const { return calls_; }
    const RecordedCall& call() const { return calls_.back(); }

    uint32_t context() const { return call().record.header().context; }
    // A display list may be called from any context that shares it.
    void setContext(uint32_t id);
    // Compiles it into a display list of that name, which is played in its place from then on.
    void compileAs(GlPlayer& player, GLuint list);
    // True when that list copied arrays or pixels that may have changed since, so that the calls no longer draw it.
    bool isOnlyInList() const;

    void play(GlPlayer& player) const;

private:
    std::deque<std::vector<std::byte>> records_;
    std::vector<RecordedCall> calls_;
    GLuint list_ = 0;
};

}  // namespace gpuscope::replay
