// Runs a user's query on a capture, with its calls as the virtual table `calls`.
#pragma once

#include <functional>
#include <variant>

#include "storage/capture_file.h"

namespace gpuscope::inspect {

using SqlValue = std::variant<std::nullptr_t, int64_t, double, std::string_view, storage::Bytes>;

class SqlQuery {
public:
    // Throws for a statement that is malformed or would change anything. When `keepsGoing` returns false, next()
    // throws.
    SqlQuery(const std::string& path, const std::string& sql, std::function<bool()> keepsGoing = {});
    SqlQuery(const SqlQuery&) = delete;

    const std::vector<std::string>& columns() const { return columns_; }
    // False after the last row. The values are valid until the next call.
    bool next(std::vector<SqlValue>& row);

private:
    std::function<bool()> keepsGoing_;
    std::unique_ptr<storage::CaptureFile> file_;
    storage::Statement statement_;
    std::vector<std::string> columns_;
};

}  // namespace gpuscope::inspect
