#include "vgpu/debug/traps.h"

#include <algorithm>
#include <bit>

namespace gpuscope::vgpu {
namespace {

using On = debug::Trap::On;
using debug::Space;

std::vector<uint8_t> bytesOf(uint64_t bits, unsigned size) {
    const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(bits);
    return {bytes.begin(), bytes.begin() + size};
}

}  // namespace

Traps::Traps(std::span<const debug::Trap> traps, const Names& names, const Timeline& timeline, const Focus& focus)
    : names_(names), timeline_(timeline), focus_(focus) {
    for (const debug::Trap& trap : traps) {
        Armed& armed = (trap.on == On::Code ? onCode_ : trap.on == On::Change ? onChange_ : onMemory_).emplace_back();
        armed.trap = &trap;
        if (!trap.condition.empty()) armed.condition = parseExpression(trap.condition, names);
        if (trap.on == On::Change) armed.watched = parseExpression(trap.expression, names);
    }
}

bool Traps::reachesOtherGroups() const {
    return std::ranges::any_of(onCode_, [](const Armed& armed) { return armed.trap->isForAny; }) ||
           std::ranges::any_of(onMemory_, [](const Armed& armed) {
               return armed.trap->isForAny || armed.trap->span.space == Space::Global;
           });
}

void Traps::report(const Armed& armed, uint32_t wave, unsigned lane) {
    const bool isCode = armed.trap->on == On::Code;
    hit_ = {{isCode ? debug::StopReason::Breakpoint : debug::StopReason::Watchpoint, armed.trap->number},
            {timeline_.clock().group, timeline_.clock().groupStart, wave, lane}};
    if (isCode) return;
    hit_.stop.touch = {.item = names_.itemOf(timeline_.group(), wave, lane), .lanes = 1, .pc = steppedPc_};
}

bool Traps::isAtBreakpoint() {
    if (onCode_.empty() || !timeline_.nextWave()) return false;
    const Wave& wave = *timeline_.nextWave();
    const uint64_t chosen = focus_.isNextIn(timeline_.clock()) ? uint64_t{1} << focus_.lane : 0;
    for (const Armed& armed : onCode_) {
        const debug::Trap& trap = *armed.trap;
        if ((!chosen && !trap.isForAny) || !std::ranges::binary_search(trap.addresses, wave.pc)) continue;
        uint64_t lanes = trap.isForAny ? timeline_.group().lanesOf(wave.number) : chosen;
        if (trap.needsLane) lanes &= wave.exec();
        for (const uint64_t preferred : {lanes & chosen, lanes & ~chosen}) {
            for (uint64_t rest = preferred; rest; rest &= rest - 1) {
                const unsigned lane = std::countr_zero(rest);
                if (armed.condition && !armed.condition->holds(scopeOf(wave.number, lane))) continue;
                report(armed, wave.number, lane);
                return true;
            }
        }
    }
    return false;
}

std::optional<uint64_t> Traps::watchedBits(const Armed& armed) const {
    try {
        return armed.watched->bits(scopeOf(focus_.wave, focus_.lane));
    } catch (const std::runtime_error&) {
        return std::nullopt;
    }
}

void Traps::beforeStep() {
    reaches_.clear();
    steppedFocus_ = !onChange_.empty() && focus_.isNextIn(timeline_.clock());
    if (!steppedFocus_) return;
    steppedPc_ = timeline_.nextWave()->pc;
    for (Armed& armed : onChange_) armed.before = watchedBits(armed);
}

void Traps::accesses(const Wave& wave, uint64_t instructionAddress, const Access& access) {
    const Space space = access.space == MemorySpace::Lds ? Space::Lds : Space::Global;
    const bool writes = access.kind != AccessKind::Load, reads = access.kind != AccessKind::Store;
    for (const Armed& armed : onMemory_) {
        const debug::Trap& trap = *armed.trap;
        if (trap.span.space != space || (trap.on == On::Write && !writes) || (trap.on == On::Read && !reads)) continue;
        if (space == Space::Lds && !trap.isForAny && timeline_.clock().group != focus_.group) continue;
        const uint64_t watched = trap.span.address & kAddressMask;
        for (uint64_t rest = access.lanes; rest; rest &= rest - 1) {
            unsigned lane = std::countr_zero(rest);
            const uint64_t start = access.addresses[lane] & kAddressMask;
            const uint64_t first = std::max(start, watched),
                           end = std::min(start + access.bytes, watched + trap.span.size);
            if (first >= end) continue;
            if (access.isScalar && focus_.isNextIn(timeline_.clock())) lane = focus_.lane;
            Reach reach{&armed, lane, writes, trap.span};
            if (reach.span.size > reach.before.size())
                reach.span = {space, trap.span.address + (first - watched), std::min(end - first, reach.before.size())};
            scopeOf(wave.number, lane)
                .read(space, reach.span.address,
                      std::as_writable_bytes(std::span(reach.before)).first(reach.span.size));
            reaches_.push_back(reach);
            steppedWave_ = wave.number;
            steppedPc_ = instructionAddress;
        }
    }
}

bool Traps::afterStep() { return (!reaches_.empty() && reportReach()) || (steppedFocus_ && reportChange()); }

bool Traps::reportReach() {
    std::erase_if(reaches_, [&](const Reach& reach) {
        return reach.armed->condition && !reach.armed->condition->holds(scopeOf(steppedWave_, reach.lane));
    });
    if (reaches_.empty()) return false;
    // Of the lanes that write the same bytes, the last one's value stays.
    const Reach* shown = reaches_.data();
    uint64_t lanes = 0;
    for (const Reach& reach : reaches_) {
        if (reach.armed != shown->armed) continue;
        lanes |= uint64_t{1} << reach.lane;
        if (reach.writes && reach.span.address == shown->span.address) shown = &reach;
    }
    report(*shown->armed, steppedWave_, shown->lane);
    debug::Touch& touch = hit_.stop.touch;
    touch.lanes = std::popcount(lanes);
    touch.writes = shown->writes;
    touch.span = shown->span;
    touch.before = touch.after = {shown->before.begin(), shown->before.begin() + ptrdiff_t(touch.span.size)};
    scopeOf(steppedWave_, shown->lane)
        .read(touch.span.space, touch.span.address, std::as_writable_bytes(std::span(touch.after)));
    return true;
}

bool Traps::reportChange() {
    for (const Armed& armed : onChange_) {
        const std::optional<uint64_t> after = watchedBits(armed);
        if (!after || !armed.before || after == armed.before) continue;
        if (armed.condition && !armed.condition->holds(scopeOf(focus_.wave, focus_.lane))) continue;
        report(armed, focus_.wave, focus_.lane);
        const unsigned size = formatOf(armed.watched->type).bytes;
        hit_.stop.touch.writes = true;
        hit_.stop.touch.before = bytesOf(*armed.before, size);
        hit_.stop.touch.after = bytesOf(*after, size);
        return true;
    }
    return false;
}

}  // namespace gpuscope::vgpu
