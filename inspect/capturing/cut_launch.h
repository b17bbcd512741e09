// Takes one kernel launch out of a capture, for a bug report.
#pragma once

#include "inspect/session/session.h"

namespace gpuscope::inspect {

// Both throw when the event is no OpenCL launch or its source is not known, and never replace a file.

// The new capture's results are those of this machine's device.
void cutLaunchToCapture(Session& session, EventId event, const std::string& path);
// C99 that needs only OpenCL. It makes the launch, and compares the results with those of this machine's device.
void cutLaunchToProgram(Session& session, EventId event, const std::string& path);

}  // namespace gpuscope::inspect
