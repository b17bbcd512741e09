// Lines up two sequences of text, as diff does.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace gpuscope::inspect {

// With both, a line that is the same; with one, a line that the other side lacks.
struct AlignedLine {
    std::optional<size_t> before;
    std::optional<size_t> after;

    bool isSame() const { return before && after; }
};

// The shortest edit while there are under 2,048 differences. Past that it is a good one, found in linear time.
std::vector<AlignedLine> alignLines(std::span<const std::string> before, std::span<const std::string> after);

}  // namespace gpuscope::inspect
