// Follows one pixel through the events up to the request's.
#pragma once

#include "replay/worker/player.h"

namespace gpuscope::replay {

std::vector<PixelChange> pixelHistory(Player& player, const Request& request);

}  // namespace gpuscope::replay
