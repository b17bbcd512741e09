// Builds a launched kernel's program again with Clover, for its line table. That takes seconds, so builds are kept.
#pragma once

#include <memory>

#include "inspect/shaders/compilers.h"

namespace gpuscope::inspect {

// What the line table calls the source.
constexpr const char* kProgramName = "program";

struct RebuiltKernel {
    std::shared_ptr<const CompiledKernels> program;
    const decode::Kernel* kernel;
};

// Throws when it does not build, or gives other code than `launched` has.
RebuiltKernel rebuiltKernel(const Shader& launched, const std::string& source, const std::string& options);

// Whether a compiler has made the code that was launched once more.
bool isSameCode(const decode::Program& launched, std::span<const uint32_t> built);

}  // namespace gpuscope::inspect
