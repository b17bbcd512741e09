// Compiles OpenCL C and GLSL for a chip, each in a process of its own.
#pragma once

#include <filesystem>

#include "capture/recorder/child_process.h"
#include "inspect/shaders/shader.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {

struct CompiledKernels {
    decode::CodeObject object;
    std::string llvmIr;
    std::string elf;  // What `object` was read from.
};

// Each throws the compiler's own messages, with file and line.

// With clang and libclc, for Mesa's conventions.
CompiledKernels compileWithClang(const decode::Chip& chip, const std::string& path,
                                 const std::vector<std::string>& options);

// With Mesa's Clover on the virtual chip, and with a line table. `name` is what messages and that table call the
// source.
CompiledKernels compileWithClover(const decode::Chip& chip, const std::string& name, std::string_view source,
                                  const std::string& options, const std::optional<std::filesystem::path>& mesa = {});

// From the `elf` and `llvmIr` of such a build.
CompiledKernels kernelsOfClover(std::string elf, std::string llvmIr, const std::string& name);

// With Mesa's rusticl on the virtual chip. It gives NIR, and no line table.
std::vector<Shader> compileWithRusticl(const decode::Chip& chip, const std::string& name, std::string_view source,
                                       const std::string& options, const std::optional<std::filesystem::path>& mesa);

struct GlslSource {
    std::string stage;  // As NIR names it.
    SourceFile file;
    uint32_t firstLine = 1;  // Of the text, in its file.
};

// Writes the sources to the folder, and names them on the command line of gpuscope-compile-gl.
void addGlslArguments(capture::Launch& launch, const std::vector<GlslSource>& sources,
                      const storage::ScratchFolder& folder);

// Links the sources as one program with Mesa on the virtual chip, and draws or dispatches once.
std::vector<Shader> compileGlsl(const decode::Chip& chip, const std::vector<GlslSource>& sources,
                                const std::optional<std::filesystem::path>& mesa = {});

}  // namespace gpuscope::inspect
