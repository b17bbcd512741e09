// An event as a list of named values, with the addresses taken out, so that two can be compared name by name.
#pragma once

#include "inspect/diff/event_diff.h"

namespace gpuscope::inspect {

class Facts {
public:
    // A subject that comes again is numbered.
    void add(DiffSection section, const std::string& subject, std::string value);

    // In this side's order, and then what only `after` has.
    std::vector<Difference> differencesTo(const Facts& after) const;

private:
    using Key = std::pair<DiffSection, std::string>;
    using List = std::vector<std::pair<Key, std::string>>;

    List numbered() const;

    List list_;
};

void addStateFacts(Facts& facts, const replay::EventState& state);

// `prefix` tells the draws of one event apart.
void addDrawFacts(Facts& facts, const std::string& prefix, const EventDraw& draw, const DrawResources& resources);

// With each number that is as long as a pointer of the host replaced by "0x...".
std::string withoutPointers(std::string text);

}  // namespace gpuscope::inspect
