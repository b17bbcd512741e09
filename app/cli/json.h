// The output of --json.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

// An empty optional is null.
template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
    // NOLINTNEXTLINE(readability-identifier-naming): the library's name.
    static void to_json(ordered_json& json, const std::optional<T>& value) {
        json = value ? ordered_json(*value) : ordered_json();
    }
};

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
