// Steps through one kernel launch or compute dispatch, forward and backward. For one thread at a time.
#pragma once

#include "inspect/debug/breakpoints.h"
#include "inspect/debug/profile.h"

namespace gpuscope::inspect {

enum class Direction : uint8_t { Forward, Backward };

enum class StepUnit : uint8_t {
    Instruction,
    InstructionOverCalls,
    Line,
    LineOverCalls,
    OutOfFunction,
};

// Where the launch stands. Any thread may keep one.
struct DebugState {
    std::shared_ptr<const debug::View> view;
    std::shared_ptr<const debug::View> before;  // At the last stop that was at another time; or `view`.
    debug::Stop stop;
    std::optional<Breakpoint> cause;  // Of the stop.
    std::vector<Breakpoint> breakpoints;

    const debug::WaveSummary& wave() const { return view->waves[view->wave]; }
    bool isActive(unsigned lane) const { return wave().exec >> lane & 1; }
    bool hasChangedSgpr(size_t index) const { return isSameWave() && before->sgprs[index] != view->sgprs[index]; }
    bool hasChangedVgpr(size_t index, unsigned lane) const;
    bool hasChangedLds(size_t word) const {
        return before->group == view->group && before->lds[word] != view->lds[word];
    }
    size_t vgprCount() const { return view->vgprs.size() / debug::kLanes; }

private:
    bool isSameWave() const { return before->group == view->group && before->wave == view->wave; }
};

// Bytes, and the type to show them in.
struct TypedSpan {
    debug::Span span;
    debug::Type type;
};

struct Writers {
    uint64_t count = 0;                // Of writes by single work-items.
    std::vector<debug::Touch> latest;  // By instructions, the oldest first.
    std::string whyPartial;
};

// Whatever is wrong with a request is thrown, and leaves the state as it was. Long work heeds inspect/cancellation.h.
class Debugger {
public:
    static constexpr uint64_t kDefaultLimit = uint64_t{1} << 26;

    // With no item, it starts at the launch's first.
    Debugger(Session& session, EventId event, const decode::Chip& chip, const std::optional<debug::Triple>& item = {});

    const std::shared_ptr<const DebugTarget>& target() const { return target_; }
    const DebugState& state() const { return state_; }

    // An item of another work-group starts the launch again, with that group first.
    void chooseItem(const debug::Triple& item);
    void chooseLane(uint32_t wave, uint32_t lane);

    // Steps heed no breakpoint.
    void step(StepUnit unit, Direction direction, uint64_t count = 1);
    void resume(Direction direction);
    // As resume, and it also stops at that location.
    void runTo(const Breakpoint& location, Direction direction);
    // To the start of the chosen work-group.
    void restart();
    void restartAndResume();

    // Each returns the one that it added. The text is a subject, then perhaps "any", then perhaps "if CONDITION".
    Breakpoint addBreakpoint(std::string_view text, bool isTemporary = false);
    Breakpoint addBreakpoint(Breakpoint breakpoint);
    Breakpoint addWatchpoint(debug::Trap::On on, std::string_view text);
    void removeBreakpoint(uint32_t number);
    void enableBreakpoint(uint32_t number, bool isEnabled);
    Breakpoint setCondition(uint32_t number, std::string_view condition);

    debug::Value evaluate(std::string_view expression);
    // What lies in memory, what a pointer or an address points at, or "X@N" for N of those. With `takesWhole`, the
    // name of a buffer stands for all of it.
    TypedSpan locate(std::string_view expression, bool takesWhole);
    // As far as there is memory.
    std::vector<uint8_t> read(const debug::Span& span) const;

    // If there are any, it goes to just before the last.
    Writers findWriters(const debug::Span& span);
    DebugProfile profile(bool isGroupAlone);

    // A command stops when it has run this many instructions of one work-group.
    uint64_t limit = kDefaultLimit;

private:
    debug::Reply move(debug::Request request);
    void resumeWith(debug::Request request);
    std::vector<debug::Landing> landingsFor(StepUnit unit) const;
    Breakpoint& breakpointNumbered(uint32_t number);
    void applyCondition(Breakpoint& breakpoint, std::string_view condition);

    std::unique_ptr<DebugEngine> engine_;
    std::shared_ptr<const DebugTarget> target_;
    DebugState state_;
    uint32_t lastNumber_ = 0;
};

// "X", "X,Y" or "X,Y,Z"; the axes that are left out are those of `rest`.
debug::Triple parseItem(std::string_view text, const debug::Triple& rest = {});

}  // namespace gpuscope::inspect
