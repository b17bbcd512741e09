#include "vgpu/graphics/stage_wave.h"

#include <fmt/core.h>

#include <algorithm>

#include "vgpu/waves/launch_registers.h"
#include "vgpu/waves/turns.h"

namespace gpuscope::vgpu {

StageWave::StageWave(const Draw& draw, const decode::ShaderLaunch& shader)
    : draw_(draw),
      shader_(shader),
      code_(draw.executor.codeAt(shader.code)),
      wave_(std::make_unique<Wave>(draw.memory)),
      ports_(std::make_unique<GraphicsPorts>()),
      lds_(shader.ldsBytes),
      floatMode_(initialMode(shader)) {
    wave_->chip = &draw.chip;
    wave_->graphics = ports_.get();
    wave_->lds = lds_;
    wave_->borderColors = (uint64_t{draw.value("TA_BC_BASE_ADDR_HI")} << 32 | draw.value("TA_BC_BASE_ADDR")) << 8;
}

Wave& StageWave::start() {
    Wave& wave = *wave_;
    static_cast<ScalarState&>(wave) = {.pc = uint64_t(shader_.code), .mode = floatMode_, .status = WaveStatus::Running};
    std::ranges::transform(shader_.userSgprs, wave.sgprs.begin(), [](const auto& value) { return value.value_or(0); });
    std::fill_n(wave.vgprs.begin(), std::min<uint32_t>(shader_.vgprs, kVgprCount), Lanes{});
    return wave;
}

void StageWave::run(uint64_t lanes) {
    Wave& wave = *wave_;
    wave.setPair(decode::sgpr::kExec, lanes);
    ports_->exported = 0;
    ports_->alive = lanes;
    try {
        for (uint64_t executed = 0; wave.status != WaveStatus::Ended; executed += takeTurn(wave, code_)) {
            wave.status = WaveStatus::Running;  // It has nobody to wait for at a barrier.
            if (executed > draw_.instructionLimit) {
                throw std::runtime_error(fmt::format(
                    "a shader was stopped after {} instructions in one wave (GPUSCOPE_VGPU_INSTRUCTION_LIMIT)",
                    draw_.instructionLimit));
            }
        }
    } catch (const std::runtime_error& error) {
        const auto entry = uint64_t(shader_.code);
        throw std::runtime_error(fmt::format("{}: `{}` at offset {:#x} of the {} shader at {:#x}, with EXEC {:#x}",
                                             error.what(), code_.textAt(wave.pc), int64_t(wave.pc - entry),
                                             nameOf(shader_.roles.front()), entry, wave.exec()));
    }
}

}  // namespace gpuscope::vgpu
