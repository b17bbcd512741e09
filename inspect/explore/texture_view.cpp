#include "inspect/explore/texture_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "decode/text.h"
#include "decode/tiling/copy.h"
#include "inspect/image/infer_layout.h"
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
    ShownPicture shown{.pixels = {slice.width, slice.height},
                       .bottomUp = picture.image.bottomUp != options.flips,
                       .display = {options.range ? *options.range : defaultRange(slice), options.channels},
                       .values = summarise(slice)};
    const std::vector<uint8_t> pixels = displayPixels(slice, shown.display);
    shown.pixels.bytes.assign(std::as_bytes(std::span(pixels)).begin(), std::as_bytes(std::span(pixels)).end());
    shown.values.notFinite = markNotFinite(slice, shown.pixels);
    if (placement) addOverlay(shown, *placement, options);
    shown.level = std::move(picture);
    shown.isReplayed = true;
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

Parameters layoutWords(std::string_view words, std::initializer_list<std::string_view> others) {
    Parameters parameters;
    for (std::string_view word : text::split(words, ' ')) {
        std::string key = text::lowerCase(text::takeUntil(word, '=')), value(word);
        std::ranges::replace(key, '-', '_');
        std::ranges::replace(value, ',', ' ');
        if (key == "size") {
            for (const char* side : {"width", "height", "depth"})
                if (!word.empty()) parameters[side] = text::takeUntil(word, 'x');
        } else if (key == "format" || text::isAnyOf(key, others) ||
                   std::ranges::count(parameterKeys(), key, &ParameterKey::name)) {
            parameters[key] = value;
        } else {
            throw std::runtime_error(fmt::format("'{}' is neither 'format' nor a parameter of a layout", key));
        }
    }
    if (parameters.contains("format")) {
        const TexelFormat format = texelFormatNamed(parameters["format"]);
        parameters.insert({{"bpe", std::to_string(format.bytesPerElement)},
                           {"texel_block", std::to_string(format.blockWidth)},
                           {"texel_block_height", std::to_string(format.blockHeight)}});
    }
    return parameters;
}

Placement reinterpreted(Placement placement, const Parameters& changes) {
    placement.described = applyParameters(changes, placement.described, pluginTiling);
    placement.layout = placement.described.layout();
    const Surface& surface = placement.described.surface;
    const uint32_t bytes = placement.layout.levels[0].planeBytes();
    if (changes.contains("format"))
        placement.format = texelFormatNamed(changes.at("format"));
    else if (bytes != placement.format.bytesPerElement)
        placement.format = plainFormat(bytes);
    if (bytes != placement.format.bytesPerElement || surface.blockWidth != placement.format.blockWidth)
        throw std::runtime_error("the format and the layout have elements of different sizes");
    if (placement.layout.size > kMaxTextureMemory) throw std::runtime_error("that layout is too large to show");
    return placement;
}

ApiPicture pictureOf(Image shape, std::vector<std::byte> bytes) {
    const auto contents = std::make_shared<const replay::Contents>(replay::Contents{.bytes = std::move(bytes)});
    shape.bytes = contents->bytes;
    return {std::move(shape), contents};
}

ShownPicture showFromMemory(const Placement& placement, const TextureMemory& memory, const ViewOptions& options) {
    const std::optional<Texel> corner = elementAt(placement, options, 0, 0);
    if (!corner) throw std::runtime_error("the layout has no such level and layer");
    const Level& level = placement.layout.levels[corner->level];
    // Another layout may reach past the memory that there is.
    std::optional<TextureMemory> widened;
    if (memory.bytes.size() < level.end()) {
        widened.emplace(memory).bytes.resize(level.end());
        widened->origins.resize(level.end(), ByteOrigin::Unknown);
    }
    const TextureMemory& tiled = widened ? *widened : memory;
    TextureMemory linear{std::vector<std::byte>(level.linearBytes()), std::vector<ByteOrigin>(level.linearBytes())};
    detile(level, tiled.bytes, linear.bytes);
    detile(level, std::as_bytes(std::span(tiled.origins)), std::as_writable_bytes(std::span(linear.origins)));

    // The layers of the chosen sample, from the API's first.
    const TexelFormat& format = placement.format;
    const uint64_t planeBytes = uint64_t{level.size.width} * level.size.height * level.planeBytes();
    const auto planeAt = [&](uint64_t slice) { return (slice * level.samples + corner->sample) * planeBytes; };
    std::vector<std::byte> layers;
    bool hasGaps = false;
    for (uint32_t slice = placement.firstLayer; slice < level.size.depth; ++slice) {
        const std::span plane = std::span(linear.bytes).subspan(planeAt(slice), planeBytes);
        layers.insert(layers.end(), plane.begin(), plane.end());
        hasGaps |= !std::ranges::all_of(std::span(linear.origins).subspan(planeAt(slice), planeBytes), isKnown);
    }
    const Image shape{format, level.size.width * format.blockWidth, level.size.height * format.blockHeight,
                      level.size.depth - placement.firstLayer};
    ShownPicture shown = showPicture(pictureOf(shape, std::move(layers)), {}, options);
    shown.isReplayed = false;
    shown.hasGaps = hasGaps;
    if (hasGaps) {
        shown.pixels = memoryPicture(placement, linear, {planeAt(corner->slice), level.size.width, level.size.height},
                                     shown.display);
        markNotFinite(shown.level.image.slice(options.layer), shown.pixels);
    }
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
