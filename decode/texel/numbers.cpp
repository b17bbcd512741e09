#include "decode/texel/numbers.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gpuscope::decode {
namespace {

// Floats of 16, 11 and 10 bits all have five bits of exponent (OpenGL 4.6, section 2.3.4).
constexpr int kExponentBits = 5;
constexpr int kBias = 15;
constexpr uint32_t kTopExponent = 31;
constexpr int kSharedMantissaBits = 9;

int mantissaBits(const TexelField& field) { return field.bits - kExponentBits - (field.bits == 16); }

double smallFloat(const TexelField& field, uint32_t bits) {
    const int width = mantissaBits(field);
    const uint32_t mantissa = bits & ((1U << width) - 1);
    const uint32_t exponent = bits >> width & kTopExponent;
    const double size = exponent == kTopExponent ? (mantissa ? NAN : INFINITY)
                        : exponent               ? std::ldexp(mantissa | 1U << width, int(exponent) - kBias - width)
                                                 : std::ldexp(mantissa, 1 - kBias - width);
    return bits >> 15 ? -size : size;
}

uint32_t smallFloatBits(const TexelField& field, double value) {
    const int width = mantissaBits(field);
    const uint32_t infinity = kTopExponent << width;
    if (std::isnan(value)) return infinity | 1U << (width - 1);
    if (std::signbit(value) && field.bits != 16) return 0;
    const double size = std::min(std::abs(value), 65536.0);
    const int exponent = std::max(size ? std::ilogb(size) : -kBias, 1 - kBias);
    // A mantissa that rounds up carries into the exponent.
    const uint32_t bits =
        (uint32_t(exponent + kBias - 1) << width) + uint32_t(std::nearbyint(std::ldexp(size, width - exponent)));
    return std::min(bits, infinity) | uint32_t{std::signbit(value)} << 15;
}

bool isSigned(TexelNumber number) {
    return number == TexelNumber::Snorm || number == TexelNumber::Sint || number == TexelNumber::Sscaled;
}
bool isNormalised(TexelNumber number) {
    return number == TexelNumber::Unorm || number == TexelNumber::Snorm || number == TexelNumber::Srgb;
}
double largest(const TexelField& field) { return double((uint64_t{1} << (field.bits - isSigned(field.number))) - 1); }

}  // namespace

double numberOf(const TexelField& field, uint32_t bits) {
    if (field.number == TexelNumber::Float)
        return field.bits == 32 ? std::bit_cast<float>(bits) : smallFloat(field, bits);
    const int unused = 32 - field.bits;
    const double whole = isSigned(field.number) ? double(int32_t(bits << unused) >> unused) : double(bits);
    return isNormalised(field.number) ? std::max(whole / largest(field), -1.0) : whole;
}

uint32_t bitsOf(const TexelField& field, double value) {
    if (field.number == TexelNumber::Float)
        return field.bits == 32 ? std::bit_cast<uint32_t>(float(value)) : smallFloatBits(field, value);
    if (std::isnan(value)) return 0;
    const double high = largest(field);
    const double low = !isSigned(field.number) ? 0 : isNormalised(field.number) ? -high : -high - 1;
    const auto whole =
        int64_t(std::nearbyint(std::clamp(isNormalised(field.number) ? value * high : value, low, high)));
    return uint32_t(whole & ((int64_t{1} << field.bits) - 1));
}

double srgbToLinear(double encoded) {
    return encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4);
}

double linearToSrgb(double linear) {
    return linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

std::array<double, 3> sharedExponentValues(uint32_t bits) {
    const double step = std::ldexp(1, int(bits >> 27) - kBias - kSharedMantissaBits);
    return {(bits & 511) * step, (bits >> 9 & 511) * step, (bits >> 18 & 511) * step};
}

// OpenGL 4.6, section 8.5.2.
uint32_t sharedExponentBits(const std::array<double, 3>& values) {
    std::array<double, 3> clamped{};
    std::ranges::transform(values, clamped.begin(),
                           [](double value) { return value > 0 ? std::min(value, 65408.0) : 0; });
    const double top = std::ranges::max(clamped);
    int exponent = top ? std::max(std::ilogb(top) + 1 + kBias, 0) : 0;
    const auto mantissa = [&](double value) {
        return uint32_t(std::lround(std::ldexp(value, kBias + kSharedMantissaBits - exponent)));
    };
    if (mantissa(top) == 512) ++exponent;
    return mantissa(clamped[0]) | mantissa(clamped[1]) << 9 | mantissa(clamped[2]) << 18 | uint32_t(exponent) << 27;
}

}  // namespace gpuscope::decode
