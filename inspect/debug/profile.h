// What a launch's instructions did, counted by executing it, and summed by source line.
#pragma once

#include <map>

#include "inspect/debug/target.h"

namespace gpuscope::inspect {

// Its active lanes are those of the instructions that EXEC bears on.
struct Measured : debug::Counts {
    uint64_t laneExecutions = 0;  // Of those instructions.

    void add(const Measured& other);

    // Each is empty where it does not apply. Lanes and transactions are means, for one execution and one access.
    std::string lanesText() const;
    std::string transactionsText() const;
    std::string conflictsText() const;
    // All in words, a line each.
    std::string description() const;
};

struct DebugProfile {
    DebugProfile(const DebugCode& code, const debug::Reply& reply);

    std::map<uint64_t, Measured> byAddress;
    std::map<SourceLine, Measured> byLine;
    Measured total;
    uint64_t groups = 0;
    uint64_t groupsDone = 0;
    std::string whyPartial;
};

// Why a run over the launch did not get to its end; empty if it did.
std::string whyCutShort(const debug::Stop& reached);

}  // namespace gpuscope::inspect
