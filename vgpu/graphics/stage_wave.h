// The one wave in which a draw's vertex or pixel shader runs, again and again.
#pragma once

#include <memory>

#include "vgpu/graphics/draw.h"
#include "vgpu/waves/graphics_ports.h"

namespace gpuscope::vgpu {

class StageWave {
public:
    StageWave(const Draw& draw, const decode::ShaderLaunch& shader);

    GraphicsPorts& ports() { return *ports_; }

    // Clears the registers and loads the user's SGPRs. Those that follow them stay zero, which is right for the only
    // wave in scratch memory and for a wave of one primitive.
    Wave& start();
    // Throws with the cause and the instruction when the shader cannot go on.
    void run(uint64_t lanes);

private:
    const Draw& draw_;
    const decode::ShaderLaunch& shader_;
    Code& code_;
    std::unique_ptr<Wave> wave_;
    std::unique_ptr<GraphicsPorts> ports_;
    std::vector<std::byte> lds_;
    uint32_t floatMode_;
};

}  // namespace gpuscope::vgpu
