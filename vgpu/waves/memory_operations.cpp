// Loads, stores and atomics. They are the same in every address space, which only says where a lane's bytes are.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "decode/isa/bits.h"
#include "decode/text.h"
#include "vgpu/waves/addressing.h"
#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;
using decode::bits;
using decode::Generation;

uint64_t laneValue(const Wave& wave, const Place& place, unsigned lane, bool isWide) {
    if (place.kind != Place::Kind::Vector) return 0;
    return (isWide ? uint64_t{wave.vgprs[place.index + 1][lane]} << 32 : 0) | wave.vgprs[place.index][lane];
}

template <class T>
T loadFrom(const std::byte* bytes) {
    T value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <bool stores>
void copyWords(const LanePointers& pointers, unsigned words, Lanes* registers) {
    for (size_t word = 0; word < words; ++word) {
#pragma GCC unroll 8
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            if (stores) std::memcpy(pointers[lane] + 4 * word, &registers[word][lane], 4);
            if (!stores) registers[word][lane] = loadFrom<uint32_t>(pointers[lane] + 4 * word);
        }
    }
}

// A range is checked word by word, so an access that leaves it is taken apart.
template <Locate locate, bool stores>
void moveWordsAt(Wave& wave, const Step& step, int32_t offset, Lanes* registers) {
    Access access;
    LanePointers pointers;
    prepare(step, access);
    const unsigned words = access.bytes / 4;
    const bool isWhole = (locate(wave, step, offset, access) && !access.dropped) || words == 1;
    for (unsigned word = 0; word < (isWhole ? 1 : words); ++word) {
        if (!isWhole) {
            access.bytes = 4;
            locate(wave, step, offset + int32_t(4 * word), access);
        }
        if (stores) access.data = registers + word;
        reach(wave, step, access, pointers);
        copyWords<stores>(pointers, access.bytes / 4, registers + word);
    }
}

GPUSCOPE_LANE_LOOP void deliver(Wave& wave, const Place& result, std::span<const Lanes> words) {
    for (size_t word = 0; word < words.size(); ++word) blend(wave.exec(), wave.vgprs[result.index + word], words[word]);
}

template <Locate locate>
void loadWords(Wave& wave, const Step& step) {
    std::array<Lanes, 4> loaded;  // The result may be the address's own register.
    const unsigned words = step.access.bytes / 4;
    moveWordsAt<locate, false>(wave, step, step.access.offset, loaded.data());
    if (step.access.isPair) moveWordsAt<locate, false>(wave, step, step.access.secondOffset, &loaded[words]);
    deliver(wave, step.result, std::span(loaded).first(words << step.access.isPair));
}

template <Locate locate>
void storeWords(Wave& wave, const Step& step) {
    moveWordsAt<locate, true>(wave, step, step.access.offset, &wave.vgprs[step.data.index]);
    if (step.access.isPair)
        moveWordsAt<locate, true>(wave, step, step.access.secondOffset, &wave.vgprs[step.otherData.index]);
}

template <Locate locate>
void moveNarrow(Wave& wave, const Step& step) {
    const MemoryAccess& how = step.access;
    Access access;
    LanePointers pointers;
    Lanes values;
    prepare(step, access);
    locate(wave, step, how.offset, access);
    if (how.stores) {
        for (unsigned lane = 0; lane < kLanes; ++lane)
            values[lane] = wave.vgprs[step.data.index][lane] >> how.part.shift;
        access.data = &values;
    }
    reach(wave, step, access, pointers);
    if (how.stores) {
        forLanes(access.lanes,
                 [&](unsigned lane) { std::memcpy(pointers[lane], &values[lane], how.bytes == 1 ? 1 : 2); });
        return;
    }
    const uint32_t written = ~0U >> (32 - how.part.bits) << how.part.shift;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        uint32_t value = how.bytes == 1 ? loadFrom<uint8_t>(pointers[lane]) : loadFrom<uint16_t>(pointers[lane]);
        if (how.isSigned) value = decode::signedBits(value, 0, 8 * how.bytes);
        values[lane] = (wave.vgprs[step.result.index][lane] & ~written) | (value << how.part.shift & written);
    }
    deliver(wave, step.result, {&values, 1});
}

