// Finds which of the calls before some frame that frame still depends on.
//
// It errs towards keeping. Two kinds go: what only drew a window that has since been presented, or only read; and
// settings that were overwritten before anything that is kept could use them. Draws into textures and buffers stay.
#pragma once

#include <vector>

#include "replay/reader/call_reader.h"

namespace gpuscope::inspect {

// One flag for each call before `end`, which is the first call of a frame.
std::vector<bool> findNeededCalls(replay::CallReader& reader, uint64_t end);

}  // namespace gpuscope::inspect
