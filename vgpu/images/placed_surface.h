// A surface at its place in GPU memory, with the tables that make an element's address a few look-ups.
#pragma once

#include "decode/tiling/layout.h"

namespace gpuscope::vgpu {

class PlacedSurface {
public:
    PlacedSurface() = default;
    // `address` may hold swizzle bits, as a base register does.
    PlacedSurface(const decode::Chip& chip, decode::Surface surface, decode::GpuAddress address) {
        base_ = uint64_t(decode::splitBaseSwizzle(chip, surface, address));
        levels_ = decode::layoutOf(chip, surface).levels;
        for (const decode::Level& level : levels_) shares_.emplace_back(level);
    }
    PlacedSurface(const decode::Level& level, decode::GpuAddress address)
        : base_(uint64_t(address)), levels_{level}, shares_{decode::ShareTables(level)} {}

    const std::vector<decode::Level>& levels() const { return levels_; }

    bool holds(const decode::Texel& at) const {
        if (at.level >= levels_.size()) return false;
        const decode::Level& level = levels_[at.level];
        return at.x < level.size.width && at.y < level.size.height && at.slice < level.size.depth &&
               at.sample < level.samples;
    }

    // Of an element that it holds.
    uint64_t addressOf(const decode::Texel& at) const {
        const decode::ShareTables& shares = shares_[at.level];
        return base_ + levels_[at.level].offsetAt(shares.x[at.x] + shares.y[at.y] + shares.z[at.slice] +
                                                  shares.sample[at.sample]);
    }

private:
    uint64_t base_ = 0;
    std::vector<decode::Level> levels_;
    std::vector<decode::ShareTables> shares_;
};

}  // namespace gpuscope::vgpu
