// Replays up to the request's end, measuring or listening on the way.
#pragma once

#include "replay/worker/player.h"

namespace gpuscope::replay {

// Of each event that the device can time, in the order of the calls.
std::vector<CallTime> timeEvents(Player& player, const Request& request);
std::vector<Message> collectMessages(Player& player, const Request& request);
// Stops at the first that fails, and the worker then cannot go on.
std::vector<BuildLog> buildEdits(Player& player, const Request& request);

// Of a shader's last compile, or a program's last link.
BuildLog glBuildLog(GLuint object);

}  // namespace gpuscope::replay
