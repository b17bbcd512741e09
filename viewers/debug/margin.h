// What the debugger draws beside a line of source or of machine code: its marks, and the measured profile.
#pragma once

#include <QRect>

#include "inspect/debug/profile.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {

struct LineMarks {
    bool isPresent = false;
    bool hasOtherWave = false;
    std::optional<bool> breakpoint;  // Whether it is enabled.
};

class Margin {
public:
    Margin() = default;
    // Its columns are as wide as these need.
    template <class Key>
    explicit Margin(const std::map<Key, inspect::Measured>& profile) {
        for (const auto& [key, measured] : profile) fit(measured);
    }

    int width() const;
    void paint(QPainter& painter, QRect cell, const LineMarks& marks, const inspect::Measured* measured) const;
    // The names of the columns, in their colours.
    std::vector<Caption::Part> legend() const;

private:
    void fit(const inspect::Measured& measured);

    std::array<int, 4> letters_{};
    uint64_t mostExecutions_ = 1;
};

}  // namespace gpuscope::viewers
