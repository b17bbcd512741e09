// Loads, stores and atomics. They are the same in every address space, which only says where a lane's bytes are.
#include <algorithm>
#include <chrono>
#include <cstring>

#include "decode/isa/bits.h"
#include "decode/text.h"
#include "vgpu/waves/addressing.h"
#include "vgpu/waves/atomics.h"
#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using namespace decode::text;
using decode::bits;
using decode::Generation;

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

template <Locate locate>
void runAtomic(Wave& wave, const Step& step) {
    Access access;
    prepare(step, access);
    locate(wave, step, step.access.offset, access);
    updateAtomically(wave, step, access);
}

template <Locate locate>
Meaning meaningIn(const MemoryAccess& access) {
    if (access.update) return runAtomic<locate>;
    if (access.bytes < 4) return moveNarrow<locate>;
    return access.stores ? storeWords<locate> : loadWords<locate>;
}

GPUSCOPE_LANE_LOOP uint64_t lanesIn(uint32_t aperture, const Lanes& upperWords) {
    Lanes isIn;
    for (unsigned lane = 0; lane < kLanes; ++lane) isIn[lane] = upperWords[lane] == aperture;
    return maskOfLanes(isIn);
}

// The upper word of each lane's address chooses its space.
void runFlat(Wave& wave, const Step& step) {
    const Lanes& upperWords = wave.vgprs[step.sources[0].index + 1];
    const uint64_t exec = wave.exec(), lds = lanesIn(kLdsAperture, upperWords),
                   scratch = lanesIn(kScratchAperture, upperWords);
    const auto runFor = [&](uint64_t lanes, Meaning meaning) {
        wave.setPair(decode::sgpr::kExec, exec & lanes);
        if (exec & lanes) meaning(wave, step);
    };
    runFor(~(lds | scratch), meaningIn<locateGlobal>(step.access));
    runFor(lds, meaningIn<locateLds>(step.access));
    runFor(scratch, meaningIn<locateScratch>(step.access));
    wave.setPair(decode::sgpr::kExec, exec);
}

template <bool hasDescriptor>
void moveScalars(Wave& wave, const Step& step) {
    const uint16_t first = step.sources[0].index;
    const uint64_t base = wave.pair(first) & ~uint64_t{3};
    const int64_t offset = (int64_t(scalarValue(wave, step.sources[1])) + step.access.offset) & ~int64_t{3};
    const Place& registers = step.access.stores ? step.data : step.result;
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
        access.bytes = 4 * registers.count;
        access.space = hasDescriptor ? MemorySpace::Buffer : MemorySpace::Global;
        access.kind = step.access.stores ? AccessKind::Store : AccessKind::Load;
        access.isScalar = true;
        access.data = nullptr;
        wave.observer->accesses(wave, step.address, access);
    }
    for (int64_t word = 0; word < registers.count; ++word) {
        const int64_t at = offset + 4 * word;
        uint32_t& value = wave.sgprs[registers.index + word];
        if (!step.access.stores) {
            value = at < size ? loadFrom<uint32_t>(wave.memory.at(base + at, 4)) : 0;
        } else if (at < size) {
            std::memcpy(wave.memory.at(base + at, 4), &value, 4);
        }
    }
}

// s_memrealtime counts at the board's reference clock, and s_memtime at the engine's.
template <uint32_t decode::Board::* kilohertz>
void readClock(Wave& wave, const Step& step) {
    const std::chrono::duration<double, std::milli> now = std::chrono::steady_clock::now().time_since_epoch();
    setScalar(wave, step.result, uint64_t(now.count() * (wave.chip->board.*kilohertz)));
}

bool bindScalar(const Decoded& decoded, Step& step) {
    step.access.stores = startsWithAny(decoded.name, {"s_store", "s_buffer_store"});
    (step.access.stores ? step.data : step.result) = decoded.place(0);
    if (decoded.name == "s_memtime") step.run = readClock<&decode::Board::engineKhz>;
    if (decoded.name == "s_memrealtime") step.run = readClock<&decode::Board::counterKhz>;
    if (!step.access.stores && !startsWithAny(decoded.name, {"s_load", "s_buffer_load"})) return step.run;
    step.run = decoded.name.starts_with("s_buffer") ? moveScalars<true> : moveScalars<false>;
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

void bindGlobal(const Decoded& decoded, size_t first, Step& step) {
    const bool hasData = step.access.stores || step.access.update;
    if (hasData) step.data = decoded.place(first + 1);
    step.sources = {decoded.place(first), decoded.place(first + 1 + hasData)};
    using enum decode::AddressSpace;
    const decode::AddressSpace space = decoded.instruction.opcode->space;
    step.run = space == Flat      ? runFlat
               : space == Scratch ? meaningIn<locateScratch>(step.access)
                                  : meaningIn<locateGlobal>(step.access);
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
        containsAny(decoded.name, {"addtid", "src2"}))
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
    if (opcode.space == Buffer) {
        bindBuffer(decoded, step);
        step.run = meaningIn<locateBuffer>(access);
    } else {
        bindGlobal(decoded, first, step);
    }
    step.otherData = step.data;  // What a compare-and-swap expects follows what it stores.
    step.otherData.index += access.bytes / 4;
    return true;
}

}  // namespace

bool translateMemory(const Decoded& decoded, Step step, std::vector<Step>& steps) {
    if (startsWithAny(decoded.name, {"buffer_wbinvl1", "s_dcache_", "s_atc_probe", "ds_nop"}))
        return true;  // There are no caches.
    step.access.offset = int32_t(decoded.instruction.numericModifier("offset"));
    if (!(decoded.name.starts_with("s_") ? bindScalar : bindVector)(decoded, step)) return false;
    steps.push_back(step);
    return true;
}

}  // namespace gpuscope::vgpu
