// Host memory that commands use after their call has returned.
//
// The guest never waits for a command, which could deadlock on a user event. It looks when the program has waited.
#pragma once

#include <functional>

#include "api/cl.h"
#include "capture/guest/cl/extents.h"

namespace gpuscope::capture {

// The command of `event` writes the range; `record` runs once it is seen to be complete. A later command that writes
// there too takes its place.
void watch(cl_event event, const HostRange& range, std::function<void()> record);
bool isWatched(const HostRange& range);
void stopWatching(const HostRange& range);

// `complete`, if any, is known to be so and is not asked about: its callback may be running under the driver's lock.
void recordCompletedWatches(cl_event complete = nullptr);

// While a user event may hold an upload back, the program can still fill its source.
void userEventCreated();
bool userEventsOpen();
void watchUpload(cl_event event, const HostRange& source);
void beforeUserEventSet();

}  // namespace gpuscope::capture
