// What the vector ALU's float operations do to one lane. Those that hardware approximates are computed closely instead.
#include <cmath>
#include <limits>
#include <numbers>

#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

template <class T>
using Limits = std::numeric_limits<T>;

// A NaN loses to a number, and -0 is less than +0.
constexpr auto kMin = [](auto a, auto b) { return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b; };
constexpr auto kMax = [](auto a, auto b) { return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b; };

float flushed(float value) { return F32::read(std::bit_cast<uint32_t>(value), true); }
// v_mad_f32 rounds twice, and has no denormals in any mode.
float multiplyAdd(float a, float b, float c) { return flushed(flushed(flushed(a) * flushed(b)) + flushed(c)); }
float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

template <class I>
I truncated(double value) {
    return std::isnan(value) ? 0 : I(std::clamp<double>(value, Limits<I>::min(), Limits<I>::max()));
}

template <class V>
int exponentOf(V value) {
    int exponent = 0;
    if (std::isfinite(value)) std::frexp(value, &exponent);
    return exponent;
}

// The bit that v_cmp_class tests: signalling and quiet NaN, then from -infinity to +infinity.
template <class Bits, int mantissaBits>
bool isInClass(Bits bits, uint32_t classes) {
    constexpr Bits kMagnitude = Limits<Bits>::max() >> 1, kLeastNormal = Bits{1} << mantissaBits;
    constexpr Bits kInfinity = kMagnitude & ~(kLeastNormal - 1);
    const Bits magnitude = bits & kMagnitude;
    if (magnitude > kInfinity) return classes >> (bits >> (mantissaBits - 1) & 1) & 1;
    const int rank = (magnitude != 0) + (magnitude >= kLeastNormal) + (magnitude == kInfinity);
    return classes >> (bits > kMagnitude ? 5 - rank : 6 + rank) & 1;
}

template <class V>
constexpr int kDivisionScale = Limits<V>::digits > 24 ? 128 : 64;

// Scales one of a division's operands so that no step of the Newton iteration is denormal. The flag says that the
// quotient is scaled too.
template <class V>
Flagged<V> scaleForDivision(V value, V denominator, V numerator) {
    if (numerator == 0 || denominator == 0) return {Limits<V>::quiet_NaN(), 0};
    const V up = std::ldexp(value, kDivisionScale<V>), down = std::ldexp(value, -kDivisionScale<V>);
    const auto isTiny = [](long double x) { return std::abs(x) < Limits<V>::min(); };
    if (!std::isfinite(numerator) || !std::isfinite(denominator)) return {value, 0};
    if (exponentOf(numerator) - exponentOf(denominator) >= Limits<V>::max_exponent * 3 / 4)
        return {value == denominator ? up : value, 1};
    if (isTiny(denominator)) return {up, 0};
    const bool tinyQuotient = isTiny(static_cast<long double>(numerator) / denominator);
    if (isTiny(1.0L / denominator)) return {!tinyQuotient || value == denominator ? down : value, tinyQuotient};
    if (tinyQuotient) return {value == numerator ? up : value, 1};
    return {exponentOf(numerator) < Limits<V>::min_exponent + Limits<V>::digits ? up : value, 0};
}

template <class V>
V finishDivision(V a, V b, V quotient, uint32_t isScaled) {
    if (!isScaled) return std::fma(a, b, quotient);
    return V(std::ldexp(std::fmal(a, b, quotient), std::abs(quotient) >= 2 ? kDivisionScale<V> : -kDivisionScale<V>));
}

template <class V>
V fixDivision(V quotient, V denominator, V numerator) {
    const bool isSpecial =
        !std::isfinite(numerator) || !std::isfinite(denominator) || numerator == 0 || denominator == 0;
    if (isSpecial || !std::isfinite(quotient)) return numerator / denominator;
    return std::signbit(numerator) != std::signbit(denominator) ? -std::abs(quotient) : std::abs(quotient);
}

// v_div_fmas reads VCC as a fourth source, which no other operation has.
template <class T>
void runDivisionEnd(Wave& wave, const Step& step) {
    using V = typename T::Value;
    const uint64_t exec = wave.exec(), scaled = wave.pair(decode::sgpr::kVcc);
    const uint32_t mode = wave.mode;
    wave.mode |= 0x50;  // It takes denormal inputs in any mode.
    const auto runFor = [&]<uint32_t isScaled>(uint64_t lanes) {
        const auto finish = [](V a, V b, V c) { return finishDivision(a, b, c, isScaled); };
        wave.setPair(decode::sgpr::kExec, lanes);
        if (lanes) runLanes<decltype(finish), T, T, T, T>(wave, step);
    };
    runFor.template operator()<0>(exec & ~scaled);
    runFor.template operator()<1>(exec & scaled);
    wave.setPair(decode::sgpr::kExec, exec);
    wave.mode = mode;
}

