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
    } else {
        spreadScalar(scalarValue(wave, place), bits, room);
    }
    modify(place, bits, room);
}

GPUSCOPE_LANE_LOOP void select(const Lanes& __restrict old, const Selection part, Lanes& __restrict values) {
    const unsigned up = 32 - part.bits, down = up - part.shift;
    const uint32_t kept = part.preserves ? ~(~0U << up >> down) : 0;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const uint32_t top = values[lane] << up;
        values[lane] = (part.signExtends ? uint32_t(int32_t(top) >> down) : top >> down) | (old[lane] & kept);
    }
}

}  // namespace

void gatherModified(const Wave& wave, const Place& place, unsigned bits, WideLanes& room) {
    gather(wave, place, bits, room);
}

void selectResult(const Wave& wave, const Place& place, WideLanes& values) {
    select(wave.vgprs[place.index], place.selection, values.low);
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
