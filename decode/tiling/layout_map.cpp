#include "decode/tiling/layout_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace gpuscope::decode {
namespace {

constexpr uint64_t kMaxPixels = 1 << 26;

void paint(std::byte* pixel, double turn, double brightness) {
    for (int channel = 0; channel < 3; ++channel) {
        const double distance = std::abs(std::remainder(turn * 6 - 2 * channel, 6));
        pixel[channel] = std::byte(std::lround(255 * brightness * (0.3 + 0.7 * std::clamp(2 - distance, 0.0, 1.0))));
    }
    pixel[3] = std::byte{255};
}

}  // namespace

std::vector<std::byte> layoutMap(const Level& level, MapColour colour, const MapRegion& region) {
    const BitRange channel = colour == MapColour::Pipe ? level.pipe : level.bank;
    if (colour != MapColour::Offset && !channel.count)
        throw std::runtime_error(
            fmt::format("{} does not choose a {}", level.mode, colour == MapColour::Pipe ? "pipe" : "bank"));
    const uint64_t width = uint64_t{region.width} * region.scale;
    const uint64_t height = uint64_t{region.height} * region.scale;
    if (!width || !height || width > kMaxPixels / height)
        throw std::runtime_error(
            fmt::format("a map of {}x{} pixels is empty or too large; the limit is 2^26", width, height));

    const ShareTables tables(level);
    const AxisShare plane = tables.z.at(region.slice) + tables.sample.at(region.sample);
    const bool linear = level.equation.empty();
    std::vector<std::byte> pixels(width * height * 4);
    for (uint64_t y = 0; y < height; ++y) {
        for (uint64_t x = 0; x < width; ++x) {
            const AxisShare sum = plane + tables.y.at(y / region.scale) + tables.x.at(x / region.scale);
            const auto onBorder = [&](const Extent& tile) {
                return !linear && (x % (uint64_t{tile.width} * region.scale) == 0 ||
                                   y % (uint64_t{tile.height} * region.scale) == 0);
            };
            double turn = linear ? double(sum.blocks % level.rowStride) / double(level.rowStride)
                                 : std::ldexp(double(sum.bits), -int(level.equation.size()));
            double brightness = 1;
            if (colour != MapColour::Offset) {
                // Sixteen hues are hard to tell apart, so neighbours differ in brightness too.
                turn = std::ldexp(channel.of(level.offsetAt(sum)), -int(channel.count));
                brightness = channel.count > 3 && channel.of(level.offsetAt(sum)) % 2 ? 0.75 : 1;
            }
            paint(&pixels[(y * width + x) * 4], turn * (colour == MapColour::Offset ? 0.8 : 1),
                  onBorder(level.block)       ? 0
                  : onBorder(level.microTile) ? 0.7 * brightness
                                              : brightness);
        }
    }
    return pixels;
}

}  // namespace gpuscope::decode
