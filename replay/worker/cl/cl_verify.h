// Decides which of an OpenCL call's results a replay must repeat, and compares them.
#pragma once

#include "replay/worker/cl/cl_player.h"

namespace gpuscope::replay {

bool isRepeatableClQuery(const Verifier& verifier, const RecordedCall& call);
void verifyClAnswer(Verifier& verifier, const ClObjects& objects, const RecordedCall& call, LiveCall& live);

ClPlayer::Download describeDownload(const ClObjects& objects, const RecordedCall& call, const LiveCall& live);

}  // namespace gpuscope::replay
