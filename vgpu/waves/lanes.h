// Turns what an operation does to one lane into a loop over all 64, with operand and result modifiers around it.
#pragma once

#include <algorithm>
#include <string>

#include "vgpu/waves/lane_loop.h"
#include "vgpu/waves/step.h"

namespace gpuscope::vgpu {

// How registers are read as a value. A width of 1 is a lane's bit of a mask, and 0 an operand that is not there.
struct Format {
    uint8_t bits = 0;
    bool isFloat = false;
};

template <class T, uint8_t width = sizeof(T) * 8>
struct Integer {
    using Value = T;
    static constexpr Format kFormat{width, false};
    static T read(uint64_t bits, bool) { return T(bits); }
    static auto write(T value, bool) { return std::make_unsigned_t<T>(value); }
};

template <class Stored, class Bits, Bits exponent, class Computed = Stored>
struct Float {
    using Value = Computed;
    static constexpr Format kFormat{sizeof(Bits) * 8, true};
    static Bits flushed(Bits bits, bool flushes) {
        const Bits kept = flushes ? Bits(Bits{1} << (kFormat.bits - 1)) : Bits(~Bits{0});
        return bits & exponent ? bits : bits & kept;
    }
    static Value read(Bits bits, bool flushes) { return std::bit_cast<Stored>(flushed(bits, flushes)); }
    static Bits write(Value value, bool flushes) { return flushed(std::bit_cast<Bits>(Stored(value)), flushes); }
};

using U16 = Integer<uint16_t>;
using I16 = Integer<int16_t>;
using U32 = Integer<uint32_t>;
using I32 = Integer<int32_t>;
using U64 = Integer<uint64_t>;
using I64 = Integer<int64_t>;
using Bit = Integer<uint32_t, 1>;
using Absent = Integer<uint32_t, 0>;
using F16 = Float<_Float16, uint16_t, 0x7c00, double>;  // A double is wide enough that only the last rounding counts.
using F32 = Float<float, uint32_t, 0x7f800000>;
using F64 = Float<double, uint64_t, 0x7ff0000000000000>;

// A result with a lane's carry.
template <class T>
struct Flagged {
    T value;
    uint32_t flag;
};

struct WideLanes {
    Lanes low;
    Lanes high;
};

struct LaneSource {
    const uint32_t* low = nullptr;
    const uint32_t* high = nullptr;
};

// The general cases, with modifiers, which are rare enough to be calls.
void gatherModified(const Wave& wave, const Place& place, unsigned bits, WideLanes& room);
void selectResult(const Wave& wave, const Place& place, WideLanes& values);

inline void spreadScalar(uint64_t value, unsigned bits, WideLanes& room) {
    if (bits == 1) return forMask(value, [&](size_t lane, bool set) { room.low[lane] = set; });
    for (uint32_t& word : room.low) word = uint32_t(value);
    if (bits != 64) return;
    for (uint32_t& word : room.high) word = uint32_t(value >> 32);
}

// Points into the registers where it can, and otherwise into `room`.
inline LaneSource fetchLanes(const Wave& wave, const Place& place, unsigned bits, WideLanes& room) {
    if (place.modified) {
        gatherModified(wave, place, bits, room);
    } else if (place.kind == Place::Kind::Vector) {
        return {wave.vgprs[place.index].data(), wave.vgprs[place.index + 1].data()};
    } else {
        spreadScalar(scalarValue(wave, place), bits, room);
    }
    return {room.low.data(), room.high.data()};
}

// Both leave the lanes that EXEC has switched off: as they were in a VGPR, and zero in a mask.
inline void storeLanes(Wave& wave, const Place& place, unsigned bits, WideLanes& values) {
    if (place.selection.bits < 32) selectResult(wave, place, values);
    blend(wave.exec(), wave.vgprs[place.index], values.low);
    if (bits == 64) blend(wave.exec(), wave.vgprs[place.index + 1], values.high);
}

inline void storeFlags(Wave& wave, const Step& step, const Lanes& flags) {
    const uint64_t mask = maskOfLanes(flags) & wave.exec();
    setScalar(wave, step.flags, mask);
    if (step.writesExec) wave.setPair(decode::sgpr::kExec, mask);
}

// The output modifiers of a float.
void scaleAndClamp(const Step& step, unsigned bits, WideLanes& values);
// Runs the step again, with the processor rounding as MODE says for a result of that format.
void runRounded(Wave& wave, const Step& step, Format result);

// MODE has two bits for single precision and two for the others: the first allows denormal inputs, the second outputs.
constexpr uint32_t modeOf(uint32_t fields, Format format) { return fields >> (format.bits == 32 ? 0 : 2) & 3; }

template <class T>
typename T::Value readLane(LaneSource source, unsigned lane, bool flushes) {
    if constexpr (T::kFormat.bits == 64) return T::read(uint64_t{source.high[lane]} << 32 | source.low[lane], flushes);
    return T::read(source.low[lane], flushes);
}

template <class F, class D, class A, class B, class C>
auto computeLane(const std::array<LaneSource, 3>& in, unsigned lane, uint32_t denormals) {
    const auto flushes = [&](Format format) { return !(modeOf(denormals, format) & 1); };
    const auto a = readLane<A>(in[0], lane, flushes(A::kFormat));
    if constexpr (B::kFormat.bits == 0) {
        return F{}(a);
    } else if constexpr (C::kFormat.bits == 0) {
        return F{}(a, readLane<B>(in[1], lane, flushes(B::kFormat)));
    } else {
        return F{}(a, readLane<B>(in[1], lane, flushes(B::kFormat)), readLane<C>(in[2], lane, flushes(C::kFormat)));
    }
}

template <class F, class D, class A, class B, class C>
void computeLanes(const std::array<LaneSource, 3> in, uint32_t denormals, WideLanes& __restrict out,
                  Lanes& __restrict flags) {
    const bool flushes = !(modeOf(denormals, D::kFormat) & 2);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const auto result = computeLane<F, D, A, B, C>(in, lane, denormals);
        const auto put = [&](auto value) {
            const auto bits = D::write(typename D::Value(value), flushes);
            (D::kFormat.bits == 1 ? flags : out.low)[lane] = uint32_t(bits);
            if constexpr (D::kFormat.bits == 64) out.high[lane] = uint32_t(bits >> 32);
        };
        if constexpr (requires { result.flag; }) {
            put(result.value);
            flags[lane] = result.flag;
        } else {
            put(result);
        }
    }
}

