// Rounding other than to nearest, which is rare enough to borrow the processor's own mode for each instruction.
#include <cfenv>

#include "vgpu/waves/lanes.h"

namespace gpuscope::vgpu {

void runRounded(Wave& wave, const Step& step, Format result) {
    constexpr int kDirections[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    const uint32_t mode = wave.mode;
    std::fesetround(kDirections[modeOf(mode, result)]);
    wave.mode &= ~0xfU;
    step.run(wave, step);
    wave.mode = mode;
    std::fesetround(FE_TONEAREST);
}

}  // namespace gpuscope::vgpu
