// Breakpoints and watchpoints, tried at each step of a timeline.
#pragma once

#include "vgpu/debug/expression.h"
#include "vgpu/debug/timeline.h"

namespace gpuscope::vgpu {

// A work-item, by its place in a timeline.
struct Focus {
    uint64_t group = 0;
    uint64_t groupStart = 0;
    uint32_t wave = 0;
    unsigned lane = 0;

    bool isNextIn(const Timeline::Clock& clock) const { return clock.group == group && clock.wave == wave; }
};

class Traps : public Observer {
public:
    struct Hit {
        debug::Stop stop;
        Focus focus;
    };

    Traps(std::span<const debug::Trap> traps, const Names& names, const Timeline& timeline, const Focus& focus);

    // Whether a trap can be hit outside the chosen work-item's group.
    bool reachesOtherGroups() const;

    // Each says whether it has set hit(). A step between the two is to be observed by this.
    bool isAtBreakpoint();
    void beforeStep();
    bool afterStep();

    const Hit& hit() const { return hit_; }

private:
    struct Armed {
        const debug::Trap* trap;
        std::optional<Expression> condition;
        std::optional<Expression> watched;
        std::optional<uint64_t> before;
    };
    // One lane's access to watched bytes.
    struct Reach {
        const Armed* armed;
        unsigned lane;
        bool writes;
        debug::Span span;
        std::array<uint8_t, 16> before;
    };

    void accesses(const Wave& wave, uint64_t instructionAddress, const Access& access) override;
    bool reportReach();
    bool reportChange();
    Scope scopeOf(uint32_t wave, unsigned lane) const { return {timeline_.memory(), timeline_.group(), wave, lane}; }
    std::optional<uint64_t> watchedBits(const Armed& armed) const;
    void report(const Armed& armed, uint32_t wave, unsigned lane);

    const Names& names_;
    const Timeline& timeline_;
    const Focus focus_;
    std::vector<Armed> onCode_, onMemory_, onChange_;
    std::vector<Reach> reaches_;
    uint32_t steppedWave_ = 0;
    uint64_t steppedPc_ = 0;
    bool steppedFocus_ = false;
    Hit hit_;
};

}  // namespace gpuscope::vgpu
