// Reads the picture that a swap is about to present. Capture and replay must do it alike to compare it.
#pragma once

#include <cstddef>
#include <vector>

#include "api/gl_features.h"

namespace gpuscope::api {

// RGBA8, bottom row first. The current context's state is left as it was.
std::vector<std::byte> readWindowPixels(const GlFeatures& features, int width, int height);

}  // namespace gpuscope::api
