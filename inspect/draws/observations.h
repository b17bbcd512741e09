// The time that each event takes on this machine's device, and what its drivers say about each call.
#pragma once

#include "inspect/files.h"
#include "inspect/session/session.h"
#include "replay/protocol/observations.h"

namespace gpuscope::inspect {

struct EventTime {
    Event event;
    uint64_t nanoseconds = 0;
};

// In the order of the events: the shortest time of `repeats` replays. Events that cannot be timed are left out.
std::vector<EventTime> timeEvents(Session& session, uint32_t repeats);

// In the Trace Event Format, which Perfetto opens. It finishes the file.
void writeTrace(const Session& session, const std::vector<EventTime>& times, NewFile& out);

struct CallMessage : replay::Message {
    std::string function;
    std::optional<EventId> event;  // When the call is one.
};

std::vector<CallMessage> collectMessages(Session& session);

}  // namespace gpuscope::inspect
