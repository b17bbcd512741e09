#include "inspect/shaders/host_assembly.h"

#include <fmt/core.h>

#include "decode/text.h"
#include "inspect/input_file.h"
#include "inspect/install_paths.h"
#include "inspect/runs/run_tool.h"
#include "storage/scratch_folder.h"

namespace gpuscope::inspect {
namespace {

using namespace decode::text;

std::string outputOf(const capture::Launch& launch) {
    ToolResult result = runTool(launch);
    if (!result.succeeded())
        throw std::runtime_error(
            fmt::format("this machine's driver could not build the program again: {}", trim(result.out)));
    return std::move(result.out);
}

std::vector<SourceFile> requireAssemblyIn(std::string_view binary) {
    std::vector<SourceFile> texts = assemblyIn(binary);
    if (texts.empty()) throw std::runtime_error("this machine's driver gives out no assembly; NVIDIA's does");
    return texts;
}

}  // namespace

std::vector<SourceFile> assemblyIn(std::string_view binary) {
    if (const std::string_view text = binary.substr(0, binary.find('\0')); contains(text, "\n.target sm_"))
        return {{"program", "PTX", std::string(text)}};
    std::vector<SourceFile> texts;
    for (size_t at = 0; (at = binary.find("!!NV", at)) != binary.npos;) {
        const size_t end = binary.find("\nEND", at);
        if (end == binary.npos) break;
        const std::string_view text = binary.substr(at, end + 4 - at);
        texts.push_back({std::string(text.substr(0, text.find('\n'))), "NV assembly", std::string(text)});
        at = end;
    }
    return texts;
}

std::vector<SourceFile> hostAssemblyOfOpenCl(std::string_view source, const std::string& options) {
    const storage::ScratchFolder folder;
    outputOf({{privateFile("gpuscope-compile-cl"), folder.write("source", source), options, folder.path("binary")},
              {folder.asTemporaryFolder()}});
    return requireAssemblyIn(readInputFile(folder.path("binary")));
}

std::vector<SourceFile> hostAssemblyOfGlsl(const std::vector<GlslSource>& sources) {
    const storage::ScratchFolder folder;
    capture::Launch launch{{privateFile("gpuscope-compile-gl"), "--binary"}, {folder.asTemporaryFolder()}};
    addGlslArguments(launch, sources, folder);
    return requireAssemblyIn(outputOf(launch));
}

}  // namespace gpuscope::inspect
