// Finds what a GL event uses, by asking the driver just after it.
#pragma once

#include "replay/worker/gl/gl_player.h"

namespace gpuscope::replay {

// Unless `whole`, only the bindings, with nothing of their resources but the id.
EventState glEventState(GlPlayer& player, const RecordedCall& call, bool whole);

}  // namespace gpuscope::replay
