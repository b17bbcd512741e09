// The output of --json.
#pragma once

#include <nlohmann/json.hpp>

namespace gpuscope::cli {

using Json = nlohmann::ordered_json;

void printJson(const Json& value);

// A list that is printed as it grows, an item to a line.
class JsonList {
public:
    void add(const Json& item);
    void finish() const;

private:
    bool empty_ = true;
};

}  // namespace gpuscope::cli
