// How many waves of a shader fit on one SIMD, and what stops one more.
#pragma once

#include <optional>
#include <vector>

#include "decode/chips/chip.h"

namespace gpuscope::decode {

// What a shader is given. Counts need not be rounded.
struct Allocation {
    uint32_t waveSize = 64;
    uint32_t vgprs = 0;       // Up to Cayman: GPRs.
    uint32_t sgprs = 0;       // With VCC and the other reserved ones.
    uint32_t ldsBytes = 0;    // For each work-group; with none, for each wave.
    uint32_t groupItems = 0;  // 0 when it has no work-groups, or their size is not known.
    uint32_t scratchBytesPerWave = 0;
    // False for tessellation and geometry, whose LDS is shared by a number of waves that varies from draw to draw.
    bool ldsLimitsWaves = true;
};

// A pixel wave also holds, at the least, each input's four channels for one primitive's three vertices.
constexpr uint32_t kLdsBytesPerInterpolant = 48;

// As the compiler counts them.
struct Spills {
    uint32_t vgprs = 0;
    uint32_t sgprs = 0;
};

enum class Resource : uint8_t { WaveSlots, Vgprs, Sgprs, Lds, GroupSize };

struct ResourceLimit {
    Resource resource = Resource::WaveSlots;
    uint32_t amount = 0;  // What the shader asks for.
    uint32_t waves = 0;   // What this resource alone allows.
    // The largest amount that allows one more wave than the shader has now, where this resource stands in the way.
    std::optional<uint32_t> amountForOneMore;
};

struct Occupancy {
    uint32_t waves = 0;  // Of the shader's own size, on one SIMD.
    uint32_t mostWaves = 0;
    Resource limitedBy = Resource::WaveSlots;
    std::vector<ResourceLimit> limits;
};

Occupancy findOccupancy(const Chip& chip, const Allocation& allocation);

// The hardware gives out vector registers in multiples of this.
uint32_t vgprGranule(const Chip& chip, uint32_t waveSize);

std::string_view nameOf(Resource resource, Generation generation);

}  // namespace gpuscope::decode
