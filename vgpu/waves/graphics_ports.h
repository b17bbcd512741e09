// What a vertex or pixel wave exchanges with the fixed pipeline: interpolants in, and exports out.
#pragma once

#include "vgpu/waves/wave.h"

namespace gpuscope::vgpu {

struct GraphicsPorts {
    // The values of an export's TARGET. Colours come first.
    static constexpr uint32_t kDepth = 8, kFirstPosition = 12, kFirstParameter = 32;

    // A compressed export fills two words, with two channels in each.
    using Export = std::array<Lanes, 4>;

    // One channel over the primitive, as the bits of floats: how it changes with I, how with J, and its first vertex.
    // All the pixels of a wave are of one primitive.
    using Interpolant = std::array<uint32_t, 3>;

    std::array<Export, 64> exports{};
    uint64_t exported = 0;  // A bit for each target.
    uint64_t alive = 0;     // The lanes that the shader has not killed.
    std::array<std::array<Interpolant, 4>, 64> attributes{};
};

}  // namespace gpuscope::vgpu
