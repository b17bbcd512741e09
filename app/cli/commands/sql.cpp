// `gpuscope sql`: a query on a capture.
#include <fmt/format.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "inspect/session/sql.h"

namespace gpuscope::cli {
namespace {

template <class Value>
Json toJson(const Value& value) {
    if constexpr (std::is_same_v<Value, storage::Bytes>)
        return fmt::format("{:02x}",
                           fmt::join(std::span(reinterpret_cast<const uint8_t*>(value.data()), value.size()), ""));
    else
        return value;
}

// Tab-separated, as spreadsheets and awk take it; the escapes keep a row to a line.
std::string cellText(const Json& value) {
    if (!value.is_string()) return value.is_null() ? "" : value.dump();
    std::string text;
    for (const char letter : value.get_ref<const std::string&>())
        text += letter == '\n' ? "\\n" : letter == '\t' ? "\\t" : letter == '\\' ? "\\\\" : std::string(1, letter);
    return text;
}

void print(inspect::SqlQuery& query, bool json) {
    std::optional<JsonList> list;
    json ? void(list.emplace()) : fmt::print("{}\n", fmt::join(query.columns(), "\t"));
    for (std::vector<inspect::SqlValue> row; query.next(row);) {
        Json object = Json::object();
        std::vector<std::string> cells;
        for (size_t i = 0; i < row.size(); ++i) {
            Json value = std::visit([](const auto& cell) { return toJson(cell); }, row[i]);
            json ? void(object[query.columns()[i]] = std::move(value)) : cells.push_back(cellText(value));
        }
        json ? list->add(object) : fmt::print("{}\n", fmt::join(cells, "\t"));
    }
    if (list) list->finish();
}

}  // namespace

void declareSql(const Command& root) {
    struct Arguments {
        std::string file, query;
        bool json = false;
    };
    const auto arguments = std::make_shared<Arguments>();
    const Command command = root.subcommand("sql", "Query a capture; its calls are the table 'calls'");
    command.option("FILE", arguments->file, "The capture").required();
    command.option("QUERY", arguments->query, "One SELECT statement").required();
    command.flag("--json", arguments->json, "Print JSON");
    command.action([arguments] {
        inspect::SqlQuery query(arguments->file, arguments->query);
        print(query, arguments->json);
        return kDone;
    });
}

}  // namespace gpuscope::cli