// Whatever the rounding mode.
float nearestEven(float value) { return roundevenf(value); }
double nearestEven(double value) { return roundeven(value); }

// Most pixel shaders end with it, so it is written for the vectoriser.
uint32_t halfTowardZero(float value) {
    const uint32_t bits = std::bit_cast<uint32_t>(value), size = bits & 0x7fffffff;
    const auto denormal = uint32_t(int32_t(std::bit_cast<float>(std::min(size, 0x38800000U)) * 0x1p24F));
    const uint32_t finite = size < 0x38800000 ? denormal : std::min((size - 0x38000000) >> 13, 0x7bffU);
    return (bits >> 16 & 0x8000) | (size < 0x7f800000 ? finite : size == 0x7f800000 ? 0x7c00 : 0x7e00);
}

// The angle is in turns.
double sine(double turns) { return std::sin(2 * std::numbers::pi * std::remainder(turns, 1)); }

template <class T, class Exponent>
void addForType(VectorTable& table, const std::string& type) {
    using V = typename T::Value;
    table.add<Bit, T, T, U32>("v_cmp", kCompare, type);
    table.add<T, T, T>("v_add", [](V a, V b) { return a + b; }, type);
    table.add<T, T, T>("v_mul", [](V a, V b) { return a * b; }, type);
    table.add<T, T, T, T>("v_fma v_fma_legacy", [](V a, V b, V c) { return std::fma(a, b, c); }, type);
    table.add<T, T, T>("v_min", kMin, type);
    table.add<T, T, T>("v_max", kMax, type);
    table.add<T, T>("v_trunc", [](V a) { return std::trunc(a); }, type);
    table.add<T, T>("v_ceil", [](V a) { return std::ceil(a); }, type);
    table.add<T, T>("v_floor", [](V a) { return std::floor(a); }, type);
    table.add<T, T>("v_rndne", [](V a) { return nearestEven(a); }, type);
    table.add<T, T>(
        "v_fract", [](V a) { return std::min(a - std::floor(a), T::read(T::write(1, false) - 1, false)); }, type);
    table.add<T, T>("v_rcp v_rcp_iflag", [](V a) { return 1 / a; }, type);
    table.add<T, T>("v_sqrt", [](V a) { return std::sqrt(a); }, type);
    table.add<T, T>("v_rsq", [](double a) { return 1 / std::sqrt(a); }, type);
    table.add<T, T, Exponent>("v_ldexp", [](V a, int exponent) { return std::ldexp(a, exponent); }, type);
    table.add<T, T>("v_frexp_mant", [](V a) { return std::ldexp(a, -exponentOf(a)); }, type);
    table.add<Exponent, T>("v_frexp_exp_i32 v_frexp_exp_i16", [](V a) { return exponentOf(a); }, type);
    table.add<T, T, T, T>("v_div_fixup v_div_fixup_legacy", [](V a, V b, V c) { return fixDivision(a, b, c); }, type);
    if constexpr (T::kFormat.bits >= 32) {
        table.add<T, T, T, T>("v_div_scale", [](V a, V b, V c) { return scaleForDivision(a, b, c); }, type);
        table.insert("v_div_fmas", type, {runDivisionEnd<T>, T::kFormat, {T::kFormat, T::kFormat, T::kFormat}});
    }
    if constexpr (T::kFormat.bits <= 32) {
        table.add<T, T, T>("v_sub", [](V a, V b) { return a - b; }, type);
        table.add<T, T, T>("v_subrev", [](V a, V b) { return b - a; }, type);
        table.add<T, T, T, T>("v_min3", [](V a, V b, V c) { return kMin(kMin(a, b), c); }, type);
        table.add<T, T, T, T>("v_max3", [](V a, V b, V c) { return kMax(kMax(a, b), c); }, type);
        table.add<T, T, T, T>(
            "v_med3",
            [](V a, V b, V c) {
                return std::isunordered(a, b) || std::isnan(c) ? kMin(kMin(a, b), c)
                                                               : kMax(kMin(a, b), kMin(kMax(a, b), c));
            },
            type);
        table.add<T, T>("v_exp", [](V a) { return std::exp2(a); }, type);
        table.add<T, T>("v_log", [](V a) { return std::log2(a); }, type);
        table.add<T, T>("v_sin", [](double a) { return sine(a); }, type);
        table.add<T, T>("v_cos", [](double a) { return sine(std::remainder(a, 1) + 0.25); }, type);
    }
}

