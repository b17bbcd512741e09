#include "decode/analysis/occupancy.h"

#include <algorithm>

#include "decode/align.h"

namespace gpuscope::decode {
namespace {

using enum Generation;

// Amounts come from files, and may be anything but 0.
uint32_t timesIn(uint32_t room, uint64_t amount, uint32_t granule) { return uint32_t(room / alignUp(amount, granule)); }

uint32_t dividedUp(uint64_t value, uint32_t divisor) { return uint32_t(alignUp(value, divisor) / divisor); }

class Model {
public:
    Model(const Chip& chip, const Allocation& allocation)
        : chip_(chip),
          waveSize_(allocation.waveSize),
          // RDNA's work-group processor joins two units, with their LDS.
          units_(chip.generation >= Gfx10 ? 2 : 1),
          simds_(chip.cores.simdsPerUnit * units_),
          wavesPerGroup_(std::max(1u, dividedUp(allocation.groupItems, waveSize_))) {}

    uint32_t waves(Resource resource, uint32_t amount) const {
        const uint32_t slots = chip_.cores.wavesPerSimd;
        if (amount == 0) return slots;
        if (resource == Resource::Vgprs) {
            // Up to Cayman, two sets of four clause temporaries come off the top.
            const uint32_t file = chip_.cores.vgprsPerSimd * (64 / waveSize_) - (chip_.generation < Gfx6 ? 8 : 0);
            return std::min(slots, timesIn(file, amount, vgprGranule(chip_, waveSize_)));
        }
        if (resource == Resource::Sgprs)
            return std::min(slots, timesIn(chip_.cores.sgprsPerSimd, amount, chip_.generation >= Gfx8 ? 16 : 8));
        const uint32_t granule = chip_.generation >= Gfx10_3 ? 1024 : chip_.generation >= Gfx7 ? 512 : 256;
        return std::min(slots, wavesOfGroups(timesIn(chip_.cores.ldsBytesPerUnit * units_, amount, granule)));
    }

    // Waves start a whole group at a time, and each group of several waves takes one of a unit's 16 barriers.
    uint32_t inWholeGroups(uint32_t waves) const {
        if (wavesPerGroup_ == 1) return waves;
        return std::min(waves, wavesOfGroups(std::min(waves * simds_ / wavesPerGroup_, 16 * units_)));
    }

private:
    // On the fullest SIMD.
    uint32_t wavesOfGroups(uint32_t groups) const { return dividedUp(uint64_t{groups} * wavesPerGroup_, simds_); }

    const Chip& chip_;
    uint32_t waveSize_, units_, simds_, wavesPerGroup_;
};

}  // namespace

uint32_t vgprGranule(const Chip& chip, uint32_t waveSize) {
    if (chip.generation < Gfx6) return 1;
    // From gfx10.3 the file has 64 blocks, whatever its size.
    return (chip.generation >= Gfx10_3 ? chip.cores.vgprsPerSimd / 64 : 4) * (64 / waveSize);
}

Occupancy findOccupancy(const Chip& chip, const Allocation& allocation) {
    const Model model(chip, allocation);
    Occupancy occupancy{chip.cores.wavesPerSimd, chip.cores.wavesPerSimd};
    const auto add = [&](Resource resource, uint32_t amount, uint32_t waves) {
        occupancy.limits.push_back({resource, amount, waves});
        if (waves < occupancy.waves) occupancy.limitedBy = resource;
        occupancy.waves = std::min(occupancy.waves, waves);
    };
    add(Resource::Vgprs, allocation.vgprs, model.waves(Resource::Vgprs, allocation.vgprs));
    if (chip.cores.sgprsPerSimd) add(Resource::Sgprs, allocation.sgprs, model.waves(Resource::Sgprs, allocation.sgprs));
    if (allocation.ldsBytes && allocation.ldsLimitsWaves)
        add(Resource::Lds, allocation.ldsBytes, model.waves(Resource::Lds, allocation.ldsBytes));
    if (const uint32_t waves = model.inWholeGroups(occupancy.waves); waves < occupancy.waves)
        add(Resource::GroupSize, allocation.groupItems, waves);

    uint32_t wanted = occupancy.waves + 1;
    while (wanted <= occupancy.mostWaves && model.inWholeGroups(wanted) <= occupancy.waves) ++wanted;
    for (ResourceLimit& limit : occupancy.limits) {
        if (wanted > occupancy.mostWaves || limit.waves >= wanted || limit.resource == Resource::GroupSize) continue;
        uint32_t enough = 0;
        for (uint32_t step = 1u << 20; step > 0; step /= 2)
            if (model.waves(limit.resource, enough + step) >= wanted) enough += step;
        limit.amountForOneMore = enough;
    }
    return occupancy;
}

std::string_view nameOf(Resource resource, Generation generation) {
    constexpr std::string_view kNames[] = {"wave slots", "VGPRs", "SGPRs", "LDS", "group size"};
    return resource == Resource::Vgprs && generation < Gfx6 ? "GPRs" : kNames[size_t(resource)];
}

}  // namespace gpuscope::decode
