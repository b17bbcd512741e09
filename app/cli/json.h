// The output of --json.
#pragma once

#include <nlohmann/json.hpp>

namespace gpuscope::cli {

using Json = nlohmann::ordered_json;

void printJson(const Json& value);

}  // namespace gpuscope::cli