template <Locate locate, class T>
void updateAtomically(Wave& wave, const Step& step) {
    constexpr bool kIsWide = sizeof(T) == 8;
    Access access;
    LanePointers pointers;
    prepare(step, access);
    locate(wave, step, step.access.offset, access);
    reach(wave, step, access, pointers);
    std::array<Lanes, 1 + kIsWide> results{};
    forLanes(access.lanes, [&](unsigned lane) {
        if (access.addresses[lane] % sizeof(T)) throw std::runtime_error("an atomic is not aligned");
        const uint64_t data = laneValue(wave, step.data, lane, kIsWide);
        const uint64_t other = laneValue(wave, step.otherData, lane, kIsWide);
        const std::atomic_ref<T> cell(*reinterpret_cast<T*>(pointers[lane]));
        T old = cell.load();
        while (!cell.compare_exchange_weak(old, T(step.access.update(old, data, other)))) {
        }
        results[0][lane] = uint32_t(old);
        if constexpr (kIsWide) results[1][lane] = uint32_t(old >> 32);
    });
    if (step.result.kind == Place::Kind::Vector) deliver(wave, step.result, results);
}

template <class Signed>
AtomicUpdate atomicNamed(std::string_view name) {
    using U = uint64_t;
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
    };
    const auto found = updates.find(name);
    return found == updates.end() ? nullptr : found->second;
}

// LDS has its own names for some: ds_min_rtn_i32 is flat_atomic_smin.
AtomicUpdate atomicOf(std::string_view name, unsigned bytes) {
    const auto parts = split(name, '_');
    const bool isLds = parts[0] == "ds";
    std::string update(parts[isLds ? 1 : 2]);
    if (isLds && (parts.back()[0] == 'f' || contains(name, "src2"))) return nullptr;
    if (update == "wrxchg") update = "swap";
    if (update == "min" || update == "max") update.insert(0, parts.back()[0] == 'i' ? "s" : "u");
    return bytes == 8 ? atomicNamed<int64_t>(update) : atomicNamed<int32_t>(update);
}

template <Locate locate>
Meaning meaningIn(const MemoryAccess& access) {
    if (access.update)
        return access.bytes == 8 ? updateAtomically<locate, uint64_t> : updateAtomically<locate, uint32_t>;
    if (access.bytes < 4) return moveNarrow<locate>;
    return access.stores ? storeWords<locate> : loadWords<locate>;
}

template <bool hasDescriptor>
void loadScalars(Wave& wave, const Step& step) {
    const uint16_t first = step.sources[0].index;
    const uint64_t base = wave.pair(first) & ~uint64_t{3};
    const int64_t offset = (int64_t(scalarValue(wave, step.sources[1])) + step.access.offset) & ~int64_t{3};
    int64_t size = INT64_MAX;
    if (hasDescriptor) {
        const uint32_t stride = step.generation == Generation::Gfx8 ? 0 : bits(wave.sgprs[first + 1], 16, 14);
        size = int64_t{wave.sgprs[first + 2]} * std::max(stride, 1U);
    }
    if (wave.observer) {
        Access access;
        access.addresses[0] = (base + offset) & kAddressMask;
        // Compilers widen a load to the next size that exists, so its tail may well be outside.
        access.lanes = offset < size;
        access.dropped = !access.lanes;
        access.bytes = 4 * step.result.count;
        access.space = hasDescriptor ? MemorySpace::Buffer : MemorySpace::Global;
        access.kind = AccessKind::Load;
        access.isScalar = true;
        access.data = nullptr;
        wave.observer->accesses(wave, step.address, access);
    }
    for (int64_t word = 0; word < step.result.count; ++word) {
        const int64_t at = offset + 4 * word;
        wave.sgprs[step.result.index + word] = at < size ? loadFrom<uint32_t>(wave.memory.at(base + at, 4)) : 0;
    }
}

