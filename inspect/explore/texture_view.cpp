#include "inspect/explore/texture_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "decode/text.h"
#include "decode/tiling/copy.h"
#include "inspect/image/plugins.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

ValueSummary summarise(Picture picture) {
    picture.format = picture.format.asSrgb(false);
    ValueSummary summary{.range = rangeOf(picture)};
    const double last = double(summary.histogram.size() - 1), width = summary.range.high - summary.range.low;
    const size_t channels = picture.format.hasDepth || picture.format.hasStencil ? 1 : 3;
    for (uint32_t y = 0; y < picture.height; y += (picture.height + 255) / 256) {
        for (uint32_t x = 0; x < picture.width; x += (picture.width + 255) / 256) {
            const Rgba value = texelValue(picture, x, y);
            for (double channel : std::span(value).first(channels)) {
                const double share = width > 0 ? (channel - summary.range.low) / width : 0;
                if (share >= 0 && share <= 1) ++summary.histogram[size_t(std::lround(share * last))];
            }
        }
    }
    return summary;
}

uint64_t markNotFinite(const Picture& picture, Rgba8Image& pixels) {
    if (picture.format.packing != Packing::Plain || picture.format.fields[0].number != TexelNumber::Float) return 0;
    uint64_t count = 0;
    const uint64_t rowBytes = picture.format.bytesOf(picture.width, 1);
    for (uint32_t y = 0; y < picture.height; ++y) {
        const std::vector<float> row =
            texelValues({picture.format, picture.width, 1, picture.bytes.subspan(y * rowBytes)});
        for (size_t x = 0; x < picture.width; ++x) {
            if (std::ranges::all_of(std::span(row).subspan(4 * x, 4), [](float v) { return std::isfinite(v); }))
                continue;
            const std::array<uint8_t, 4> mark{255, uint8_t((x + y) % 2 ? 220 : 0), 0, 255};
            std::memcpy(&pixels.bytes[4 * (size_t{y} * picture.width + x)], mark.data(), mark.size());
            ++count;
        }
    }
    return count;
}

void blendMap(Rgba8Image& pixels, const Placement& placement, const ViewOptions& options) {
    const std::optional<Texel> corner = elementAt(placement, options, 0, 0);
    if (!corner) throw std::runtime_error("the descriptor does not cover this level and layer");
    const Level& level = placement.layout.levels[corner->level];
    const MapRegion region{level.size.width, level.size.height, corner->slice, corner->sample};
    const std::vector<std::byte> map = layoutMap(level, *options.overlay, region);
    const TexelFormat& format = placement.format;
    for (size_t y = 0; y < std::min(pixels.height, region.height * format.blockHeight); ++y) {
        for (size_t x = 0; x < std::min(pixels.width, region.width * format.blockWidth); ++x) {
            std::byte* pixel = &pixels.bytes[4 * (y * pixels.width + x)];
            const std::byte* colour = &map[4 * (y / format.blockHeight * region.width + x / format.blockWidth)];
            // The picture gives only the shading, so that each hue has one meaning.
            const int shade = 640 + (int(pixel[0]) + int(pixel[1]) + int(pixel[2])) / 2;
            for (int channel = 0; channel < 3; ++channel)
                pixel[channel] = std::byte(int(colour[channel]) * shade >> 10);
            pixel[3] = std::byte{255};
        }
    }
}

void addOverlay(ShownPicture& shown, const Placement& placement, const ViewOptions& options) {
    try {
        if (options.overlay) blendMap(shown.pixels, placement, options);
    } catch (const std::runtime_error& error) {
        shown.note = error.what();
    }
}

}  // namespace

ShownPicture showPicture(ApiPicture picture, const std::optional<Placement>& placement, const ViewOptions& options) {
    const Picture slice = picture.image.slice(options.layer);
    ShownPicture shown{
        .pixels = {slice.width, slice.height},
        .bottomUp = (picture.image.bottomUp || picture.contents->resource.id.starts_with("window:")) != options.flips,
        .display = {options.range ? *options.range : defaultRange(slice), options.channels},
        .values = summarise(slice)};
    const std::vector<uint8_t> pixels = displayPixels(slice, shown.display);
    shown.pixels.bytes.assign(std::as_bytes(std::span(pixels)).begin(), std::as_bytes(std::span(pixels)).end());
    shown.values.notFinite = markNotFinite(slice, shown.pixels);
    if (placement) addOverlay(shown, *placement, options);
    shown.api = std::move(picture);
    return shown;
}

