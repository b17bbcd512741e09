// The fixed-function state of the current context, by name.
#pragma once

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

// What the context does not have is left out, and so are the details of what is switched off.
std::vector<Setting> glPipelineSettings(bool fixedFunction);

}  // namespace gpuscope::replay
