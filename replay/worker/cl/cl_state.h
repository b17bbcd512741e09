// Finds what an OpenCL event uses, and reads memory objects.
#pragma once

#include "replay/worker/cl/cl_player.h"

namespace gpuscope::replay {

// `reader` is the one that `call` came from.
EventState clEventState(ClPlayer& player, const RecordedCall& call, CallReader& reader);

Contents readClContents(ClPlayer& player, const ContentsRequest& request);

}  // namespace gpuscope::replay
