#include "vgpu/debug/navigator.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "vgpu/debug/profiler.h"

namespace gpuscope::vgpu {
namespace {

using debug::Request;
using debug::Stop;
using debug::Task;
using enum debug::StopReason;
using Clock = Timeline::Clock;

constexpr size_t kMostListedWrites = 8;

// Ends a move before it has arrived.
struct Halt {
    debug::StopReason reason;
};

}  // namespace

Navigator::Navigator(const decode::Chip& chip, const AddressSpace& memory, Launch launch,
                     std::function<bool(uint64_t, uint64_t)> keepsGoing)
    : timeline_(chip, memory, std::move(launch)), ended_(memory, 0) {
    timeline_.poll = [this, keepsGoing = std::move(keepsGoing)] {
        if (!keepsGoing(timeline_.clock().group, timeline_.groupCount())) throw Halt{Interrupted};
    };
}

debug::Reply Navigator::answer(const Request& request) {
    debug::Reply reply;
    if (request.task == Task::Evaluate) {
        reply.value = evaluate(request.expression);
        return reply;
    }
    limit_ = request.limit;
    limitedFrom_ = timeline_.clock().time;
    try {
        lastStop_ = move(request, reply);
    } catch (const Halt& halt) {
        lastStop_ = haltAt(halt.reason);
    }
    reply.stop = lastStop_;
    reply.view = view();
    return reply;
}

Stop Navigator::move(const Request& request, debug::Reply& reply) {
    switch (request.task) {
    case Task::Start: names_ = {request.symbols, request.offset}; [[fallthrough]];
    case Task::ChooseItem: chooseItem(request.item); return {Chosen};
    case Task::ChooseLane: chooseLane(request.wave, request.lane); return {Chosen};
    case Task::Step: return step(request);
    case Task::Continue: return request.isBackward ? runBackward(request) : runForward(request);
    case Task::FindWrites: return findWrites(request, reply);
    case Task::Profile: return profile(request, reply);
    default:
        timeline_.seek(focus_.groupStart);
        settleOn(focus_);
        return {Start};
    }
}

// Turns to the wave that was running, and to its lane that faulted, or else to an active one.
Stop Navigator::haltAt(debug::StopReason reason) {
    const Clock& clock = timeline_.clock();
    const Timeline::Fault* fault = reason == Fault ? timeline_.fault() : nullptr;
    Focus focus{clock.group, clock.groupStart};
    if (const Wave* wave = timeline_.nextWave()) {
        const uint64_t active = wave->exec() & timeline_.group().lanesOf(wave->number);
        const bool keepsLane = focus_.isNextIn(clock) && (!active || active >> focus_.lane & 1);
        focus.wave = wave->number;
        focus.lane = keepsLane ? focus_.lane : std::countr_zero(active) % kLanes;
        if (fault && fault->lane) focus.lane = *fault->lane;
    }
    settleOn(focus);
    return {.reason = reason, .cause = fault ? fault->cause : ""};
}

void Navigator::settleOn(const Focus& focus) {
    focus_ = focus;
    anchor_ = {timeline_.clock().time, executed(focus.wave)};
}

void Navigator::chooseItem(const Triple& item) {
    const Launch& launch = timeline_.launch();
    Triple group{}, local{};
    for (size_t axis = 0; axis < 3; ++axis) {
        group[axis] = (item[axis] - names_.offset[axis]) / launch.shader.groupSize[axis];
        local[axis] = (item[axis] - names_.offset[axis]) % launch.shader.groupSize[axis];
    }
    if (!std::exchange(hasStarted_, true) || group != shownGroup().id()) {
        timeline_.startWith(group);
        focus_ = {};
    }
    const Triple& size = shownGroup().size();
    const uint32_t flat = (local[2] * size[1] + local[1]) * size[0] + local[0];
    chooseLane(flat / kLanes, flat % kLanes);
}

void Navigator::chooseLane(uint32_t wave, unsigned lane) {
    const WorkGroup& group = shownGroup();
    if (wave >= group.waves().size())
        throw std::runtime_error(fmt::format("the work-group has waves 0 to {}", group.waves().size() - 1));
    const auto lanes = unsigned(std::popcount(group.lanesOf(wave)));
    if (lane >= lanes)
        throw std::runtime_error(fmt::format("wave {} has work-items in lanes 0 to {}", wave, lanes - 1));
    settleOn({focus_.group, focus_.groupStart, wave, lane});
}

// False at the end of the launch.
bool Navigator::advance(Observer* observer) {
    const Clock& clock = timeline_.clock();
    if (!timeline_.nextWave() && isInGroup()) {
        timeline_.copyGroupTo(ended_);
        endedClock_ = clock;
    }
    const uint64_t from = std::max(limitedFrom_, clock.groupStart);
    if (clock.time > from && clock.time - from >= limit_ && timeline_.nextWave()) throw Halt{Runaway};
    if (timeline_.advance(observer)) return true;
    if (timeline_.fault()) throw Halt{Fault};
    return false;
}

bool Navigator::advanceWatching(Traps& traps) {
    traps.beforeStep();
    return advance(&traps) && traps.afterStep();
}

// Goes to the last time before now, and not before `floor`, at which the test held. It runs one step each time.
bool Navigator::searchBack(uint64_t floor, const std::function<bool()>& advanceAndTest) {
    const Clock& clock = timeline_.clock();
    for (uint64_t end = clock.time; end > floor;) {
        timeline_.rewind([&](const Clock& earlier) { return earlier.time < end; });
        timeline_.seek(std::max(clock.time, floor));
        const uint64_t start = clock.time;
        std::optional<uint64_t> found;
        for (uint64_t time = start; time < end; ++time)
            if (advanceAndTest()) found = time;
        if (found) return timeline_.seek(*found), true;
        end = start;
    }
    return false;
}

// Forward, until the wave has run that many instructions and is about to run the next, or has ended.
void Navigator::runToTurn(uint64_t count) {
    timeline_.seek(std::max(timeline_.clock().time, focus_.groupStart));
    while (shownWave().status != WaveStatus::Ended &&
           (executed(focus_.wave) < count || !focus_.isNextIn(timeline_.clock())))
        advance();
}

void Navigator::goToInstruction(uint64_t count) {
    if (count < executed(focus_.wave)) {
        timeline_.rewind([&](const Clock& clock) {
            return clock.group < focus_.group || (clock.group == focus_.group && clock.executed[focus_.wave] <= count);
        });
    }
    runToTurn(count);
}

// 0 unless the wave is about to run an instruction at which a step can end.
uint64_t Navigator::lineHere(const Request& request) const {
    const Wave& wave = shownWave();
    if (wave.status == WaveStatus::Ended || (request.needsLane && !(wave.exec() >> focus_.lane & 1))) return 0;
    const auto landing = std::ranges::lower_bound(request.landings, wave.pc, {}, &debug::Landing::address);
    return landing != request.landings.end() && landing->address == wave.pc ? landing->line : 0;
}

void Navigator::runToOtherLine(const Request& request, uint64_t line) {
    while (shownWave().status != WaveStatus::Ended && (lineHere(request) == 0 || lineHere(request) == line))
        runToTurn(executed(focus_.wave) + 1);
}

// To where the last line that ran before now began, which is where a step forward would have ended.
void Navigator::backToLineStart(const Request& request) {
    uint64_t found = 0;
    const auto findOtherThan = [&](uint64_t line) {
        return searchBack(focus_.groupStart, [&] {
            const uint64_t here = focus_.isNextIn(timeline_.clock()) ? lineHere(request) : 0;
            timeline_.advance();
            return here != 0 && here != line && (found = here);
        });
    };
    if (!isInGroup()) timeline_.seek(endedClock_.time);
    if (!findOtherThan(0)) return timeline_.seek(focus_.groupStart);
    if (findOtherThan(found)) return runToOtherLine(request, found);
    timeline_.seek(focus_.groupStart);
    runToTurn(0);
    runToOtherLine(request, 0);
}

Stop Navigator::step(const Request& request) {
    const auto isAtBound = [&] {
        return request.isBackward ? executed(focus_.wave) == 0 : shownWave().status == WaveStatus::Ended;
    };
    const uint64_t now = executed(focus_.wave);
    if (request.count > 0 && !isAtBound() && request.landings.empty())
        goToInstruction(request.isBackward ? now - std::min(now, request.count) : now + std::min(request.count, ~now));
    for (uint64_t done = 0; done < request.count && !isAtBound() && !request.landings.empty(); ++done) {
        if (request.isBackward) {
            backToLineStart(request);
        } else {
            const uint64_t line = lineHere(request);
            runToTurn(executed(focus_.wave) + 1);
            runToOtherLine(request, line);
        }
    }
    if (executed(focus_.wave) == anchor_.executed)
        timeline_.seek(anchor_.time);
    else
        runToTurn(executed(focus_.wave));
    return {!isAtBound() ? Stepped : request.isBackward ? Start : WaveEnded};
}

Stop Navigator::runForward(const Request& request) {
    Traps traps(request.traps, names_, timeline_, focus_);
    const uint64_t executedBefore = executed(focus_.wave);
    const auto isAtBreakpoint = [&] {
        const bool hasNotMoved = focus_.isNextIn(timeline_.clock()) && executed(focus_.wave) == executedBefore;
        return (request.countsHere || !hasNotMoved) && traps.isAtBreakpoint();
    };
    for (uint64_t time = timeline_.clock().time; !isAtBreakpoint() && !advanceWatching(traps); ++time) {
        if (timeline_.clock().time > time) continue;
        settleOn(focus_);
        return {LaunchEnded};
    }
    settleOn(traps.hit().focus);
    return traps.hit().stop;
}

Stop Navigator::runBackward(const Request& request) {
    Traps traps(request.traps, names_, timeline_, focus_);
    const bool isWide = traps.reachesOtherGroups();
    if (!isWide && !isInGroup()) timeline_.seek(endedClock_.time);
    const bool isHit = !request.traps.empty() && searchBack(isWide ? 0 : focus_.groupStart, [&] {
        const bool isAtBreakpoint = traps.isAtBreakpoint();
        traps.beforeStep();
        timeline_.advance(&traps);
        return traps.afterStep() || isAtBreakpoint;
    });
    if (!isHit) timeline_.seek(focus_.groupStart);
    settleOn(isHit ? traps.hit().focus : focus_);
    return isHit ? traps.hit().stop : Stop{Start};
}

// Runs from that time for as long as `advanceOnce` says, and tells how that ended.
Stop Navigator::survey(uint64_t from, const std::function<bool()>& advanceOnce) {
    try {
        timeline_.seek(limitedFrom_ = from);
        while (advanceOnce()) continue;
        return {LaunchEnded};
    } catch (const Halt& halt) {
        return {.reason = halt.reason, .cause = halt.reason == Fault ? timeline_.fault()->cause : ""};
    }
}

// In memory, those of the whole launch. In LDS, which is reused, those of the chosen group until now.
Stop Navigator::findWrites(const Request& request, debug::Reply& reply) {
    const debug::Trap watch{.on = debug::Trap::On::Write, .span = request.span};
    Traps traps({&watch, 1}, names_, timeline_, focus_);
    const Clock& clock = timeline_.clock();
    const bool isLds = request.span.space == debug::Space::Lds;
    const uint64_t now = clock.time, end = !isLds ? UINT64_MAX : isInGroup() ? now : endedClock_.time;
    uint64_t lastWrite = now;
    reply.reached = survey(isLds ? focus_.groupStart : 0, [&] {
        const uint64_t time = clock.time;
        if (time < end && advanceWatching(traps)) {
            lastWrite = time;
            reply.writeCount += traps.hit().stop.touch.lanes;
            if (reply.writes.size() == kMostListedWrites) reply.writes.erase(reply.writes.begin());
            reply.writes.push_back(traps.hit().stop.touch);
        }
        return clock.time > time;
    });
    timeline_.seek(lastWrite);
    if (reply.writes.empty()) return lastStop_;
    settleOn(traps.hit().focus);
    return {.reason = Writer, .touch = reply.writes.back()};
}

Stop Navigator::profile(const Request& request, debug::Reply& reply) {
    Profiler profiler;
    const uint64_t now = timeline_.clock().time;
    reply.reached = survey(request.isGroupAlone ? focus_.groupStart : 0, [&] {
        const Wave* wave = timeline_.nextWave();
        if (wave) profiler.count(*wave);
        return (wave || !request.isGroupAlone) && advance(&profiler);
    });
    reply.counts = profiler.counts();
    reply.groups = request.isGroupAlone ? 1 : timeline_.groupCount();
    reply.groupsDone = reply.reached.reason == LaunchEnded ? reply.groups
                       : request.isGroupAlone              ? 0
                                                           : timeline_.clock().group;
    timeline_.seek(now);
    return lastStop_;
}

debug::View Navigator::view() const {
    const WorkGroup& group = shownGroup();
    const Wave& wave = shownWave();
    debug::View view{timeline_.clock().time, names_.itemOf(group, focus_.wave, focus_.lane), group.id(), focus_.wave,
                     focus_.lane};
    for (int lane = 0; lane < std::popcount(group.lanesOf(focus_.wave)); ++lane)
        view.items.push_back(names_.itemOf(group, focus_.wave, lane));
    for (const Wave& each : group.waves())
        view.waves.push_back({debug::WaveState(each.status), each.pc, each.exec(), executed(each.number)});
    view.sgprs.assign(wave.sgprs.begin(), wave.sgprs.begin() + decode::sgpr::kCount);
    for (const Lanes& lanes : std::span(wave.vgprs).first(group.vgprCount()))
        view.vgprs.insert(view.vgprs.end(), lanes.begin(), lanes.end());
    view.lds.resize(group.lds().size() / 4);
    std::ranges::copy(group.lds().first(4 * view.lds.size()), std::as_writable_bytes(std::span(view.lds)).begin());
    return view;
}

debug::Value Navigator::evaluate(const std::string& text) const {
    const Expression expression = parseExpression(text, names_);
    debug::Value value{
        .type = expression.type, .lanes = std::vector<uint64_t>(kLanes), .namesItem = expression.namesItem};
    for (unsigned lane = 0; lane < kLanes; ++lane) {
        const Scope scope{timeline_.memory(), shownGroup(), focus_.wave, lane};
        try {
            if (lane == focus_.lane && expression.address) {
                value.span = {expression.space, expression.address(scope),
                              uint64_t{expression.type.bytes} * expression.type.components};
                value.isInMemory = true;
            }
            value.lanes[lane] = expression.bits(scope);
            value.known |= uint64_t{1} << lane;
        } catch (const std::runtime_error& error) {
            if (lane == focus_.lane) value.whyUnknown = error.what();
        }
    }
    return value;
}

}  // namespace gpuscope::vgpu
