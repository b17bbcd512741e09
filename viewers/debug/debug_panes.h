// The debugger's panes, which share one session.
#pragma once

#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

struct DebugPanes {
    Pane *code, *lanes, *memory, *watch;
};

DebugPanes makeDebugPanes(Context& context);

}  // namespace gpuscope::viewers