bool bindScalar(const Decoded& decoded, Step& step) {
    if (!startsWithAny(decoded.name, {"s_load", "s_buffer_load"})) return false;
    step.run = decoded.name.starts_with("s_buffer") ? loadScalars<true> : loadScalars<false>;
    step.result = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2)};
    // Until Gfx8 a constant offset counts words, and from Gfx9 on it has a sign.
    uint64_t& offset = step.sources[1].constant;
    offset = step.generation < Generation::Gfx8 ? offset * 4 : uint64_t(int32_t(offset));
    return true;
}

void bindLds(const Decoded& decoded, size_t first, Step& step) {
    MemoryAccess& access = step.access;
    step.sources[0] = decoded.place(first);
    step.data = decoded.place(first + 1);
    step.otherData = decoded.place(first + 2);
    access.isPair = containsAny(decoded.name, {"read2", "write2"});
    if (access.isPair) {
        access.bytes /= 2;
        const int32_t unit = access.bytes * (contains(decoded.name, "st64") ? 64 : 1);
        access.offset = unit * int32_t(decoded.instruction.numericModifier("offset0"));
        access.secondOffset = unit * int32_t(decoded.instruction.numericModifier("offset1"));
    }
    step.run = meaningIn<locateLds>(access);
}

void bindBuffer(const Decoded& decoded, Step& step) {
    step.data = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2), decoded.place(3)};
    step.access.hasIndex = decoded.has("idxen");
    step.access.hasOffset = decoded.has("offen");
    step.access.hasAddress = decoded.has("addr64");
    step.run = meaningIn<locateBuffer>(step.access);
}

void bindGlobal(const Decoded& decoded, size_t first, Step& step) {
    const bool hasData = step.access.stores || step.access.update;
    if (hasData) step.data = decoded.place(first + 1);
    step.sources = {decoded.place(first), decoded.place(first + 1 + hasData)};
    step.run = meaningIn<locateGlobal>(step.access);
}

// ds_read2st64_b32 has two widths in its name, and moves twice its last.
uint8_t accessBytes(const Decoded& decoded) {
    if (contains(decoded.name, "st64")) return decoded.name.ends_with("b64") ? 16 : 8;
    if (containsAny(decoded.name, {"8_d16", "byte"})) return 1;
    return decoded.instruction.opcode->accessBytes;
}

bool bindVector(const Decoded& decoded, Step& step) {
    using enum decode::AddressSpace;
    const decode::Opcode& opcode = *decoded.instruction.opcode;
    MemoryAccess& access = step.access;
    access.bytes = accessBytes(decoded);
    if (!access.bytes || decoded.has("gds") || decoded.has("lds") || decoded.has("tfe") ||
        contains(decoded.name, "addtid"))
        return false;
    if (opcode.memory == decode::MemoryOperation::Atomic && !(access.update = atomicOf(decoded.name, access.bytes)))
        return false;
    access.stores = opcode.memory == decode::MemoryOperation::Store;
    access.isSigned = containsAny(decoded.name, {"sbyte", "sshort", "_i8", "_i16"});
    if (contains(decoded.name, "_d16"))
        access.part = {.shift = uint8_t(decoded.name.ends_with("_hi") ? 16 : 0), .bits = 16};

    const size_t first = decoded.operands[0].written;
    if (first) step.result = decoded.place(0);
    if (opcode.space == Lds) {
        bindLds(decoded, first, step);
        return true;
    }
    if (opcode.space == Scratch) return false;
    opcode.space == Buffer ? bindBuffer(decoded, step) : bindGlobal(decoded, first, step);
    step.otherData = step.data;  // What a compare-and-swap expects follows what it stores.
    step.otherData.index += access.bytes / 4;
    return true;
}

}  // namespace

bool translateMemory(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    if (startsWithAny(decoded.name, {"buffer_wbinvl1", "s_dcache_"})) return true;  // There are no caches.
    step.access.offset = int32_t(decoded.instruction.numericModifier("offset"));
    if (!(decoded.name.starts_with("s_") ? bindScalar : bindVector)(decoded, step)) return false;
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
