// Picks out the calls that a replay can leave out when only the API's state is asked for, and no contents.
#pragma once

#include "replay/protocol/event_state.h"
#include "replay/reader/call_reader.h"

namespace gpuscope::replay {

class IdleWork {
public:
    // It must see every call, in order.
    bool leavesOut(const RecordedCall& call);

    // Whether the state holds values that work which was left out may have changed.
    bool mayHaveChanged(const EventState& state) const;

private:
    bool buffersAreWritten_ = false;
};

}  // namespace gpuscope::replay
