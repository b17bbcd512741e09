#include "inspect/draws/observations.h"

#include <algorithm>

#include "inspect/draws/fresh_worker.h"
#include "replay/reader/call_reader.h"

namespace gpuscope::inspect {

std::vector<EventTime> timeEvents(Session& session, uint32_t repeats) {
    std::map<CallId, uint64_t> shortest;
    for (uint32_t i = 0; i < repeats; ++i)
        for (const replay::CallTime& time : askAfresh(session, {.task = replay::Task::Timings}).times) {
            uint64_t& best = shortest.try_emplace(CallId{time.call}, UINT64_MAX).first->second;
            best = std::min(best, time.nanoseconds);
        }
    std::vector<EventTime> times;
    for (Event& event : session.events(EventId{0}, session.eventCount()))
        if (const auto found = shortest.find(event.call); found != shortest.end())
            times.push_back({std::move(event), found->second});
    return times;
}

std::vector<CallMessage> collectMessages(Session& session) {
    std::vector<CallMessage> messages;
    replay::CallReader reader(session.file());
    std::string function;
    for (replay::Message& message : askAfresh(session, {.task = replay::Task::Messages}).messages) {
        while (reader.position() <= message.call) function = reader.functionName(*reader.next());
        std::optional<EventId> event = session.eventAtOrBefore(CallId{message.call});
        if (event && session.event(*event).call != CallId{message.call}) event.reset();
        messages.push_back({std::move(message), function, event});
    }
    return messages;
}

}  // namespace gpuscope::inspect
