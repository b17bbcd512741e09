// The size of the client memory that a pixel transfer touches (OpenGL 4.6 compatibility profile, 8.4.4 and 8.7).
#pragma once

#include <optional>

#include "capture/guest/call.h"

namespace gpuscope::capture {

// From the pointer to the last byte that is used, skips included. Nothing when a pixel buffer is bound.
std::optional<size_t> pixelBytes(const Call& call, size_t parameter);

}  // namespace gpuscope::capture
