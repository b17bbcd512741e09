#include "replay/worker/gl/name_map.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>

namespace gpuscope::replay {

// Two drivers give out names in their own ways, and the program also picks names itself, as legacy GL allows.
TEST(NameMap, LiveObjectsKeepDistinctStableNames) {
    std::mt19937 random(7);
    NameMap names;
    std::map<uint64_t, uint64_t> live;
    std::set<uint64_t> taken;
    for (int step = 0; step < 20000; ++step) {
        const uint64_t recorded = 1 + random() % 40;
        if (live.contains(recorded)) {
            ASSERT_EQ(names.actual(recorded), live[recorded]) << step;
            ASSERT_EQ(names.recorded(live[recorded]), recorded) << step;
            if (random() % 2) taken.erase(live.extract(recorded).mapped());
            continue;
        }
        uint64_t actual = 1 + random() % 60;
        if (random() % 3 == 0) {
            actual = names.actual(recorded);
        } else {
            while (taken.contains(actual)) ++actual;
            names.define(recorded, actual);
        }
        ASSERT_TRUE(taken.insert(actual).second) << step;
        live[recorded] = actual;
    }
}

}  // namespace gpuscope::replay
