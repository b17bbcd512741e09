// The shapes of OpenCL's images in host memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "api/region.h"

namespace gpuscope::api {

// 0 for a format that is not known.
size_t clElementBytes(uint32_t channelOrder, uint32_t channelType);

// `extent` is in elements. In a 1D array the layers are the rows, and are a slice pitch apart.
Region clImageRegion(uint32_t imageType, size_t elementBytes, const size_t extent[3], size_t rowPitch,
                     size_t slicePitch);

}  // namespace gpuscope::api
