// The assembly that NVIDIA's driver gives out in a program's binary: PTX for OpenCL, and NV assembly for OpenGL.
#pragma once

#include "inspect/shaders/compilers.h"

namespace gpuscope::inspect {

// Both build the source again on this machine's own driver. They throw when that fails, or its binary holds no text.
std::vector<SourceFile> hostAssemblyOfOpenCl(std::string_view source, const std::string& options);
std::vector<SourceFile> hostAssemblyOfGlsl(const std::vector<GlslSource>& sources);

// Each assembly text in a program's binary.
std::vector<SourceFile> assemblyIn(std::string_view binary);

}  // namespace gpuscope::inspect
