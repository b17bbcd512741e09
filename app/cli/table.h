// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace gpuscope::cli {

class Table {
public:
    // A heading that starts with '>' has its column aligned to the right.
    explicit Table(std::vector<std::string> headings);

    void add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
    // Columns with nothing under their heading are left out, and so is a table with no rows.
    void print(std::string_view indent = "") const;

private:
    std::vector<std::vector<std::string>> rows_;
    std::vector<bool> alignsRight_;
};

}  // namespace gpuscope::cli
