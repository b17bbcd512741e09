// Writes a kernel launch as a C program.
#pragma once

#include <cstdio>

#include "replay/protocol/standalone_launch.h"

namespace gpuscope::inspect {

// `results` is what the launch is expected to leave in the memory that it writes.
void writeCProgram(std::FILE* out, const replay::StandaloneLaunch& standalone,
                   const std::vector<replay::Contents>& results);

}  // namespace gpuscope::inspect
