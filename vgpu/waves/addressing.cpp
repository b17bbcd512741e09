#include "vgpu/waves/addressing.h"

#include "decode/isa/bits.h"
#include "vgpu/waves/lane_loop.h"

namespace gpuscope::vgpu {
namespace {

using decode::bits;
using decode::Generation;

constexpr Lanes kZeros{};

const Lanes& registerOrZeros(const Wave& wave, bool isPresent, size_t index) {
    return isPresent ? wave.vgprs[index] : kZeros;
}

GPUSCOPE_LANE_LOOP void addToBase(uint64_t base, const Lanes& __restrict low, const Lanes& __restrict high,
                                  Access& __restrict access) {
    for (unsigned lane = 0; lane < kLanes; ++lane)
        access.addresses[lane] = (base + (uint64_t{high[lane]} << 32 | low[lane])) & kAddressMask;
}

void keepInRange(const Wave& wave, uint64_t inRange, Access& access) {
    access.lanes = wave.exec() & inRange;
    access.dropped = wave.exec() & ~inRange;
}

// LDS, or a buffer with no stride. Returns the lanes whose offset is less than `room`.
GPUSCOPE_LANE_LOOP uint64_t placeAtOffsets(uint64_t base, uint32_t room, const Lanes& __restrict offsets,
                                           uint32_t further, Access& __restrict access) {
    Lanes inRange;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        access.addresses[lane] = base + (offsets[lane] + further);
        inRange[lane] = offsets[lane] + further < room;
    }
    return maskOfLanes(inRange);
}

// "Buffer addressing" in the ISA manuals.
struct BufferShape {
    uint64_t base;
    uint64_t room;  // How far an access may begin: in bytes if `countsBytes`, and else in records.
    uint32_t stride, elementBytes, indexStride;
    bool swizzles, addsLane, countsBytes;
};

GPUSCOPE_LANE_LOOP uint64_t placeInBuffer(const BufferShape shape, const Lanes& __restrict indices,
                                          const Lanes& __restrict offsets, uint32_t further,
                                          Access& __restrict access) {
    const uint32_t ofLane = -uint32_t{shape.addsLane};
    const uint64_t ofSwizzled = -uint64_t{shape.swizzles}, ofBytes = -uint64_t{shape.countsBytes};
    Lanes inRange;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const uint32_t index = indices[lane] + (lane & ofLane), offset = offsets[lane] + further;
        const uint64_t linear = uint64_t{index} * shape.stride + offset;
        const uint32_t inElement = offset & (shape.elementBytes - 1), inRow = index & (shape.indexStride - 1);
        const uint32_t swizzled = (index - inRow) * shape.stride + (offset - inElement) * shape.indexStride +
                                  inRow * shape.elementBytes + inElement;
        inRange[lane] = ((linear & ofBytes) | (index & ~ofBytes)) < shape.room;
        access.addresses[lane] = shape.base + ((swizzled & ofSwizzled) | (linear & ~ofSwizzled));
    }
    return maskOfLanes(inRange);
}

// Moves the addresses from `first` on to `bytes` on. False if a lane of the access is more than `last` past the first.
GPUSCOPE_LANE_LOOP bool pointInto(const Access& __restrict access, uint64_t first, uint64_t last, std::byte* bytes,
                                  std::byte* spare, LanePointers& __restrict pointers) {
    const uint64_t lanes = access.lanes;
    uint64_t outside = 0;  // Addresses have 48 bits, so the top one tells.
    const auto point = [&](auto activeOf) {
        for (uint64_t lane = 0; lane < kLanes; ++lane) {
            const uint64_t offset = access.addresses[lane] - first, active = activeOf(lane);
            outside |= (offset | (last - offset)) & active;
            pointers[lane] = spare + ((offset + (bytes - spare)) & active);
        }
    };
    if (lanes == kAllLanes) {
        point([](uint64_t) { return kAllLanes; });
    } else {
        point([&](uint64_t lane) { return -(lanes >> lane & 1); });
    }
    return outside >> 63 == 0;
}

}  // namespace

bool locateGlobal(const Wave& wave, const Step& step, int32_t offset, Access& access) {
    const Place& vgprs = step.sources[0];
    const bool isVector = vgprs.kind == Place::Kind::Vector;
    addToBase(scalarValue(wave, step.sources[1]) + offset, registerOrZeros(wave, isVector, vgprs.index),
              registerOrZeros(wave, isVector && vgprs.count > 1, vgprs.index + 1), access);
    access.space = MemorySpace::Global;
    keepInRange(wave, kAllLanes, access);
    return true;
}

