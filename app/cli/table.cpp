#include "app/cli/table.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuscope::cli {

Table::Table(std::vector<std::string> headings) {
    for (std::string& heading : headings) {
        alignsRight_.push_back(heading.starts_with('>'));
        heading.erase(0, alignsRight_.back());
    }
    rows_.push_back(std::move(headings));
}

void Table::print(std::string_view indent) const {
    if (rows_.size() == 1) return;
    std::vector<size_t> widths(alignsRight_.size());
    for (size_t row = 1; row < rows_.size(); ++row) {
        for (size_t i = 0; i < rows_[row].size(); ++i)
            if (!rows_[row][i].empty()) widths[i] = std::max({widths[i], rows_[row][i].size(), rows_[0][i].size()});
    }
    for (const std::vector<std::string>& row : rows_) {
        std::string line(indent);
        for (size_t i = 0; i < row.size(); ++i) {
            if (widths[i] == 0) continue;
            const std::string padding(widths[i] - row[i].size(), ' ');
            line += alignsRight_[i] ? padding + row[i] + "  " : row[i] + padding + "  ";
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

}  // namespace gpuscope::cli
