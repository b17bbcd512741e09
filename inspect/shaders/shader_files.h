// Shaders from files, with no capture: sources, objects, a driver's log, or raw code.
#pragma once

#include <filesystem>

#include "inspect/shaders/shader.h"

namespace gpuscope::inspect {

struct ShaderFileOptions {
    std::vector<decode::Chip> chips;        // May be empty for objects, which name their own.
    std::optional<std::string> kernel;      // Keeps only the kernel or the stage of this name.
    std::vector<std::string> buildOptions;  // For OpenCL C: -D, -I and -cl-*.
    bool usesMesa = false;                  // For OpenCL C, in place of clang.
    std::optional<std::filesystem::path> mesa;
    std::optional<uint32_t> waveSize;    // For raw code and listings, which do not say.
    std::optional<uint32_t> groupItems;  // For kernels that require no size.
    std::optional<uint64_t> launchItems;
    bool acceptsNirAlone = false;  // As shaders with no code.
    bool keepsFunctions = false;   // Of OpenCL C: those that the compiler did not inline, beside the kernels.
};

// In the order of the files, then of the chips. GLSL files in a row are linked as one program until a stage repeats.
// Throws, naming the file, when one cannot be read or compiled, and when nothing is left to return.
std::vector<Shader> loadShaders(const std::vector<std::string>& paths, const ShaderFileOptions& options);

}  // namespace gpuscope::inspect
