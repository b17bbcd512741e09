#include "inspect/runs/api_probe.h"

#include <fmt/core.h>

#include "inspect/install_paths.h"
#include "inspect/runs/chip_environment.h"
#include "inspect/runs/run_tool.h"

namespace gpuscope::inspect {

ProbeResult probeApi(ProbedApi api, const decode::Chip* chip) {
    capture::Launch launch{{privateFile("gpuscope-probe"), api == ProbedApi::OpenCl ? "opencl" : "opengl"}};
    if (chip) useVirtualChip(launch, *chip, Unexecutable::IsSkipped);
    const ToolResult ran = runTool(launch, std::chrono::minutes(1));
    std::string text = ran.out;
    const auto takeLine = [&] {
        std::string line = text.substr(0, text.find('\n'));
        text.erase(0, line.size() + 1);
        return line;
    };
    if (ran.status.signal || text.empty()) return {.problem = fmt::format("the probe {}", ran.status.describe())};
    if (ran.status.code) return {.problem = takeLine()};
    ProbeResult result{takeLine(), takeLine()};
    // Mesa falls back to software when it has no driver for a device. Its Radeon drivers name the DRM version.
    if (chip && result.device.find("DRM ") == std::string::npos) {
        result.problem = fmt::format("Mesa has no driver for it, and chose {}", result.device);
    }
    return result;
}

}  // namespace gpuscope::inspect
