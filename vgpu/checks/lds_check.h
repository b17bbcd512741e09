// Finds LDS bytes that are read before they are written, and those that two waves share with no barrier between.
//
// The lanes of one wave run in step, so they race only when a single store gives one byte two values.
#pragma once

#include "vgpu/checks/findings.h"
#include "vgpu/waves/observer.h"

namespace gpuscope::vgpu {

class LdsCheck {
public:
    explicit LdsCheck(Findings& findings) : findings_(findings) {}

    void startGroup(size_t bytes);
    void check(const Wave& wave, uint64_t address, const Access& access);
    // At a barrier, and at the end of the group.
    void settle();

private:
    struct Visit {
        uint32_t instruction;  // Its address, less the kernel's.
        uint8_t wave, lane;
    };
    // Of one byte since the last barrier. The second of each is by another wave than the first.
    struct History {
        std::array<Visit, 2> writes, reads;
        uint32_t store;  // Which access last wrote it.
        uint8_t value;
    };
    struct Read {
        Actor actor;
        uint32_t byte;
    };

    void read(const Actor& actor, uint32_t byte);
    void write(const Actor& actor, uint32_t byte, bool isAtomic, std::optional<uint8_t> value);
    void noteUnwritten(const Actor& actor, uint32_t byte);
    void race(const Actor& actor, uint32_t byte, const char* does, const Visit& other, const char* did);
    Visit visitOf(const Actor& actor) const;

    Findings& findings_;
    std::vector<uint8_t> writers_, readers_;  // A code for each byte, so that a word's can be tested at once.
    std::vector<History> histories_;
    std::vector<Read> unwritten_;
    uint32_t accessNumber_ = 0;
    uint32_t reportedAccess_ = 0;
    uint32_t unwrittenAccess_ = 0;
};

}  // namespace gpuscope::vgpu
