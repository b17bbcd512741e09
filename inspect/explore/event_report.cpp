#include "inspect/explore/event_report.h"

#include <algorithm>

namespace gpuscope::inspect {

AnalysedShader::AnalysedShader(Shader analysed) : shader(std::move(analysed)), usage(usageOf(shader)) {
    decode::Allocation allocation = usage.allocation;
    const uint32_t most = shader.program.isVliw() ? 128 : 256;
    for (allocation.vgprs = 0; allocation.vgprs <= most; ++allocation.vgprs)
        wavesByVgprs.push_back(decode::findOccupancy(shader.chip, allocation).waves);
}

size_t EventReport::mainShader() const {
    using enum decode::HardwareStage;
    return shaderOf(Ps).value_or(shaderOf(Cs).value_or(std::max<size_t>(shaders.size(), 1) - 1));
}

size_t EventReport::notableShader() const {
    const auto sizeOf = [&](size_t index) { return shaders[index].shader.program.instructions.size(); };
    size_t notable = mainShader();
    for (size_t index = notable + 1; shaderOf(decode::HardwareStage::Cs) && index < shaders.size(); ++index)
        if (sizeOf(index) > std::max(4 * sizeOf(mainShader()), sizeOf(notable))) notable = index;
    return notable;
}

std::optional<size_t> EventReport::shaderOf(decode::HardwareStage stage) const {
    for (size_t index = 0; index < shaders.size(); ++index)
        if (shaders[index].shader.hardwareStage == nameOf(stage)) return index;
    return std::nullopt;
}

}  // namespace gpuscope::inspect
