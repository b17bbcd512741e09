// What the vector ALU's integer operations do to one lane.
#include <limits>

#include "vgpu/waves/integer_bits.h"
#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {
namespace {

using U = uint32_t;

constexpr Flagged<U> sum(U a, U b, U carry = 0) { return {a + b + carry, U{a + b < a} | U{a + b + carry < carry}}; }
constexpr Flagged<U> difference(U a, U b, U borrow = 0) { return {a - b - borrow, U{a < b} | U{a - b < borrow}}; }
constexpr int64_t signed24(U value) { return int32_t(value << 8) >> 8; }
constexpr uint64_t unsigned24(U value) { return value & 0xffffff; }
constexpr uint64_t joined(U high, U low) { return uint64_t{high} << 32 | low; }

template <class T>
constexpr Flagged<T> saturated(int64_t value) {
    const auto held = T(std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    return {held, held != value};
}

U permutedBytes(U high, U low, U selectors) {
    const uint64_t bytes = joined(high, low);
    U result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        const U selector = selectors >> shift & 0xff;
        U byte = selector == 12 ? 0 : 0xff;
        if (selector < 8) byte = bytes >> selector * 8 & 0xff;
        if (selector >= 8 && selector < 12) byte *= bytes >> ((selector - 8) * 16 + 15) & 1;
        result |= byte << shift;
    }
    return result;
}

template <class T>
void addOrdered(VectorTable& table, const std::string& type) {
    using V = typename T::Value;
    table.add<Bit, T, T, U32>("v_cmp", kCompare, type);
    table.add<T, T, T>("v_min", [](V a, V b) { return a < b ? a : b; }, type);
    table.add<T, T, T>("v_max", [](V a, V b) { return a > b ? a : b; }, type);
    table.add<T, T, T, T>("v_min3", [](V a, V b, V c) { return std::min(std::min(a, b), c); }, type);
    table.add<T, T, T, T>("v_max3", [](V a, V b, V c) { return std::max(std::max(a, b), c); }, type);
    table.add<T, T, T, T>(
        "v_med3", [](V a, V b, V c) { return std::max(std::min(a, b), std::min(std::max(a, b), c)); }, type);
    const std::string clamped = type + " clamp";
    table.add<T, T, T>("v_add v_add_co", [](int64_t a, int64_t b) { return saturated<V>(a + b); }, clamped);
    table.add<T, T, T>("v_sub v_sub_co", [](int64_t a, int64_t b) { return saturated<V>(a - b); }, clamped);
    table.add<T, T, T>("v_subrev v_subrev_co", [](int64_t a, int64_t b) { return saturated<V>(b - a); }, clamped);
}

template <class Unsigned, class Signed>
void addShifts(VectorTable& table, const std::string& bits) {
    const auto right = [](auto value, U count) { return shiftRight(value, count); };
    const auto rightReversed = [](U count, auto value) { return shiftRight(value, count); };
    table.add<Unsigned, Unsigned, U32>("v_lshl_b", [](auto value, U count) { return shiftLeft(value, count); }, bits);
    table.add<Unsigned, U32, Unsigned>(
        "v_lshlrev_b", [](U count, auto value) { return shiftLeft(value, count); }, bits);
    table.add<Unsigned, Unsigned, U32>("v_lshr_b", right, bits);
    table.add<Unsigned, U32, Unsigned>("v_lshrrev_b", rightReversed, bits);
    table.add<Signed, Signed, U32>("v_ashr_i", right, bits);
    table.add<Signed, U32, Signed>("v_ashrrev_i", rightReversed, bits);
}

// Generations differ in what they call an addition, and in whether it has an operand for the carry.
void addArithmetic(VectorTable& table) {
    table.add<U32, U32, U32>("v_add_i32 v_add_u32 v_add_co_u32", [](U a, U b) { return sum(a, b); });
    table.add<U32, U32, U32>("v_sub_i32 v_sub_u32 v_sub_co_u32", [](U a, U b) { return difference(a, b); });
    table.add<U32, U32, U32>("v_subrev_i32 v_subrev_u32 v_subrev_co_u32", [](U a, U b) { return difference(b, a); });
    table.add<U32, U32, U32, Bit>("v_addc_u32 v_addc_co_u32", [](U a, U b, U c) { return sum(a, b, c); });
    table.add<U32, U32, U32, Bit>("v_subb_u32 v_subb_co_u32", [](U a, U b, U c) { return difference(a, b, c); });
    table.add<U32, U32, U32, Bit>("v_subbrev_u32 v_subbrev_co_u32", [](U a, U b, U c) { return difference(b, a, c); });
    table.add<U16, U16, U16>("v_add_u16 v_add_i16", [](U a, U b) { return a + b; });
    table.add<U16, U16, U16>("v_sub_u16 v_sub_i16", [](U a, U b) { return a - b; });
    table.add<U16, U16, U16>("v_subrev_u16", [](U a, U b) { return b - a; });
    table.add<U32, U32, U32, U32>("v_add3_u32", [](U a, U b, U c) { return a + b + c; });
    table.add<U32, U32, U32, U32>("v_sad_u32", [](U a, U b, U c) { return (a > b ? a - b : b - a) + c; });

    const auto product = [](U a, U b) { return a * b; };
    const auto productPlus = [](U a, U b, U c) { return a * b + c; };
    table.add<U16, U16, U16>("v_mul_lo_u16", product);
    table.add<U32, U32, U32>("v_mul_lo_u32 v_mul_lo_i32", product);
    table.add<U16, U16, U16, U16>("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", productPlus);
    table.add<U32, U16, U16, U32>("v_mad_u32_u16", productPlus);
    table.add<U32, I16, I16, U32>("v_mad_i32_i16", productPlus);
    table.add<U32, U32, U32>("v_mul_hi_u32", [](uint64_t a, uint64_t b) { return a * b >> 32; });
    table.add<I32, I32, I32>("v_mul_hi_i32", [](int64_t a, int64_t b) { return a * b >> 32; });
    table.add<U32, U32, U32>("v_mul_u32_u24", [](U a, U b) { return unsigned24(a) * unsigned24(b); });
    table.add<U32, U32, U32>("v_mul_i32_i24", [](U a, U b) { return signed24(a) * signed24(b); });
    table.add<U32, U32, U32>("v_mul_hi_u32_u24", [](U a, U b) { return unsigned24(a) * unsigned24(b) >> 32; });
    table.add<U32, U32, U32>("v_mul_hi_i32_i24", [](U a, U b) { return signed24(a) * signed24(b) >> 32; });
    table.add<U32, U32, U32, U32>("v_mad_u32_u24", [](U a, U b, U c) { return unsigned24(a) * unsigned24(b) + c; });
    table.add<U32, U32, U32, U32>("v_mad_i32_i24", [](U a, U b, U c) { return signed24(a) * signed24(b) + c; });
    table.add<U64, U32, U32, U64>("v_mad_u64_u32", [](uint64_t a, uint64_t b, uint64_t c) {
        return Flagged<uint64_t>{a * b + c, a * b + c < c};
    });
    // The flag is bit 64 of the signed sum.
    table.add<I64, I32, I32, I64>("v_mad_i64_i32", [](int64_t a, int64_t b, int64_t c) {
        return Flagged<uint64_t>{uint64_t(a * b) + uint64_t(c), c < -(a * b)};
    });
}

void addBitOperations(VectorTable& table) {
    table.add<U32, U32>("v_mov_b32", [](U a) { return a; });
    table.add<U32, U32, U32, Bit>("v_cndmask_b32", [](U a, U b, U second) { return second ? b : a; });
    table.add<U32, U32>("v_not_b32", [](U a) { return ~a; });
    table.add<U32, U32, U32>("v_and_b32", [](U a, U b) { return a & b; });
    table.add<U32, U32, U32>("v_or_b32", [](U a, U b) { return a | b; });
    table.add<U32, U32, U32>("v_xor_b32", [](U a, U b) { return a ^ b; });
    table.add<U32, U32, U32, U32>("v_or3_b32", [](U a, U b, U c) { return a | b | c; });
    table.add<U32, U32, U32, U32>("v_and_or_b32", [](U a, U b, U c) { return (a & b) | c; });
    table.add<U32, U32, U32, U32>("v_xad_u32", [](U a, U b, U c) { return (a ^ b) + c; });
    table.add<U32, U32, U32, U32>("v_lshl_or_b32", [](U a, U b, U c) { return shiftLeft(a, b) | c; });
    table.add<U32, U32, U32, U32>("v_lshl_add_u32", [](U a, U b, U c) { return shiftLeft(a, b) + c; });
    table.add<U32, U32, U32, U32>("v_add_lshl_u32", [](U a, U b, U c) { return shiftLeft(a + b, c); });
    const auto field = [](auto a, U first, U width) { return bitField(a, first, width % 32); };
    table.add<U32, U32, U32, U32>("v_bfe_u32", field);
    table.add<I32, I32, U32, U32>("v_bfe_i32", field);
    table.add<U32, U32, U32, U32>("v_bfi_b32", [](U mask, U a, U b) { return (mask & a) | (~mask & b); });
    table.add<U32, U32, U32>("v_bfm_b32", [](U width, U first) { return bitMask<U>(width, first); });
    table.add<U32, U32, U32, U32>("v_alignbit_b32", [](U a, U b, U c) { return joined(a, b) >> c % 32; });
    table.add<U32, U32, U32, U32>("v_alignbyte_b32", [](U a, U b, U c) { return joined(a, b) >> c % 4 * 8; });
    table.add<U32, U32, U32, U32>("v_perm_b32", [](U a, U b, U c) { return permutedBytes(a, b, c); });
    table.add<U32, U32>("v_bfrev_b32", [](U a) { return reverseBits(a); });
    table.add<U32, U32, U32>("v_bcnt_u32_b32", [](U a, U b) { return std::popcount(a) + b; });
    table.add<U32, U32>("v_ffbl_b32", [](U a) { return lowestOne(a); });
    table.add<U32, U32>("v_ffbh_u32", [](U a) { return highestOne(a); });
    table.add<U32, I32>("v_ffbh_i32", [](int32_t a) { return highestOne(a); });
    table.add<U32, U16, U16>("v_pack_b32_f16", [](U a, U b) { return a | b << 16; });
    table.add<U32, U32, U32>("v_cvt_pk_u16_u32",
                             [](U a, U b) { return std::min(a, 0xffffU) | std::min(b, 0xffffU) << 16; });
    table.add<U32, I32, I32>("v_cvt_pk_i16_i32", [](int32_t a, int32_t b) {
        return uint16_t(saturated<int16_t>(a).value) | U(saturated<int16_t>(b).value) << 16;
    });
}

}  // namespace

void addIntegerOperations(VectorTable& table) {
    addOrdered<U16>(table, "_u16");
    addOrdered<I16>(table, "_i16");
    addOrdered<U32>(table, "_u32");
    addOrdered<I32>(table, "_i32");
    table.add<Bit, U64, U64, U32>("v_cmp_u64", kCompare);
    table.add<Bit, I64, I64, U32>("v_cmp_i64", kCompare);
    addShifts<U16, I16>(table, "16");
    addShifts<U32, I32>(table, "32");
    addShifts<U64, I64>(table, "64");
    addArithmetic(table);
    addBitOperations(table);
}

}  // namespace gpuscope::vgpu