bool locateLds(const Wave& wave, const Step& step, int32_t offset, Access& access) {
    const size_t limit = step.generation < Generation::Gfx9 ? wave.sgprs[decode::sgpr::kM0] : SIZE_MAX;
    const auto size = uint32_t(std::min(wave.lds.size(), limit));
    const uint32_t room = size - std::min(size, access.bytes - 1);
    access.space = MemorySpace::Lds;
    keepInRange(wave, placeAtOffsets(0, room, wave.vgprs[step.sources[0].index], offset, access), access);
    return true;
}

bool locateBuffer(const Wave& wave, const Step& step, int32_t offset, Access& access) {
    const uint32_t* words = &wave.sgprs[step.sources[1].index];
    const auto scalarOffset = uint32_t(scalarValue(wave, step.sources[2]));
    BufferShape shape{.base = (wave.pair(step.sources[1].index) & kAddressMask) + scalarOffset,
                      .room = words[2],
                      .stride = bits(words[1], 16, 14),
                      .elementBytes = step.generation >= Generation::Gfx9 ? 4U : 2U << bits(words[3], 19, 2),
                      .indexStride = 8U << bits(words[3], 21, 2),
                      .swizzles = bits(words[1], 31, 1) != 0,
                      .addsLane = bits(words[3], 23, 1) != 0};
    shape.countsBytes = shape.stride == 0 || (step.generation == Generation::Gfx8 && !shape.swizzles);
    if (shape.countsBytes) shape.room -= std::min(shape.room, uint64_t{scalarOffset} + access.bytes - 1);

    const MemoryAccess& how = step.access;
    const uint16_t first = step.sources[0].index;
    const Lanes& offsets = registerOrZeros(wave, how.hasOffset, first + how.hasIndex);
    uint64_t inRange = kAllLanes;
    if (how.hasAddress) {
        addToBase(shape.base + offset, wave.vgprs[first], wave.vgprs[first + 1], access);
    } else if (shape.stride == 0 && !shape.swizzles) {
        inRange = placeAtOffsets(shape.base, uint32_t(shape.room), offsets, offset, access);
    } else {
        inRange = placeInBuffer(shape, registerOrZeros(wave, how.hasIndex, first), offsets, offset, access);
    }
    // LLVM reaches plain addresses on Gfx6 and Gfx7 through a descriptor that has no end.
    const bool isEndless = how.hasAddress || (shape.stride == 0 && words[2] == UINT32_MAX);
    access.space = shape.addsLane ? MemorySpace::Scratch : isEndless ? MemorySpace::Global : MemorySpace::Buffer;
    keepInRange(wave, inRange, access);
    return !shape.swizzles;
}

// A lane's words lie a wave's width apart. Up to Gfx8 FLAT_SCRATCH has the size of a lane's part, and then its place in
// units of 256 bytes.
bool locateScratch(const Wave& wave, const Step& step, int32_t offset, Access& access) {
    const uint64_t pair = wave.pair(decode::sgpr::kFlatScratch);
    const uint64_t base = step.generation >= Generation::Gfx9 ? pair : pair >> 32 << 8;
    const Lanes& own = registerOrZeros(wave, step.sources[0].kind == Place::Kind::Vector, step.sources[0].index);
    const uint32_t common = uint32_t(scalarValue(wave, step.sources[1])) + offset;
    for (uint64_t lane = 0; lane < kLanes; ++lane) {
        const uint32_t place = own[lane] + common;
        access.addresses[lane] = (base + uint64_t{place & ~3U} * kLanes + 4 * lane + place % 4) & kAddressMask;
    }
    access.space = MemorySpace::Scratch;
    keepInRange(wave, kAllLanes, access);
    return false;
}

void bindBuffer(const Decoded& decoded, Step& step) {
    step.data = decoded.place(0);
    step.sources = {decoded.place(1), decoded.place(2), decoded.place(3)};
    step.access.hasIndex = decoded.has("idxen");
    step.access.hasOffset = decoded.has("offen");
    step.access.hasAddress = decoded.has("addr64");
}

void reach(Wave& wave, const Step& step, const Access& access, LanePointers& pointers) {
    if (wave.observer) wave.observer->accesses(wave, step.address, access);
    wave.nowhere = {};
    std::byte* const spare = wave.nowhere.data();
    if (!access.lanes) return pointers.fill(spare);
    if (access.space == MemorySpace::Lds) {
        pointInto(access, 0, wave.lds.size(), wave.lds.data(), spare, pointers);
        return;
    }
    const AddressSpace::Window& window =
        wave.memory.windowOf(access.addresses[std::countr_zero(access.lanes)], access.bytes);
    if (pointInto(access, window.address, window.file.size - access.bytes, window.bytes, spare, pointers)) return;
    forLanes(access.lanes,
             [&](unsigned lane) { pointers[lane] = wave.memory.at(access.addresses[lane], access.bytes); });
}

}  // namespace gpuscope::vgpu
