// Loads, stores and atomics. They are the same in every address space, which only says where a lane's bytes are.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "decode/isa/bits.h"
#include "decode/text.h"
#include "vgpu/waves/step.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;
using decode::bits;
using decode::Generation;

uint64_t laneValue(const Wave& wave, const Place& place, unsigned lane, bool isWide) {
    if (place.kind != Place::Kind::Vector) return 0;
    return (isWide ? uint64_t{wave.vgprs[place.index + 1][lane]} << 32 : 0) | wave.vgprs[place.index][lane];
}

// Each space has seek(), which reads a lane's address, and at(), which gives null for bytes that are out of range.
// Those read as zero and are not written.
class GlobalSpace {
public:
    GlobalSpace(Wave& wave, const Step& step)
        : wave_(wave), vgprs_(step.sources[0]), base_(scalarValue(wave, step.sources[1])) {}
    void seek(unsigned lane) { address_ = base_ + laneValue(wave_, vgprs_, lane, vgprs_.count > 1); }
    std::byte* at(int32_t offset, uint32_t size) { return wave_.memory.at(address_ + offset, size); }

private:
    Wave& wave_;
    const Place vgprs_;
    uint64_t base_;
    uint64_t address_ = 0;
};

class LdsSpace {
public:
    LdsSpace(Wave& wave, const Step& step)
        : addresses_(wave.vgprs[step.sources[0].index]),
          lds_(wave.lds.first(step.generation < Generation::Gfx9 ? std::min<size_t>(wave.lds.size(), wave.m0())
                                                                 : wave.lds.size())) {}
    void seek(unsigned lane) { address_ = addresses_[lane]; }
    std::byte* at(int32_t offset, uint32_t size) {
        const uint64_t place = uint32_t(address_ + offset);
        return place + size <= lds_.size() ? &lds_[place] : nullptr;
    }

private:
    const Lanes& addresses_;
    std::span<std::byte> lds_;
    uint32_t address_ = 0;
};

// "Buffer addressing" in the ISA manuals. Scratch memory is a swizzled buffer that adds the lane to the index.
class BufferSpace {
public:
    BufferSpace(Wave& wave, const Step& step) : wave_(wave), step_(step) {
        const uint32_t* words = &wave.sgprs[step.sources[1].index];
        scalarOffset_ = uint32_t(scalarValue(wave, step.sources[2]));
        base_ = (wave.pair(step.sources[1].index) & kAddressMask) + scalarOffset_;
        stride_ = bits(words[1], 16, 14);
        swizzles_ = bits(words[1], 31, 1);
        records_ = words[2];
        elementBytes_ = step.generation >= Generation::Gfx9 ? 4 : 2 << bits(words[3], 19, 2);
        indexStride_ = 8 << bits(words[3], 21, 2);
        addsLane_ = bits(words[3], 23, 1);
        countsBytes_ = stride_ == 0 || (step.generation == Generation::Gfx8 && !swizzles_);
    }

    void seek(unsigned lane) {
        const MemoryAccess& access = step_.access;
        const uint16_t first = step_.sources[0].index;
        address_ = base_ + (access.hasAddress ? laneValue(wave_, step_.sources[0], lane, true) : 0);
        index_ = (access.hasIndex ? wave_.vgprs[first][lane] : 0) + (addsLane_ ? lane : 0);
        offset_ = access.hasOffset ? wave_.vgprs[first + access.hasIndex][lane] : 0;
    }

    std::byte* at(int32_t further, uint32_t size) {
        const uint32_t offset = offset_ + further;
        const uint64_t linear = uint64_t{index_} * stride_ + offset;
        const bool isInRange = countsBytes_ ? linear + scalarOffset_ + size <= records_ : index_ < records_;
        if (!isInRange && !step_.access.hasAddress) return nullptr;
        if (!swizzles_) return wave_.memory.at(address_ + linear, size);
        const uint32_t inElement = offset & (elementBytes_ - 1), inRow = index_ & (indexStride_ - 1);
        const uint32_t swizzled =
            (index_ - inRow) * stride_ + (offset - inElement) * indexStride_ + inRow * elementBytes_;
        return wave_.memory.at(address_ + swizzled + inElement, size);
    }

private:
    Wave& wave_;
    const Step& step_;
    uint64_t base_, address_ = 0;
    uint32_t scalarOffset_, stride_, records_, elementBytes_, indexStride_, index_ = 0, offset_ = 0;
    bool swizzles_, addsLane_, countsBytes_;
};

