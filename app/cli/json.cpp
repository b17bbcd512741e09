#include "app/cli/json.h"

#include <fmt/core.h>

namespace gpuscope::cli {

void printJson(const Json& value) {
    // Labels and sources come from the traced program, and need not be UTF-8.
    fmt::print("{}\n", value.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace gpuscope::cli
