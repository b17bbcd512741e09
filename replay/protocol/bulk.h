// A list of numbers that is long enough to be sent as its bytes.
#pragma once

#include <vector>

namespace gpuscope::replay {

template <class Number>
struct Bulk : std::vector<Number> {
    using std::vector<Number>::vector;
};

}  // namespace gpuscope::replay