template <class F, class D, class A, class B, class C>
GPUSCOPE_LANE_LOOP void runLanes(Wave& wave, const Step& step) {
    if (D::kFormat.isFloat && modeOf(wave.mode, D::kFormat) != 0) return runRounded(wave, step, D::kFormat);
    WideLanes room[3], out;
    Lanes flags;
    std::array<LaneSource, 3> in{fetchLanes(wave, step.sources[0], A::kFormat.bits, room[0])};
    if (B::kFormat.bits) in[1] = fetchLanes(wave, step.sources[1], B::kFormat.bits, room[1]);
    if (C::kFormat.bits) in[2] = fetchLanes(wave, step.sources[2], C::kFormat.bits, room[2]);
    computeLanes<F, D, A, B, C>(in, wave.mode >> 4, out, flags);
    if (D::kFormat.isFloat && (step.clamps || step.outputScale != 1)) scaleAndClamp(step, D::kFormat.bits, out);
    if (D::kFormat.bits > 1) storeLanes(wave, step.result, D::kFormat.bits, out);
    using Result = decltype(computeLane<F, D, A, B, C>(in, 0, 0));
    if constexpr (D::kFormat.bits == 1 || requires(Result result) { result.flag; }) {
        if (step.flags.kind != Place::Kind::None) storeFlags(wave, step, flags);
    }
}

struct VectorOperation {
    Meaning run = nullptr;
    Format result;
    std::array<Format, 3> sources;
};

// Operations by name. "NAME clamp" is an integer operation's saturating form, and "v_cmp_TYPE" takes a Relation third.
class VectorTable {
public:
    // `names` are divided by spaces, and `suffix` follows each.
    template <class D, class A, class B = Absent, class C = Absent, class F>
    void add(std::string_view names, F, std::string_view suffix = {}) {
        insert(names, suffix, {runLanes<F, D, A, B, C>, D::kFormat, {A::kFormat, B::kFormat, C::kFormat}});
    }
    void insert(std::string_view names, std::string_view suffix, const VectorOperation& operation);
    const VectorOperation* find(std::string_view name) const;

private:
    std::map<std::string, VectorOperation, std::less<>> operations_;
};

void addIntegerOperations(VectorTable& table);
void addFloatOperations(VectorTable& table);
void addMediaOperations(VectorTable& table);

// `relation` has a bit for each outcome that passes: less, equal, greater, unordered.
constexpr auto kCompare = [](auto a, auto b, uint32_t relation) {
    constexpr uint32_t kOtherwise = std::is_integral_v<decltype(a)> ? 4 : 8;
    return ((a < b ? 1 : a == b ? 2 : a > b ? 4 : kOtherwise) & relation) != 0;
};

}  // namespace gpuscope::vgpu
