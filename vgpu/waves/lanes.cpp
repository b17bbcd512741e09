#include "vgpu/waves/lanes.h"

#include "decode/text.h"

namespace gpuscope::vgpu {
namespace {

void modify(const Place& place, unsigned bits, WideLanes& values) {
    const Selection part = place.selection;
    const unsigned up = 32 - part.shift - part.bits, down = 32 - part.bits;
    for (uint32_t& value : values.low)
        value = part.signExtends ? uint32_t(int32_t(value << up) >> down) : value << up >> down;
    if (place.widensHalf) {
        for (uint32_t& value : values.low) value = F32::write(float(F16::read(uint16_t(value), false)), false);
    }
    const uint32_t kept = ~place.clearedSign, flipped = place.flippedSign;
    for (uint32_t& value : bits == 64 ? values.high : values.low) value = (value & kept) ^ flipped;
}

template <class T>
void scaleAndClampAs(const Step& step, WideLanes& values) {
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        auto value = readLane<T>({values.low.data(), values.high.data()}, lane, false) * step.outputScale;
        if (step.clamps) value = value > 0 ? std::min<typename T::Value>(value, 1) : 0;  // NaN too: DX10_CLAMP.
        const uint64_t bits = T::write(value, false);
        values.low[lane] = uint32_t(bits);
        values.high[lane] = uint32_t(bits >> 32);
    }
}

GPUSCOPE_LANE_LOOP void gather(const Wave& wave, const Place& place, unsigned bits, WideLanes& room) {
    if (place.kind == Place::Kind::Vector) {
        room.low = wave.vgprs[place.index];
        if (bits == 64) room.high = wave.vgprs[place.index + 1];
    } else if (const uint64_t value = scalarValue(wave, place); bits == 1) {
        forMask(value, [&](size_t lane, bool set) { room.low[lane] = set; });
    } else {
        room.low.fill(uint32_t(value));
        if (bits == 64) room.high.fill(uint32_t(value >> 32));
    }
    if (place.modified) modify(place, bits, room);
}

GPUSCOPE_LANE_LOOP void scatter(Wave& wave, const Place& place, unsigned bits, WideLanes& values) {
    Lanes& target = wave.vgprs[place.index];
    if (const Selection part = place.selection; part.bits < 32) {
        const unsigned up = 32 - part.bits, down = up - part.shift;
        const uint32_t kept = part.preserves ? ~(~0U << up >> down) : 0;
        for (unsigned lane = 0; lane < kLanes; ++lane) {
            const uint32_t top = values.low[lane] << up;
            values.low[lane] =
                (part.signExtends ? uint32_t(int32_t(top) >> down) : top >> down) | (target[lane] & kept);
        }
    }
    blend(wave.exec(), target, values.low);
    if (bits == 64) blend(wave.exec(), wave.vgprs[place.index + 1], values.high);
}

GPUSCOPE_LANE_LOOP uint64_t maskOf(const Lanes& flags) { return maskOfLanes(flags); }

}  // namespace

LaneSource fetchLanes(const Wave& wave, const Place& place, unsigned bits, WideLanes& room) {
    if (place.kind == Place::Kind::Vector && !place.modified)
        return {wave.vgprs[place.index].data(), wave.vgprs[place.index + 1].data()};
    gather(wave, place, bits, room);
    return {room.low.data(), room.high.data()};
}

void storeLanes(Wave& wave, const Place& place, unsigned bits, WideLanes& values) {
    scatter(wave, place, bits, values);
}

void storeFlags(Wave& wave, const Step& step, const Lanes& flags) {
    const uint64_t mask = maskOf(flags) & wave.exec();
    setScalar(wave, step.flags, mask);
    if (step.writesExec) wave.setPair(decode::sgpr::kExec, mask);
}

void scaleAndClamp(const Step& step, unsigned bits, WideLanes& values) {
    (bits == 16 ? scaleAndClampAs<F16> : bits == 32 ? scaleAndClampAs<F32> : scaleAndClampAs<F64>)(step, values);
}

void VectorTable::insert(std::string_view names, std::string_view suffix, const VectorOperation& operation) {
    for (const std::string_view name : decode::text::split(names, ' '))
        operations_[std::string(name).append(suffix)] = operation;
}

const VectorOperation* VectorTable::find(std::string_view name) const {
    const auto found = operations_.find(name);
    return found == operations_.end() ? nullptr : &found->second;
}

}  // namespace gpuscope::vgpu
