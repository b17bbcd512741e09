// The options of the commands that read shaders from files.
#pragma once

#include <optional>

#include "app/cli/command.h"
#include "inspect/shaders/shader_files.h"

namespace gpuscope::cli {

struct ShaderInputs {
    std::vector<std::string> chips;
    std::optional<std::string> kernel;
    std::optional<uint32_t> waveSize;
    std::vector<std::string> definitions, includes;
    std::string compiler = "clang";
    std::optional<std::string> buildOptions, mesa;
    std::optional<uint32_t> groupSize;
    std::optional<uint64_t> globalSize;

    // Adds --kernel, --wave and the compilers' options; --gpu is the command's own.
    void declare(const Command& command);
    inspect::ShaderFileOptions options() const;
};

}  // namespace gpuscope::cli
