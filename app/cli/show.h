// `gpuscope show FILE EVENT SECTION`. Each section is a function in a file of its own.
#pragma once

#include <optional>
#include <string>

#include "inspect/session/session.h"

namespace gpuscope::cli {

struct ShowRequest {
    inspect::Session& session;
    inspect::Event event;
    std::optional<std::string> gpu;  // For Session::radeonRun.
    bool json = false;
};

void showState(const ShowRequest& request);

}  // namespace gpuscope::cli