void addConversions(VectorTable& table) {
    const auto same = [](auto a) { return a; };
    table.add<F32, I32>("v_cvt_f32_i32", same);
    table.add<F32, U32>("v_cvt_f32_u32", same);
    table.add<F32, F16>("v_cvt_f32_f16", same);
    table.add<F32, F64>("v_cvt_f32_f64", same);
    table.add<F64, I32>("v_cvt_f64_i32", same);
    table.add<F64, U32>("v_cvt_f64_u32", same);
    table.add<F64, F32>("v_cvt_f64_f32", same);
    table.add<F16, F32>("v_cvt_f16_f32", same);
    table.add<F16, I16>("v_cvt_f16_i16", same);
    table.add<F16, U16>("v_cvt_f16_u16", same);
    const auto toSigned = [](double a) { return truncated<int32_t>(a); };
    const auto toUnsigned = [](double a) { return truncated<uint32_t>(a); };
    table.add<I32, F32>("v_cvt_i32_f32", toSigned);
    table.add<I32, F64>("v_cvt_i32_f64", toSigned);
    table.add<U32, F32>("v_cvt_u32_f32", toUnsigned);
    table.add<U32, F64>("v_cvt_u32_f64", toUnsigned);
    table.add<I16, F16>("v_cvt_i16_f16", [](double a) { return truncated<int16_t>(a); });
    table.add<U16, F16>("v_cvt_u16_f16", [](double a) { return truncated<uint16_t>(a); });
    table.add<I32, F32>("v_cvt_flr_i32_f32", [](double a) { return truncated<int32_t>(std::floor(a)); });
    table.add<I32, F32>("v_cvt_rpi_i32_f32", [](double a) { return truncated<int32_t>(std::floor(a + 0.5)); });
    table.add<F32, U32>("v_cvt_f32_ubyte0", [](uint32_t a) { return uint8_t(a); });
    table.add<F32, U32>("v_cvt_f32_ubyte1", [](uint32_t a) { return uint8_t(a >> 8); });
    table.add<F32, U32>("v_cvt_f32_ubyte2", [](uint32_t a) { return uint8_t(a >> 16); });
    table.add<F32, U32>("v_cvt_f32_ubyte3", [](uint32_t a) { return uint8_t(a >> 24); });
    table.add<U32, F32, F32>("v_cvt_pkrtz_f16_f32",
                             [](float a, float b) { return halfTowardZero(a) | halfTowardZero(b) << 16; });
}

}  // namespace

void addFloatOperations(VectorTable& table) {
    addForType<F16, I16>(table, "_f16");
    addForType<F32, I32>(table, "_f32");
    addForType<F64, I32>(table, "_f64");
    addConversions(table);

    // These see denormals whatever the mode, so they take the bits.
    table.add<Bit, U16, U32>("v_cmp_class_f16", [](uint16_t a, uint32_t b) { return isInClass<uint16_t, 10>(a, b); });
    table.add<Bit, U32, U32>("v_cmp_class_f32", [](uint32_t a, uint32_t b) { return isInClass<uint32_t, 23>(a, b); });
    table.add<Bit, U64, U32>("v_cmp_class_f64", [](uint64_t a, uint32_t b) { return isInClass<uint64_t, 52>(a, b); });

    const auto mad = [](float a, float b, float c) { return multiplyAdd(a, b, c); };
    table.add<F32, F32, F32, F32>("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32 v_mad_mix_f32", mad);
    table.add<F16, F32, F32, F32>("v_mad_mixlo_f16 v_mad_mixhi_f16", mad);
    table.add<F16, F16, F16, F16>(
        "v_mad_f16 v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16",
        [](double a, double b, double c) { return F16::read(F16::write(a * b, true), true) + c; });
    table.add<F32, F32, F32>("v_mul_legacy_f32", [](float a, float b) { return legacyProduct(a, b); });
    table.add<F32, F32, F32, F32>("v_mad_legacy_f32 v_mac_legacy_f32",
                                  [](float a, float b, float c) { return multiplyAdd(legacyProduct(a, b), 1, c); });
    table.add<F32, F32, F32>("v_min_legacy_f32", [](float a, float b) { return a < b ? a : b; });
    table.add<F32, F32, F32>("v_max_legacy_f32", [](float a, float b) { return a > b ? a : b; });
}

}  // namespace gpuscope::vgpu
