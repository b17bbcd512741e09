#include "vgpu/waves/atomics.h"

#include <atomic>
#include <cmath>

#include "decode/text.h"
#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;

template <class T>
uint64_t laneValue(const Wave& wave, const Place& place, unsigned lane) {
    if (place.kind != Place::Kind::Vector) return 0;
    return T(uint64_t{wave.vgprs[place.index + 1][lane]} << 32 | wave.vgprs[place.index][lane]);
}

template <class T>
void updateAs(Wave& wave, const Step& step, const Access& access) {
    LanePointers pointers;
    reach(wave, step, access, pointers);
    std::array<Lanes, sizeof(T) / 4> results{};
    forLanes(access.lanes, [&](unsigned lane) {
        if (access.addresses[lane] % sizeof(T)) throw std::runtime_error("an atomic is not aligned");
        const uint64_t data = laneValue<T>(wave, step.data, lane), other = laneValue<T>(wave, step.otherData, lane);
        const std::atomic_ref<T> cell(*reinterpret_cast<T*>(pointers[lane]));
        T old = cell.load();
        while (!cell.compare_exchange_weak(old, T(step.access.update(old, data, other)))) {
        }
        for (size_t word = 0; word < results.size(); ++word) results[word][lane] = uint32_t(old >> 32 * word);
    });
    for (size_t word = 0; step.result.kind == Place::Kind::Vector && word < results.size(); ++word)
        blend(wave.exec(), wave.vgprs[step.result.index + word], results[word]);
}

template <class Signed, class Real>
AtomicUpdate atomicNamed(std::string_view name) {
    using U = uint64_t;
    static constexpr auto real = [](U bits) { return std::bit_cast<Real>(Signed(bits)); };
    static constexpr auto bitsOf = [](Real value) { return U(std::bit_cast<Signed>(value)); };
    static const std::map<std::string_view, AtomicUpdate> updates = {
        {"swap", [](U, U data, U) { return data; }},
        {"cmpswap", [](U old, U data, U expected) { return old == expected ? data : old; }},
        {"cmpst", [](U old, U expected, U data) { return old == expected ? data : old; }},
        {"add", [](U old, U data, U) { return old + data; }},
        {"sub", [](U old, U data, U) { return old - data; }},
        {"rsub", [](U old, U data, U) { return data - old; }},
        {"smin", [](U old, U data, U) { return Signed(data) < Signed(old) ? data : old; }},
        {"smax", [](U old, U data, U) { return Signed(data) > Signed(old) ? data : old; }},
        {"umin", [](U old, U data, U) { return std::min(old, data); }},
        {"umax", [](U old, U data, U) { return std::max(old, data); }},
        {"and", [](U old, U data, U) { return old & data; }},
        {"or", [](U old, U data, U) { return old | data; }},
        {"xor", [](U old, U data, U) { return old ^ data; }},
        {"mskor", [](U old, U mask, U data) { return (old & ~mask) | data; }},
        {"inc", [](U old, U limit, U) { return old >= limit ? 0 : old + 1; }},
        {"dec", [](U old, U limit, U) { return old == 0 || old > limit ? limit : old - 1; }},
        {"wrap", [](U old, U less, U more) { return old >= less ? old - less : old + more; }},
        {"fadd", [](U old, U data, U) { return bitsOf(real(old) + real(data)); }},
        {"fmin", [](U old, U data, U) { return bitsOf(std::fmin(real(old), real(data))); }},
        {"fmax", [](U old, U data, U) { return bitsOf(std::fmax(real(old), real(data))); }},
        {"fcmpswap", [](U old, U data, U expected) { return real(old) == real(expected) ? data : old; }},
        {"fcmpst", [](U old, U expected, U data) { return real(old) == real(expected) ? data : old; }},
    };
    const auto found = updates.find(name);
    return found == updates.end() ? nullptr : found->second;
}

}  // namespace

// LDS has its own names for some: ds_min_rtn_i32 is flat_atomic_smin.
AtomicUpdate atomicOf(std::string_view name, unsigned bytes) {
    const auto parts = split(name, '_');
    const bool isLds = parts[0] == "ds";
    std::string update(parts[isLds ? 1 : 2]);
    if (update == "wrxchg") update = "swap";
    if (isLds && parts.back()[0] == 'f') update.insert(0, "f");
    if (update == "min" || update == "max") update.insert(0, parts.back()[0] == 'i' ? "s" : "u");
    return bytes == 8 ? atomicNamed<int64_t, double>(update) : atomicNamed<int32_t, float>(update);
}

void updateAtomically(Wave& wave, const Step& step, const Access& access) {
    (access.bytes == 8 ? updateAs<uint64_t> : updateAs<uint32_t>)(wave, step, access);
}

}  // namespace gpuscope::vgpu