template <class Space, class Visit>
void forActiveLanes(Wave& wave, const Step& step, Visit visit) {
    Space space(wave, step);
    for (uint64_t rest = wave.exec(); rest; rest &= rest - 1) {
        const unsigned lane = std::countr_zero(rest);
        space.seek(lane);
        visit(space, lane);
    }
}

template <class T>
T loadFrom(const std::byte* bytes) {
    T value = 0;
    if (bytes) std::memcpy(&value, bytes, sizeof value);
    return value;
}

template <class Space, bool stores>
void moveWords(Wave& wave, const Step& step) {
    const MemoryAccess access = step.access;
    const unsigned words = access.bytes / 4;
    Lanes* const first = &wave.vgprs[stores ? step.data.index : step.result.index];
    Lanes* const second = stores ? &wave.vgprs[step.otherData.index] : first + words;
    forActiveLanes<Space>(wave, step, [&](Space& space, unsigned lane) {
        const auto move = [&](Lanes* registers, int32_t offset) {
            for (unsigned word = 0; word < words; ++word) {
                std::byte* bytes = space.at(offset + int32_t(4 * word), 4);
                if (!stores) registers[word][lane] = loadFrom<uint32_t>(bytes);
                if (stores && bytes) std::memcpy(bytes, &registers[word][lane], 4);
            }
        };
        move(first, access.offset);
        if (access.isPair) move(second, access.secondOffset);
    });
}

template <class Space>
void moveNarrow(Wave& wave, const Step& step) {
    const MemoryAccess& access = step.access;
    const uint32_t written = ~0U >> (32 - access.part.bits) << access.part.shift;
    forActiveLanes<Space>(wave, step, [&](Space& space, unsigned lane) {
        std::byte* bytes = space.at(access.offset, access.bytes);
        if (access.stores) {
            const uint32_t value = wave.vgprs[step.data.index][lane] >> access.part.shift;
            if (bytes) std::memcpy(bytes, &value, access.bytes);
            return;
        }
        uint32_t value = access.bytes == 1 ? loadFrom<uint8_t>(bytes) : loadFrom<uint16_t>(bytes);
        if (access.isSigned) value = decode::signedBits(value, 0, 8 * access.bytes);
        uint32_t& target = wave.vgprs[step.result.index][lane];
        target = (target & ~written) | (value << access.part.shift & written);
    });
}

template <class Space, class T>
void updateAtomically(Wave& wave, const Step& step) {
    constexpr bool kIsWide = sizeof(T) == 8;
    forActiveLanes<Space>(wave, step, [&](Space& space, unsigned lane) {
        T old = 0;
        if (std::byte* bytes = space.at(step.access.offset, sizeof(T))) {
            if (reinterpret_cast<uintptr_t>(bytes) % sizeof(T)) throw std::runtime_error("an atomic is not aligned");
            const uint64_t data = laneValue(wave, step.data, lane, kIsWide);
            const uint64_t other = laneValue(wave, step.otherData, lane, kIsWide);
            const std::atomic_ref<T> cell(*reinterpret_cast<T*>(bytes));
            old = cell.load();
            while (!cell.compare_exchange_weak(old, T(step.access.update(old, data, other)))) {
            }
        }
        if (step.result.kind != Place::Kind::Vector) return;
        wave.vgprs[step.result.index][lane] = uint32_t(old);
        if constexpr (kIsWide) wave.vgprs[step.result.index + 1][lane] = uint32_t(old >> 32);
    });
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

template <class Space>
Meaning meaningIn(const MemoryAccess& access) {
    if (access.update) return access.bytes == 8 ? updateAtomically<Space, uint64_t> : updateAtomically<Space, uint32_t>;
    if (access.bytes < 4) return moveNarrow<Space>;
    return access.stores ? moveWords<Space, true> : moveWords<Space, false>;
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
    step.run = meaningIn<LdsSpace>(access);
}

void bindBuffer(const Decoded& decoded, Step& step) {
    step.data = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2), decoded.place(3)};
    step.access.hasIndex = decoded.has("idxen");
    step.access.hasOffset = decoded.has("offen");
    step.access.hasAddress = decoded.has("addr64");
    step.run = meaningIn<BufferSpace>(step.access);
}

void bindGlobal(const Decoded& decoded, size_t first, Step& step) {
    const bool hasData = step.access.stores || step.access.update;
    if (hasData) step.data = decoded.place(first + 1);
    step.sources = {decoded.place(first), decoded.place(first + 1 + hasData)};
    step.run = meaningIn<GlobalSpace>(step.access);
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
