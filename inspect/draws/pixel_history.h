// The events that touched a pixel, and what became of their fragments.
#pragma once

#include "inspect/session/session.h"
#include "replay/protocol/pixel_history.h"

namespace gpuscope::inspect {

struct PixelQuestion {
    EventId event{};
    uint32_t x = 0, y = 0;        // As GL counts: row 0 is the bottom one.
    std::string target;           // The id or label of one of the event's pictures; by default its first target.
    std::optional<EventId> from;  // By default the start of the event's frame.
};

struct PixelHistory {
    struct Entry {
        Event event;
        replay::PixelChange change;
    };
    std::vector<replay::Binding> targets;
    std::vector<Entry> entries;
};

PixelHistory pixelHistory(Session& session, const PixelQuestion& question);

// "0.2 0 0 1 z=0.5 s=7", "instance 2, primitive 14", "rejected: depth".
std::string textOf(const replay::PixelValue& value);
std::string textOf(const replay::DrawPlace& place);
std::string textOf(replay::Verdict verdict);

}  // namespace gpuscope::inspect
