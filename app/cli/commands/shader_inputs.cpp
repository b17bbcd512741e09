#include "app/cli/commands/shader_inputs.h"

#include <stdexcept>

#include "decode/text.h"

namespace gpuscope::cli {

void ShaderInputs::declare(const Command& command) {
    command.option("--kernel", kernel, "Only the kernel, or the stage, of this name").valueName("NAME");
    command.option("--wave", waveSize, "Lanes in a wave, for raw code: 32 or 64");
    command.option("-D", definitions, "Define a macro for OpenCL C").valueName("NAME[=VALUE]");
    command.option("-I", includes, "Look for OpenCL C headers here").valueName("DIR");
    command.option("--build-options", buildOptions, "More for the OpenCL compiler, such as -cl-fast-relaxed-math");
    command.option("--compiler", compiler, "What compiles OpenCL C; clang by default").oneOf({"clang", "mesa"});
    command.option("--mesa", mesa, "Use the Mesa that is installed under this prefix").valueName("DIR");
}

inspect::ShaderFileOptions ShaderInputs::options() const {
    constexpr uint32_t kLargestGroup = 1024;
    if (groupSize && (*groupSize == 0 || *groupSize > kLargestGroup))
        throw std::runtime_error("--group-size must be from 1 to 1024");
    inspect::ShaderFileOptions options{.kernel = kernel,
                                       .usesMesa = compiler == "mesa" || mesa,
                                       .mesa = mesa,
                                       .waveSize = waveSize,
                                       .groupItems = groupSize,
                                       .launchItems = globalSize};
    for (const std::string& list : chips) {
        for (std::string_view name : decode::text::split(list, ',')) options.chips.push_back(decode::chipNamed(name));
    }
    for (const std::string& definition : definitions) options.buildOptions.push_back("-D" + definition);
    for (const std::string& folder : includes) options.buildOptions.push_back("-I" + folder);
    const std::string more = buildOptions.value_or("");
    for (std::string_view option : decode::text::split(more, ' ')) options.buildOptions.emplace_back(option);
    return options;
}

}  // namespace gpuscope::cli
