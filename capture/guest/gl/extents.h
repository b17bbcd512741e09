// How much memory stands behind those of OpenGL's pointers whose size is more than a count.
#pragma once

#include <optional>

#include "capture/guest/call.h"

namespace gpuscope::capture {

// Nothing when the pointer is an offset into a bound buffer.
std::optional<size_t> glPointerBytes(const Call& call, size_t parameter);

void attachGlInput(Call& call, size_t parameter);

}  // namespace gpuscope::capture