PictureDifference differenceOf(const Picture& first, const Picture& second) {
    if (first.width != second.width || first.height != second.height)
        throw std::runtime_error(
            fmt::format("one is {}x{} and the other {}x{}", first.width, first.height, second.width, second.height));
    const std::vector<float> a = texelValues(first), b = texelValues(second);
    std::vector<double> distances(a.size() / 4);
    PictureDifference result{.pixels = {first.width, first.height}};
    for (size_t i = 0; i < a.size(); ++i) {
        if (a[i] == b[i] || (std::isnan(a[i]) && std::isnan(b[i]))) continue;
        const double distance = std::abs(double(a[i]) - b[i]);
        distances[i / 4] = std::max(distances[i / 4], std::isnan(distance) ? INFINITY : distance);
        result.largest = std::max(result.largest, distances[i / 4]);
    }
    const std::vector<uint8_t> plain = displayPixels(first, {defaultRange(first)});
    for (size_t i = 0; i < distances.size(); ++i) {
        const auto dim = std::byte((plain[4 * i] + plain[4 * i + 1] + plain[4 * i + 2]) / 12), full = std::byte{255};
        const double share = distances[i] < result.largest ? distances[i] / result.largest : 1;
        const auto pixel = distances[i] > 0 ? std::array{full, std::byte(255 * share), std::byte{}, full}
                                            : std::array{dim, dim, dim, full};
        result.pixels.bytes.insert(result.pixels.bytes.end(), pixel.begin(), pixel.end());
        result.count += distances[i] > 0;
    }
    return result;
}

Placement reinterpreted(Placement placement, std::string_view changes) {
    Parameters parameters;
    for (std::string_view word : text::split(changes, ' ')) {
        if (word.empty()) continue;
        const std::string_view key = text::takeUntil(word, '=');
        if (key == "format") {
            placement.format = texelFormatNamed(word);
            Surface& surface = placement.described.surface;
            surface.bytesPerElement = placement.format.bytesPerElement;
            surface.blockWidth = placement.format.blockWidth;
            surface.blockHeight = placement.format.blockHeight;
        } else if (std::ranges::count(parameterKeys(), key, &ParameterKey::name)) {
            parameters[std::string(key)] = word;
        } else {
            throw std::runtime_error(fmt::format("'{}' is neither 'format' nor a parameter of a layout", key));
        }
    }
    placement.described = applyParameters(parameters, placement.described, pluginTiling);
    placement.layout = placement.described.layout();
    if (placement.layout.levels[0].planeBytes() != placement.format.bytesPerElement)
        throw std::runtime_error("to change the size of an element, name a format of that size");
    if (placement.layout.size > kMaxTextureMemory) throw std::runtime_error("that layout is too large to show");
    return placement;
}

ShownPicture showFromMemory(const Placement& placement, const TextureMemory& memory, const ViewOptions& options) {
    const std::optional<Texel> corner = elementAt(placement, options, 0, 0);
    if (!corner) throw std::runtime_error("the layout has no such level and layer");
    const Level& level = placement.layout.levels[corner->level];
    TextureMemory tiled = memory;
    tiled.bytes.resize(level.end());
    tiled.origins.resize(level.end(), ByteOrigin::Unknown);
    TextureMemory linear{std::vector<std::byte>(level.linearBytes()), std::vector<ByteOrigin>(level.linearBytes())};
    detile(level, tiled.bytes, linear.bytes);
    detile(level, std::as_bytes(std::span(tiled.origins)), std::as_writable_bytes(std::span(linear.origins)));

    const uint64_t planeBytes = uint64_t{level.size.width} * level.size.height * level.planeBytes();
    const MemoryWindow window{(uint64_t{corner->slice} * level.samples + corner->sample) * planeBytes, level.size.width,
                              level.size.height};
    ShownPicture shown{.bottomUp = options.flips, .display = {options.range.value_or(ValueRange{}), options.channels}};
    shown.pixels = memoryPicture(placement, linear, window, shown.display);
    addOverlay(shown, placement, options);
    return shown;
}

std::optional<Texel> elementAt(const Placement& placement, const ViewOptions& options, uint32_t x, uint32_t y) {
    return placement.inLayout({x / placement.format.blockWidth, y / placement.format.blockHeight, options.layer,
                               options.level, uint32_t(std::max(options.sample, 0))});
}

std::vector<uint64_t> microTileOffsets(const Layout& layout, const Texel& element) {
    const Level& level = layout.levels[element.level];
    const uint32_t left = element.x - element.x % level.microTile.width;
    const uint32_t top = element.y - element.y % level.microTile.height;
    std::vector<uint64_t> offsets;
    Texel other = element;
    for (other.y = top; other.y < std::min(top + level.microTile.height, level.size.height); ++other.y)
        for (other.x = left; other.x < std::min(left + level.microTile.width, level.size.width); ++other.x)
            offsets.push_back(layout.offsetOf(other));
    return offsets;
}

}  // namespace gpuscope::inspect
