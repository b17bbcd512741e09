#include "app/cli/json.h"

#include <fmt/core.h>

namespace gpuscope::cli {

// Labels and sources come from the traced program, and need not be UTF-8.
static std::string textOf(const Json& value, int indent) {
    return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

void printJson(const Json& value) { fmt::print("{}\n", textOf(value, 2)); }

void JsonList::add(const Json& item) {
    fmt::print("{}\n  {}", std::exchange(empty_, false) ? '[' : ',', textOf(item, -1));
}

void JsonList::finish() const { fmt::print("{}]\n", empty_ ? '[' : '\n'); }

}  // namespace gpuscope::cli
