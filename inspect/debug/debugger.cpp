#include "inspect/debug/debugger.h"

#include <fmt/format.h>

#include <algorithm>

#include "decode/text.h"

namespace gpuscope::inspect {
namespace {

using namespace decode::text;
using debug::Task;
using On = debug::Trap::On;

constexpr uint64_t kLargestSpan = uint64_t{1} << 40;

void requireItem(const DebugTarget& target, const debug::Triple& item) {
    debug::Triple last = target.endItem;
    bool isInside = true;
    for (size_t axis = 0; axis < 3; ++axis) {
        --last[axis];
        isInside &= item[axis] >= target.firstItem[axis] && item[axis] <= last[axis];
    }
    if (isInside) return;
    throw std::runtime_error(fmt::format("there is no work-item {}; the launch has {} to {}", fmt::join(item, ","),
                                         fmt::join(target.firstItem, ","), fmt::join(last, ",")));
}

void markCallees(const DebugCode& code, size_t caller, std::vector<bool>& marked) {
    for (const size_t callee : code.callees[caller]) {
        if (marked[callee]) continue;
        marked[callee] = true;
        markCallees(code, callee, marked);
    }
}

}  // namespace

bool DebugState::hasChangedVgpr(size_t index, unsigned lane) const {
    const size_t at = index * debug::kLanes + lane;
    return isSameWave() && before->vgprs[at] != view->vgprs[at];
}

debug::Triple parseItem(std::string_view text, const debug::Triple& rest) {
    debug::Triple item = rest;
    std::string_view left = trim(text);
    if (left.starts_with('(') && left.ends_with(')')) left = left.substr(1, left.size() - 2);
    for (uint32_t& axis : item) {
        const int64_t number = takeNumber(left = trim(left)).value_or(-1);
        if (number < 0 || number > UINT32_MAX) break;
        axis = uint32_t(number);
        if ((left = trim(left)).empty()) return item;
        consume(left, ",");
    }
    throw std::runtime_error(fmt::format("a work-item is X, X,Y or X,Y,Z, not '{}'", text));
}

Debugger::Debugger(Session& session, EventId event, const decode::Chip& chip, const std::optional<debug::Triple>& item)
    : target_(std::make_shared<DebugTarget>(loadTarget(session, event, chip, engine_))) {
    const debug::Triple first = item.value_or(target_->firstItem);
    requireItem(*target_, first);
    move({.task = Task::Start, .item = first, .offset = target_->offset, .symbols = target_->symbols});
}

debug::Reply Debugger::move(debug::Request request) {
    request.limit = limit;
    debug::Reply reply = engine_->ask(request);
    const auto earlier = std::exchange(state_.view, std::make_shared<const debug::View>(std::move(reply.view)));
    if (!earlier || earlier->time != state_.view->time) state_.before = earlier ? earlier : state_.view;
    if (request.task != Task::Profile && !(request.task == Task::FindWrites && reply.writes.empty()))
        state_.cause.reset();
    state_.stop = reply.stop;
    return reply;
}

void Debugger::chooseItem(const debug::Triple& item) {
    requireItem(*target_, item);
    move({.task = Task::ChooseItem, .item = item});
}

void Debugger::chooseLane(uint32_t wave, uint32_t lane) {
    move({.task = Task::ChooseLane, .wave = wave, .lane = lane});
}

// Kernels cannot recurse, so to step over a call is to pass the functions that the present one can reach.
std::vector<debug::Landing> Debugger::landingsFor(StepUnit unit) const {
    const DebugCode& code = target_->code;
    const bool isByLine = unit == StepUnit::Line || unit == StepUnit::LineOverCalls;
    if (isByLine) requireLines(code);
    const size_t function = code.placeOf(state_.wave().pc).value_or(CodePlace{}).function;
    if (unit == StepUnit::OutOfFunction && function == 0)
        throw std::runtime_error("the wave is in no called function; those that the compiler inlined have no return");
    std::vector<bool> isPassed(code.functions.size());
    if (unit != StepUnit::Line) markCallees(code, function, isPassed);
    isPassed[function] = unit == StepUnit::OutOfFunction;

    std::vector<debug::Landing> landings;
    for (const CodePlace& place : code.places()) {
        const uint64_t address = code.addressOf(place);
        const SourceLine line = code.lineOf(place).value_or(SourceLine{});
        if (!isPassed[place.function])
            landings.push_back({address, isByLine ? uint64_t{line.file} << 32 | line.line : address});
    }
    std::ranges::sort(landings, {}, &debug::Landing::address);
    return landings;
}

void Debugger::step(StepUnit unit, Direction direction, uint64_t count) {
    const bool isPlain = unit == StepUnit::Instruction ||
                         (unit == StepUnit::InstructionOverCalls && target_->code.functions.size() == 1);
    move({.task = Task::Step,
          .isBackward = direction == Direction::Backward,
          .needsLane = unit == StepUnit::Line || unit == StepUnit::LineOverCalls,
          .count = count,
          .landings = isPlain ? std::vector<debug::Landing>() : landingsFor(unit)});
}

void Debugger::resumeWith(debug::Request request) {
    request.task = Task::Continue;
    for (const Breakpoint& breakpoint : state_.breakpoints)
        if (breakpoint.isEnabled) request.traps.push_back(breakpoint.trap);
    const debug::Stop stop = move(std::move(request)).stop;
    if (stop.trap == 0) return;
    Breakpoint& hit = breakpointNumbered(stop.trap);
    ++hit.hits;
    state_.cause = hit;
    if (hit.isTemporary) removeBreakpoint(stop.trap);
}

void Debugger::resume(Direction direction) { resumeWith({.isBackward = direction == Direction::Backward}); }

void Debugger::runTo(const Breakpoint& location, Direction direction) {
    resumeWith({.isBackward = direction == Direction::Backward, .traps = {location.trap}});
    if (state_.stop.reason == debug::StopReason::Breakpoint && !state_.cause)
        state_.stop.reason = debug::StopReason::Stepped;
}

void Debugger::restart() { move({.task = Task::Restart}); }

void Debugger::restartAndResume() {
    restart();
    resumeWith({.countsHere = true});
}

void Debugger::applyCondition(Breakpoint& breakpoint, std::string_view condition) {
    debug::Trap& trap = breakpoint.trap;
    const bool namesItem = !condition.empty() && evaluate(condition).namesItem;
    trap.isForAny |= namesItem && (trap.on == On::Code || trap.span.space == debug::Space::Lds);
    trap.condition = condition;
}

Breakpoint Debugger::addBreakpoint(Breakpoint breakpoint) {
    breakpoint.trap.number = ++lastNumber_;
    return state_.breakpoints.emplace_back(std::move(breakpoint));
}

Breakpoint Debugger::addBreakpoint(std::string_view text, bool isTemporary) {
    const TrapWords words(text);
    const DebugCode& code = target_->code;
    Breakpoint made =
        breakpointAt(code, words.subject.empty() ? code.nameOf(state_.wave().pc) : std::string(words.subject));
    made.isTemporary = isTemporary;
    made.trap.isForAny = words.isForAny;
    applyCondition(made, words.condition);
    return addBreakpoint(std::move(made));
}

Breakpoint Debugger::addWatchpoint(On on, std::string_view text) {
    const TrapWords words(text);
    Breakpoint made{{.on = on}, std::string(words.subject)};
    const debug::Value value = evaluate(words.subject.substr(0, words.subject.find('@')));
    if (value.isInMemory || value.type.isPointer || contains(words.subject, "@") || words.subject.starts_with("0x")) {
        const auto [span, type] = locate(words.subject, true);
        if (read({span.space, span.address, 1}).empty())
            throw std::runtime_error(fmt::format("no memory is at {}", target_->nameOf(span.space, span.address)));
        made.trap.span = span;
        made.trap.isForAny = words.isForAny && span.space == debug::Space::Lds;
        made.type = type;
        // Its index may be a register, which has moved on by the time that the watchpoint is hit.
        if (value.isInMemory && span.size == value.span.size) made.subject = target_->nameOf(span.space, span.address);
    } else if (on != On::Write || words.isForAny) {
        throw std::runtime_error("what is not in memory can be watched only for changes, in the chosen work-item");
    } else {
        made.trap.on = On::Change;
        made.trap.expression = words.subject;
        made.type = value.type;
    }
    applyCondition(made, words.condition);
    return addBreakpoint(std::move(made));
}

Breakpoint& Debugger::breakpointNumbered(uint32_t number) {
    for (Breakpoint& breakpoint : state_.breakpoints)
        if (breakpoint.trap.number == number) return breakpoint;
    throw std::runtime_error(fmt::format("there is no breakpoint or watchpoint {}", number));
}

void Debugger::removeBreakpoint(uint32_t number) {
    state_.breakpoints.erase(state_.breakpoints.begin() + (&breakpointNumbered(number) - state_.breakpoints.data()));
}

void Debugger::enableBreakpoint(uint32_t number, bool isEnabled) { breakpointNumbered(number).isEnabled = isEnabled; }

Breakpoint Debugger::setCondition(uint32_t number, std::string_view condition) {
    applyCondition(breakpointNumbered(number), trim(condition));
    return breakpointNumbered(number);
}

debug::Value Debugger::evaluate(std::string_view expression) {
    return engine_->ask({.task = Task::Evaluate, .expression = std::string(expression)}).value;
}

TypedSpan Debugger::locate(std::string_view expression, bool takesWhole) {
    const auto known = [&](std::string_view text) {
        debug::Value value = evaluate(text);
        if (!value.whyUnknown.empty() && !value.isInMemory) throw std::runtime_error(value.whyUnknown);
        return value;
    };
    const size_t repeat = expression.find('@');
    const std::string_view first = trim(expression.substr(0, repeat));
    const debug::Value value = known(first);
    TypedSpan found{value.span, {value.type.kind, value.type.bytes, value.type.components}};
    if (!value.isInMemory) {
        if (!value.type.isPointer && value.type.kind == debug::Kind::Float)
            throw std::runtime_error("a float is no address");
        if (!value.type.isPointer) found.type = {};
        found.span = {value.type.space, uint64_t(integerOf(value.type, value.lanes[state_.view->lane])),
                      found.type.stride()};
    }
    if (repeat != expression.npos) {
        const debug::Value count = known(expression.substr(repeat + 1));
        const auto elements = uint64_t(integerOf(count.type, count.lanes[state_.view->lane]));
        if (elements == 0 || elements > kLargestSpan) throw std::runtime_error("a count above 0 must follow '@'");
        found.span.size = elements * found.type.stride();
    } else if (takesWhole) {
        if (first == "lds") found.span.size = 4 * state_.view->lds.size();
        for (const Region& region : target_->regions)
            if (first == region.name || first == region.resource)
                found.span = {debug::Space::Global, region.address, region.size};
        for (const replay::Variable& variable : target_->api.variables)
            if (first == variable.name && variable.localBytes) found.span.size = variable.localBytes;
    }
    return found;
}

std::vector<uint8_t> Debugger::read(const debug::Span& span) const {
    std::vector<uint8_t> bytes(span.size);
    const auto out = std::as_writable_bytes(std::span(bytes));
    if (span.space == debug::Space::Global) {
        bytes.resize(target_->memory->read(decode::GpuAddress{span.address}, out));
        return bytes;
    }
    auto lds = std::as_bytes(std::span(state_.view->lds));
    lds = lds.subspan(std::min(span.address, lds.size()));
    bytes.resize(std::min(span.size, lds.size()));
    std::copy_n(lds.begin(), bytes.size(), out.begin());
    return bytes;
}

Writers Debugger::findWriters(const debug::Span& span) {
    if (read({span.space, span.address, 1}).empty())
        throw std::runtime_error(fmt::format("no memory is at {}", target_->nameOf(span.space, span.address)));
    debug::Reply reply = move({.task = Task::FindWrites, .span = span});
    return {reply.writeCount, std::move(reply.writes), whyCutShort(reply.reached)};
}

DebugProfile Debugger::profile(bool isGroupAlone) {
    return {target_->code, move({.task = Task::Profile, .isGroupAlone = isGroupAlone})};
}

}  // namespace gpuscope::inspect
