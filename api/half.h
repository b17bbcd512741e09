// IEEE 754's 16-bit floats.
#pragma once

#include <bit>
#include <cstdint>

namespace gpuscope::api {

inline float halfToFloat(uint16_t bits) { return float(std::bit_cast<_Float16>(bits)); }

}  // namespace gpuscope::api
