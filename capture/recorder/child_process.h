// Starts a program and learns how it ended.
#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpuscope::capture {

struct Launch {
    std::vector<std::string> command;
    // Changes to our own environment; no value removes the variable.
    std::map<std::string, std::optional<std::string>> environment;
    // The child's descriptor, and ours that it becomes.
    std::map<int, int> descriptors;

    // Puts `item` first in a colon-separated list such as LD_PRELOAD.
    void prepend(const std::string& variable, const std::string& item);
    // In front of those that are preloaded already.
    void preload(const std::string& library);
};

struct LaunchError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct ExitStatus {
    int code = 0;
    int signal = 0;

    static ExitStatus fromWait(int status);
    int asShellStatus() const { return signal ? 128 + signal : code; }
    // "exited with status 1", "was killed by SIGSEGV".
    std::string describe() const;
};

// Returns the pid, which the caller must wait for. Throws LaunchError.
int spawn(const Launch& launch);
ExitStatus waitFor(int pid);

}  // namespace gpuscope::capture
