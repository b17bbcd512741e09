// The part of `gpuscope diff` that compares shaders.
#pragma once

#include "inspect/shaders/shader.h"

namespace gpuscope::cli {

// A ranked table, and for a single pair or with `inFull` their aligned lines too. Returns the exit status.
int printShaderDiff(std::span<const inspect::Shader> before, std::span<const inspect::Shader> after, bool inFull,
                    bool json);

}  // namespace gpuscope::cli
