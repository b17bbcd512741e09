// Reads standard input a line at a time, so that a program or a person can hold a dialogue.
#pragma once

#include <string>
#include <string_view>

namespace gpuscope::inspect {

class InputLines {
public:
    // Without its end, and cleaned as decode::cleanText does. False after the last. Throws for a line over 64 MiB.
    bool next(std::string& line);

private:
    std::string text_;
    std::string_view rest_;
};

}  // namespace gpuscope::inspect
