// Records the vertices that a draw reads from the program's own memory.
#pragma once

#include "capture/guest/call.h"
#include "capture/guest/gl/context.h"

namespace gpuscope::capture {

std::vector<ClientArray> enabledClientArrays(const api::GlFeatures& features);

// For a draw, or for glArrayElement.
void recordClientArrays(const Call& call, const GlContext& context);

}  // namespace gpuscope::capture
