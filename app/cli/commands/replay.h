// The parts of `replay` that `capture --gpu` uses too.
#pragma once

#include <cstdio>

#include "inspect/capturing/replay_capture.h"

namespace gpuscope::cli {

inspect::ReplayResult replayWithProgress(const std::string& path, inspect::ReplayOptions options);

// The calls that could not be replayed, and a crash.
void printProblems(std::FILE* stream, const std::string& path, const inspect::ReplayResult& result);

}  // namespace gpuscope::cli
