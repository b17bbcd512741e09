// Between the bits of one field and the number that they stand for.
#pragma once

#include "decode/texel/format.h"

namespace gpuscope::decode {

// sRGB stays encoded.
double numberOf(const TexelField& field, uint32_t bits);
// The nearest that the field holds.
uint32_t bitsOf(const TexelField& field, double value);

double srgbToLinear(double encoded);
double linearToSrgb(double linear);

// R9G9B9E5.
std::array<double, 3> sharedExponentValues(uint32_t bits);
uint32_t sharedExponentBits(const std::array<double, 3>& values);

}  // namespace gpuscope::decode
