// Makes one launch as a small program would, so that capturing the worker gives a capture of that launch alone.
#pragma once

#include "replay/protocol/standalone_launch.h"

namespace gpuscope::replay {

void relaunch(const StandaloneLaunch& standalone);

}  // namespace gpuscope::replay
