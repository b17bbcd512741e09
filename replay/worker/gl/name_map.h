// Translates the program's names of one kind of GL object to the replay's.
#pragma once

#include <cstdint>
#include <unordered_map>

namespace gpuscope::replay {

// Only names that differ are kept: the same driver gives the same names, and then a lookup is one test.
class NameMap {
public:
    uint64_t actual(uint64_t recorded) { return toActual_.empty() ? recorded : lookUp(recorded); }
    uint64_t recorded(uint64_t actual) const;
    void define(uint64_t recorded, uint64_t actual);
    bool isIdentity() const { return toActual_.empty(); }

private:
    uint64_t lookUp(uint64_t recorded);

    std::unordered_map<uint64_t, uint64_t> toActual_, toRecorded_;
};

}  // namespace gpuscope::replay
