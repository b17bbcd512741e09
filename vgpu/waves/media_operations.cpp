// What the vector ALU's operations for graphics and video do to one lane: cube maps, packing, sums of differences, and
// the clamped forms that Direct3D 9 needed.
#include <cmath>
#include <limits>

#include "vgpu/images/cube.h"
#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

using U = uint32_t;

OnFace onOwnFace(float x, float y, float z) { return projectOn(faceOf({x, y, z}), {x, y, z}); }

void addCubeOperations(VectorTable& table) {
    table.add<F32, F32, F32, F32>("v_cubeid_f32", [](float x, float y, float z) { return float(faceOf({x, y, z})); });
    table.add<F32, F32, F32, F32>("v_cubesc_f32", [](float x, float y, float z) { return onOwnFace(x, y, z).s; });
    table.add<F32, F32, F32, F32>("v_cubetc_f32", [](float x, float y, float z) { return onOwnFace(x, y, z).t; });
    table.add<F32, F32, F32, F32>(
        "v_cubema_f32", [](float x, float y, float z) { return 2 * Direction{x, y, z}[faceOf({x, y, z}) / 2]; });
}

// Of the fields of `width` bits. A masked sum leaves out those where the reference is zero.
U differences(U value, U reference, unsigned width, bool isMasked = false) {
    U sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width) {
        const U a = value >> shift & ((1U << width) - 1), b = reference >> shift & ((1U << width) - 1);
        if (b != 0 || !isMasked) sum += a > b ? a - b : b - a;
    }
    return sum;
}

// Four sums, as a window of four bytes slides over eight.
uint64_t slidingDifferences(uint64_t bytes, U reference, uint64_t sums, bool isMasked) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; ++i)
        result |= uint64_t{uint16_t(differences(U(bytes >> 8 * i), reference, 8, isMasked) + (sums >> 16 * i))}
                  << 16 * i;
    return result;
}

void addVideoOperations(VectorTable& table) {
    table.add<U32, U32, U32, U32>("v_sad_u8", [](U a, U b, U c) { return differences(a, b, 8) + c; });
    table.add<U32, U32, U32, U32>("v_sad_hi_u8", [](U a, U b, U c) { return (differences(a, b, 8) << 16) + c; });
    table.add<U32, U32, U32, U32>("v_sad_u16", [](U a, U b, U c) { return differences(a, b, 16) + c; });
    table.add<U32, U32, U32, U32>("v_msad_u8", [](U a, U b, U c) { return differences(a, b, 8, true) + c; });
    table.add<U64, U64, U32, U64>("v_qsad_pk_u16_u8",
                                  [](uint64_t a, U b, uint64_t c) { return slidingDifferences(a, b, c, false); });
    table.add<U64, U64, U32, U64>("v_mqsad_pk_u16_u8",
                                  [](uint64_t a, U b, uint64_t c) { return slidingDifferences(a, b, c, true); });
    // The mean of each byte, rounded up where the third source says.
    table.add<U32, U32, U32, U32>(
        "v_lerp_u8", [](U a, U b, U c) { return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & c & 0x01010101); });
}

// The nearest from `low` to `high`, as 16 bits. A NaN gives zero.
U rounded(double value, double low, double high) {
    return std::isnan(value) ? 0 : uint16_t(int32_t(roundeven(std::clamp(value, low, high))));
}
U snorm16(double value) { return rounded(value * 32767, -32767, 32767); }
U unorm16(double value) { return rounded(value * 65535, 0, 65535); }

void addPacking(VectorTable& table) {
    const auto signedPair = [](double a, double b) { return snorm16(a) | snorm16(b) << 16; };
    const auto unsignedPair = [](double a, double b) { return unorm16(a) | unorm16(b) << 16; };
    table.add<U32, F32, F32>("v_cvt_pknorm_i16_f32", signedPair);
    table.add<U32, F16, F16>("v_cvt_pknorm_i16_f16", signedPair);
    table.add<U32, F32, F32>("v_cvt_pknorm_u16_f32", unsignedPair);
    table.add<U32, F16, F16>("v_cvt_pknorm_u16_f16", unsignedPair);
    table.add<U16, F16>("v_cvt_norm_i16_f16", [](double a) { return snorm16(a); });
    table.add<U16, F16>("v_cvt_norm_u16_f16", [](double a) { return unorm16(a); });
    table.add<U32, F32, U32, U32>("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", [](float a, U byte, U others) {
        return (others & ~(0xffU << byte % 4 * 8)) | rounded(a, 0, 255) << byte % 4 * 8;
    });
    table.add<U32, U32>("v_sat_pk_u8_i16", [](U a) {
        return std::clamp<int>(int16_t(a), 0, 255) | std::clamp<int>(int16_t(a >> 16), 0, 255) << 8;
    });
    table.add<F32, U32>("v_cvt_off_f32_i4", [](U a) { return float(int32_t(a << 28) >> 28) / 16; });
}

template <class V>
V finite(V value) {
    return std::isinf(value) ? std::copysign(std::numeric_limits<V>::max(), value) : value;
}
float zeroIfInfinite(float value) { return std::isinf(value) ? std::copysign(0.F, value) : value; }

void addClampedForms(VectorTable& table) {
    table.add<F32, F32>("v_rcp_clamp_f32", [](float a) { return finite(1 / a); });
    table.add<F64, F64>("v_rcp_clamp_f64", [](double a) { return finite(1 / a); });
    table.add<F32, F32>("v_rsq_clamp_f32", [](double a) { return finite(float(1 / std::sqrt(a))); });
    table.add<F64, F64>("v_rsq_clamp_f64", [](double a) { return finite(1 / std::sqrt(a)); });
    table.add<F32, F32>("v_log_clamp_f32", [](float a) { return finite(std::log2(a)); });
    table.add<F32, F32>("v_rcp_legacy_f32", [](float a) { return zeroIfInfinite(1 / a); });
    table.add<F32, F32>("v_rsq_legacy_f32", [](double a) { return zeroIfInfinite(float(1 / std::sqrt(a))); });
    table.insert("v_exp_legacy_f32", "", *table.find("v_exp_f32"));
    table.insert("v_log_legacy_f32", "", *table.find("v_log_f32"));
    table.add<F32, F32, F32, F32>("v_mullit_f32", [](float a, float b, float c) {
        constexpr float kLowest = std::numeric_limits<float>::lowest();
        return !(b > kLowest) || !(c > 0) ? kLowest : a == 0 || b == 0 ? 0 : a * b;
    });
}

// 53 bits of 2/pi, from those that matter for reducing `angle` on.
double partOfTwoOverPi(uint64_t angle, U segment) {
    static constexpr uint64_t kBits[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                         0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                         0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                         0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                         0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
    const int exponent = int(angle >> 52 & 0x7ff), first = int(segment % 32) * 53 + std::max(exponent - 1077, 0);
    uint64_t part = 0;
    for (size_t bit = first; bit < size_t(first) + 53; ++bit)
        part = part << 1 | (bit / 64 < std::size(kBits) ? kBits[bit / 64] >> (63 - bit % 64) & 1 : 0);
    return std::ldexp(double(part), (exponent >= 1968 ? 128 : 0) - 53 - first);
}

}  // namespace

void addMediaOperations(VectorTable& table) {
    addCubeOperations(table);
    addVideoOperations(table);
    addPacking(table);
    addClampedForms(table);
    table.add<F64, F64, U32>("v_trig_preop_f64",
                             [](double a, U segment) { return partOfTwoOverPi(std::bit_cast<uint64_t>(a), segment); });
}

}  // namespace gpuscope::vgpu
