// Decides which of a GL call's results a replay must repeat, and compares them.
#pragma once

#include "replay/worker/gl/gl_contexts.h"
#include "replay/worker/live_call.h"

namespace gpuscope::replay {

void verifyGlResults(Playback& playback, GlContext& context, const RecordedCall& call, LiveCall& live);

}  // namespace gpuscope::replay
