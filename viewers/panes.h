// The panes that show an event's report. Each is a class of its own file, and is reached only through Pane.
#pragma once

#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

Pane* makeTexturePane(Context& context);
Pane* makeResourcePane(Context& context);  // Descriptors and constants.
Pane* makePacketPane(Context& context);
Pane* makeRegisterPane(Context& context);
Pane* makeShaderPane(Context& context);
Pane* makeUsagePane(Context& context);
Pane* makeStatePane(Context& context);
Pane* makeBufferPane(Context& context);
Pane* makeCallPane(Context& context);
Pane* makeComparePane(Context& context);
Pane* makeWorkbenchPane(Context& context);
Pane* makeSqlPane(Context& context);
Pane* makeDecodePane(Context& context);
Pane* makeCapturePane(Context& context);

}  // namespace gpuscope::viewers
