// The part of `gpuscope diff` that compares shaders.
#pragma once

#include "app/cli/commands/shader_inputs.h"
#include "app/cli/json.h"
#include "inspect/diff/event_diff.h"
#include "inspect/shaders/shader_diff.h"

namespace gpuscope::cli {

struct ShaderDiffOptions {
    bool isAskedFor = false;
    bool inFull = false;
    ShaderInputs inputs;

    void declare(const Command& diff);
    // Also when a side is a file that is no capture.
    bool applyTo(const inspect::DiffSide& before, const inspect::DiffSide& after) const;
};

// The aligned lines and the figures of a pair that differs.
void printChange(const inspect::ShaderChange& change);
Json changeJson(const inspect::ShaderChange& change, bool inFull);

// A ranked table; for a single pair, or in full, the aligned lines too. Returns the exit status.
int diffShaders(const inspect::DiffSide& before, const inspect::DiffSide& after, const ShaderDiffOptions& options,
                bool json);

}  // namespace gpuscope::cli
