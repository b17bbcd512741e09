// One kernel launch with all its inputs, free of the program that made it.
#pragma once

#include <string>
#include <vector>

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct StandaloneLaunch {
    KernelLaunch launch;
    std::string source;
    std::vector<Variable> arguments;   // The target of a pointer or an image is the id of one of `memory`.
    std::vector<Contents> memory;      // As it was before the launch.
    std::vector<std::string> written;  // The ids of those that the kernel may change.
};

// Given the path of such a file as its argument, the worker makes the launch and reads its results back.
void saveLaunch(const std::string& path, const StandaloneLaunch& launch);
StandaloneLaunch loadLaunch(const std::string& path);

}  // namespace gpuscope::replay
