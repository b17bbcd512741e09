#include "replay/worker/gl/name_map.h"

namespace gpuscope::replay {

uint64_t NameMap::lookUp(uint64_t recorded) {
    if (const auto found = toActual_.find(recorded); found != toActual_.end()) return found->second;
    if (!toRecorded_.contains(recorded)) return recorded;
    // Legacy GL lets a program pick a name itself, and this one is in use for another of its objects.
    constexpr uint64_t kFarAway = 1 << 22;
    uint64_t spare = recorded + kFarAway;
    while (toRecorded_.contains(spare)) spare += kFarAway;
    define(recorded, spare);
    return spare;
}

uint64_t NameMap::recorded(uint64_t actual) const {
    const auto found = toRecorded_.find(actual);
    return found == toRecorded_.end() ? actual : found->second;
}

// Deletions need no tracking: either driver gives a name out again only when its old object is gone.
void NameMap::define(uint64_t recorded, uint64_t actual) {
    if (const auto old = toActual_.extract(recorded)) toRecorded_.erase(old.mapped());
    if (const auto old = toRecorded_.extract(actual)) toActual_.erase(old.mapped());
    if (recorded == actual) return;
    toActual_[recorded] = actual;
    if (actual) toRecorded_[actual] = recorded;
}

}  // namespace gpuscope::replay
