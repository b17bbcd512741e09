// Runs a compiler or another short-lived program, and keeps what it prints.
#pragma once

#include <chrono>

#include "capture/recorder/child_process.h"

namespace gpuscope::inspect {

struct ToolResult {
    capture::ExitStatus status;
    std::string out;
    std::string err;

    bool succeeded() const { return status.asShellStatus() == 0; }
};

// Throws when it cannot be started, or has not ended after `limit`.
ToolResult runTool(capture::Launch launch, std::chrono::seconds limit = std::chrono::minutes(5));

}  // namespace gpuscope::inspect
