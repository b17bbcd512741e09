// Replays up to a request's event, and hands over each GL event on the way before it is played.
#pragma once

#include "replay/worker/draws/display_lists.h"
#include "replay/worker/player.h"

namespace gpuscope::replay {

// What an event does to some targets.
struct Aim {
    std::vector<Binding> bindings;  // All of the event's.
    bool mayWrite = false;          // To any of their resources, by any means.
    bool drawsTo = false;           // One is attached, at that level and layer.
    int slot = -1;                  // The draw buffer of the colour target, if it is attached.
};

class EventWalker {
public:
    EventWalker(Player& player, const Request& request);

    // `visit` gets the events of the request's process, but for read-backs, from `firstCall` on. What it throws is
    // thrown at the end.
    void walk(uint64_t firstCall, const Visit& visit);

    GlPlayer& player() { return home_.first; }
    DisplayLists& lists() { return lists_; }
    // That of the request's event, made current. Null before it is created.
    GlContext* home() { return player().contexts().use(home_.second); }
    // Leaves the event's context current.
    Aim aimOf(const HeldEvent& event, const std::vector<Binding>& targets);
    // True when no picture can change if the active queries of the event's context start again from zero.
    bool mayRestartQueries(const HeldEvent& event);

private:
    void take(const RecordedCall& call, const Visit& visit);

    Player& player_;
    const Request& request_;
    std::pair<GlPlayer&, uint32_t> home_;
    DisplayLists lists_;
    std::map<uint32_t, HeldEvent> held_;  // By context.
    std::set<uint32_t> unusedQueries_;    // The contexts that have played no event since they began one.
    std::optional<bool> usesQueryResults_;
};

}  // namespace gpuscope::replay
