// The one error that ends a replay: with any other, only that call is lost.
#pragma once

#include <stdexcept>

namespace gpuscope::replay {

struct NoDevice : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace gpuscope::replay
