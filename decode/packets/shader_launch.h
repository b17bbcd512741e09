// The shaders that a hardware draw or dispatch starts, as its registers describe them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "decode/gpu_memory.h"

namespace gpuscope::decode {

class RegisterState;

// Fetch is the vertex fetch subroutine of R600 to Cayman. From GFX9 on, Hs includes Ls and Gs includes Es.
enum class HardwareStage : uint8_t { Fetch, Ls, Hs, Es, Gs, Vs, Ps, Cs };

// What a hardware stage does for the program. GeometryCopy moves a geometry shader's output on to the rasteriser.
enum class ShaderRole : uint8_t { Vertex, TessControl, TessEvaluation, Geometry, GeometryCopy, Fragment, Compute };

std::string_view nameOf(HardwareStage stage);  // "PS"
std::string_view nameOf(ShaderRole role);      // "fragment"

struct ShaderLaunch {
    HardwareStage stage = HardwareStage::Vs;
    std::vector<ShaderRole> roles;  // Two, in the order that they run, in a merged stage.
    GpuAddress code{};

    // SPI_SHADER_PGM_RSRC1 and 2 or COMPUTE_PGM_RSRC1 and 2; up to Cayman, SQ_PGM_RESOURCES and SQ_PGM_RESOURCES_2.
    uint32_t rsrc1 = 0;
    uint32_t rsrc2 = 0;

    uint32_t waveSize = 64;
    uint32_t vgprs = 0;     // As allocated, so a multiple of the granule. Up to Cayman: NUM_GPRS, of four components.
    uint32_t sgprs = 0;     // As allocated. 0 where the registers do not say: up to Cayman and from GFX10 on.
    uint32_t ldsBytes = 0;  // For each work-group, or each wave of a pixel shader (less its interpolants).
    uint32_t scratchBytesPerWave = 0;

    // The SGPRs that are loaded from registers, from s0 on. Empty entries are set by the hardware (s2 to s7 of a merged
    // stage), or come from a register that no packet has set.
    std::vector<std::optional<uint32_t>> userSgprs;

    std::array<uint32_t, 3> groupSize{};  // Cs only.
    uint32_t interpolants = 0;            // Ps only: NUM_INTERP.
};

enum class LaunchKind : uint8_t { Draw, Dispatch };

// In pipeline order. A stage that is switched on is left out if its code address is unknown.
std::vector<ShaderLaunch> shaderLaunches(const RegisterState& state, LaunchKind kind);

}  // namespace gpuscope::decode
