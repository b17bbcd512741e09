// On a virtual chip, where waiting costs nothing, each event is finished at once. That ties its submissions to it.
#pragma once

#include "capture/guest/call.h"

namespace gpuscope::capture {

// After the record of an event's call has been sent. It does nothing unless the capture asks for it.
void finishEvent(const Call& call);

}  // namespace gpuscope::capture
