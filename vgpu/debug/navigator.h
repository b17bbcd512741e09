// Moves through a launch on behalf of one work-item, and answers the debugger's requests.
#pragma once

#include "vgpu/debug/traps.h"

namespace gpuscope::vgpu {

class Navigator {
public:
    // `keepsGoing` is asked now and then during long work, with the work-groups that are done and all of them.
    Navigator(const decode::Chip& chip, const AddressSpace& memory, Launch launch,
              std::function<bool(uint64_t done, uint64_t all)> keepsGoing);

    // For Start and the tasks after it.
    debug::Reply answer(const debug::Request& request);

private:
    // A time at which the chosen wave had run this many instructions.
    struct Anchor {
        uint64_t time = 0;
        uint64_t executed = 0;
    };

    debug::Stop move(const debug::Request& request, debug::Reply& reply);
    debug::Stop haltAt(debug::StopReason reason);

    void chooseItem(const Triple& item);
    void chooseLane(uint32_t wave, unsigned lane);
    void settleOn(const Focus& focus);

    bool advance(Observer* observer = nullptr);
    bool advanceWatching(Traps& traps);
    bool searchBack(uint64_t floor, const std::function<bool()>& advanceAndTest);

    bool isInGroup() const { return timeline_.clock().group == focus_.group; }
    const WorkGroup& shownGroup() const { return isInGroup() ? timeline_.group() : ended_; }
    const Wave& shownWave() const { return shownGroup().waves()[focus_.wave]; }
    uint64_t executed(uint32_t wave) const { return (isInGroup() ? timeline_.clock() : endedClock_).executed[wave]; }

    debug::Stop step(const debug::Request& request);
    void goToInstruction(uint64_t count);
    void runToTurn(uint64_t count);
    uint64_t lineHere(const debug::Request& request) const;
    void runToOtherLine(const debug::Request& request, uint64_t line);
    void backToLineStart(const debug::Request& request);

    debug::Stop runForward(const debug::Request& request);
    debug::Stop runBackward(const debug::Request& request);
    debug::Stop survey(uint64_t from, const std::function<bool()>& advanceOnce);
    debug::Stop findWrites(const debug::Request& request, debug::Reply& reply);
    debug::Stop profile(const debug::Request& request, debug::Reply& reply);

    debug::View view() const;
    debug::Value evaluate(const std::string& text) const;

    Timeline timeline_;
    Names names_;
    Focus focus_;
    // Other waves run between two instructions of the chosen one. Steps end just before its next, or else here, so
    // that a step and its opposite return to where the last other move ended.
    Anchor anchor_;
    // The chosen group as it ended, for when the launch has gone past it.
    WorkGroup ended_;
    Timeline::Clock endedClock_;
    uint64_t limit_ = 0;
    uint64_t limitedFrom_ = 0;
    debug::Stop lastStop_;
    bool hasStarted_ = false;
};

}  // namespace gpuscope::vgpu
