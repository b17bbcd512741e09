// Runs programs as a user would, and keeps what they print.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace gpuscope::test {

struct Outcome {
    int status = 0;  // 128 + the signal, as in a shell, when it was killed.
    std::string out;
    std::string err;
};

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

struct RunOptions {
    std::vector<std::string> environment;  // NAME=value, added to the test's own.
    std::string input;
};

Outcome run(const std::vector<std::string>& command, const RunOptions& options = {});
Outcome gpuscope(std::vector<std::string> arguments, const RunOptions& options = {});

}  // namespace gpuscope::test
