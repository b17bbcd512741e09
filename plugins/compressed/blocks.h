// Decoders of one 4x4 block each. Section numbers are those of the Khronos Data Format Specification 1.3.
#pragma once

#include <array>
#include <cstdint>

namespace gpuscope::compressed {

// Row by row. It comes as opaque black.
using Pixels = std::array<std::array<float, 4>, 16>;

void decodeBc4(const uint8_t* block, bool isSigned, unsigned channel, Pixels& pixels);
void decodeBc6h(const uint8_t* block, bool isSigned, Pixels& pixels);
void decodeBc7(const uint8_t* block, Pixels& pixels);

void decodeEtc2(const uint8_t* block, bool punchThrough, Pixels& pixels);
void decodeEacAlpha(const uint8_t* block, Pixels& pixels);
void decodeEac11(const uint8_t* block, bool isSigned, unsigned channel, Pixels& pixels);

}  // namespace gpuscope::compressed
