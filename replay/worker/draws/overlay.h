// Counts, for each pixel of a target, the fragments of the request's draw, or of all draws up to it.
#pragma once

#include "replay/worker/player.h"

namespace gpuscope::replay {

FragmentCounts countFragments(Player& player, const Request& request);

}  // namespace gpuscope::replay
