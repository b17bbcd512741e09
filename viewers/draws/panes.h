// The panes that debug a draw.
#pragma once

#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

Pane* makeMeshPane(Context& context);
Pane* makeHistoryPane(Context& context);
Pane* makeEditPane(Context& context);
Pane* makeTimingPane(Context& context);
Pane* makeMessagePane(Context& context);

}  // namespace gpuscope::viewers
