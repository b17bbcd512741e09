#include "decode/texel/picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace gpuscope::decode {
namespace {

void requireBytes(const Picture& picture) {
    if (const uint64_t needed = picture.format.bytesOf(picture.width, picture.height); picture.bytes.size() < needed)
        throw std::runtime_error(fmt::format("{}x{} pixels of {} take {} bytes, but there are {}", picture.width,
                                             picture.height, picture.format.name, needed, picture.bytes.size()));
}

// Calls visit(pixel's index, its fields).
template <class Visit>
void forEachPixel(const Picture& picture, const Visit& visit) {
    requireBytes(picture);
    const TexelFormat& format = picture.format;
    const size_t columns = (picture.width + format.blockWidth - 1) / format.blockWidth;
    std::vector<Rgba> row(columns * format.blockWidth * format.blockHeight);
    for (uint32_t top = 0; top < picture.height; top += format.blockHeight) {
        decodeElements(format, picture.bytes.data() + format.bytesOf(picture.width, top), row);
        const Rgba* fields = row.data();
        for (uint32_t left = 0; left < picture.width; left += format.blockWidth)
            for (uint32_t y = top; y < top + format.blockHeight; ++y)
                for (uint32_t x = left; x < left + format.blockWidth; ++x, ++fields)
                    if (x < picture.width && y < picture.height) visit(size_t{y} * picture.width + x, *fields);
    }
}

// Which of the format's fields each of the screen's channels shows.
Swizzle displaySwizzle(const TexelFormat& format, std::array<bool, 4> shown) {
    if (format.hasDepth || format.hasStencil) shown = {shown[0], !shown[0] && shown[1], false, false};
    const auto colours = std::count(shown.begin(), shown.begin() + 3, true);
    const Channel alpha = shown[3] && colours ? format.swizzle[3] : Channel::One;
    if (const auto* first = std::ranges::find(shown, true); colours <= 1 && first != shown.end()) {
        const Channel grey = format.swizzle[size_t(first - shown.begin())];
        return {grey, grey, grey, alpha};
    }
    const auto colour = [&](size_t i) { return shown[i] ? format.swizzle[i] : Channel::Zero; };
    return {colour(0), colour(1), colour(2), alpha};
}

uint8_t shade(double value, const ValueRange& range) {
    const double part = (value - range.low) / (range.high - range.low);
    return part > 0 ? uint8_t(std::lround(std::min(part, 1.0) * 255)) : 0;
}

bool isBytewise(const TexelFormat& format) {
    return format.packing == Packing::Plain && std::ranges::all_of(format.fields, [](const TexelField& field) {
               return !field.bits || (field.bits == 8 && field.shift % 8 == 0);
           });
}

bool sameNumbers(const TexelField& a, const TexelField& b) {
    const auto plain = [](TexelNumber number) { return number == TexelNumber::Srgb ? TexelNumber::Unorm : number; };
    return a.bits == b.bits && plain(a.number) == plain(b.number);
}

// For each field of `to`, what it takes from the other format; nothing where no channel selects it.
std::array<std::optional<Channel>, 4> sourcesOf(const TexelFormat& from, const TexelFormat& to) {
    std::array<std::optional<Channel>, 4> sources;
    for (size_t channel = 4; channel-- > 0;)
        if (to.swizzle[channel] <= Channel::W &&
            (from.swizzle[channel] <= Channel::W || !sources[size_t(to.swizzle[channel])]))
            sources[size_t(to.swizzle[channel])] = from.swizzle[channel];
    return sources;
}

std::string_view withoutNumber(std::string_view name) {
    // The hardware has one BC1, and reads its alpha or not.
    return name.starts_with("BC1_") ? "BC1" : name.substr(0, name.rfind('_'));
}

}  // namespace

Rgba texelValue(const Picture& picture, uint32_t x, uint32_t y) {
    requireBytes(picture);
    if (x >= picture.width || y >= picture.height)
        throw std::runtime_error(
            fmt::format("{},{} is outside a picture of {}x{}", x, y, picture.width, picture.height));
    const TexelFormat& format = picture.format;
    const uint64_t at =
        format.bytesOf(picture.width, y - y % format.blockHeight) + format.bytesOf(x - x % format.blockWidth, 1);
    return swizzled(linearFields(format, &picture.bytes[at], x, y), format.swizzle);
}

std::vector<float> texelValues(const Picture& picture) {
    requireBytes(picture);
    std::vector<float> values(size_t{picture.width} * picture.height * 4);
    forEachPixel(picture, [&](size_t pixel, const Rgba& fields) {
        std::ranges::copy(swizzled(linearised(picture.format, fields), picture.format.swizzle), &values[pixel * 4]);
    });
    return values;
}

ValueRange rangeOf(const Picture& picture) {
    const Swizzle shown = displaySwizzle(picture.format, DisplayOptions{}.channels);
    ValueRange range{INFINITY, -INFINITY};
    forEachPixel(picture, [&](size_t, const Rgba& fields) {
        for (size_t i = 0; i < 3; ++i)
            if (shown[i] <= Channel::W && std::isfinite(fields[size_t(shown[i])]))
                range = {std::min(range.low, fields[size_t(shown[i])]), std::max(range.high, fields[size_t(shown[i])])};
    });
    return range.low <= range.high ? range : ValueRange{};
}

ValueRange defaultRange(const Picture& picture) {
    const TexelFormat& format = picture.format;
    if (format.name.ends_with("_SNORM")) return {-1, 1};
    if (!format.isInteger() && !format.hasDepth) return {};
    const ValueRange own = rangeOf(picture);
    return own.low < own.high ? own : ValueRange{std::min(own.low, 0.0), std::max(own.high, 1.0)};
}

std::vector<uint8_t> displayPixels(const Picture& picture, const DisplayOptions& options) {
    requireBytes(picture);
    const TexelFormat& format = picture.format;
    const Swizzle shown = displaySwizzle(format, options.channels);
    const auto shadeOf = [&](const Rgba& fields, size_t channel) {
        if (shown[channel] > Channel::W) return uint8_t(shown[channel] == Channel::One ? 255 : 0);
        return shade(fields[size_t(shown[channel])], channel < 3 ? options.range : ValueRange{});
    };
    std::vector<uint8_t> pixels(size_t{picture.width} * picture.height * 4);
    if (!isBytewise(format)) {
        forEachPixel(picture, [&](size_t pixel, const Rgba& fields) {
            for (size_t channel = 0; channel < 4; ++channel) pixels[pixel * 4 + channel] = shadeOf(fields, channel);
        });
        return pixels;
    }
    // Most pictures are of bytes, and each byte's shade can be looked up.
    std::array<std::array<uint8_t, 256>, 4> shades{};
    std::array<Rgba, 1> fields{};
    for (unsigned value = 0; value < 256; ++value) {
        std::array<std::byte, 16> element{};
        element.fill(std::byte(value));
        decodeElements(format, element.data(), fields);
        for (size_t channel = 0; channel < 4; ++channel) shades[channel][value] = shadeOf(fields[0], channel);
    }
    std::array<size_t, 4> places{};
    for (size_t channel = 0; channel < 4; ++channel)
        if (shown[channel] <= Channel::W) places[channel] = format.fields[size_t(shown[channel])].shift / 8;
    const std::byte* element = picture.bytes.data();
    const size_t step = format.bytesPerElement;
    for (uint8_t *out = pixels.data(), *end = out + pixels.size(); out != end; element += step)
        for (size_t channel = 0; channel < 4; ++channel) *out++ = shades[channel][uint8_t(element[places[channel]])];
    return pixels;
}

Converted convert(const Picture& picture, const TexelFormat& to) {
    requireBytes(picture);
    const TexelFormat& from = picture.format;
    const uint32_t size = to.bytesPerElement;
    Converted result{std::vector<std::byte>(to.bytesOf(picture.width, picture.height)), (1U << size) - 1};
    const auto sources = sourcesOf(from, to);
    bool same = from.packing == to.packing && from.bytesPerElement == size;
    if (to.packing == Packing::Plain) {
        Element known = 0;
        for (size_t f = 0; f < 4; ++f) {
            const TexelField& field = to.fields[f];
            if (!field.bits || !sources[f]) continue;
            if (sources[f] <= Channel::W) known |= maskOf(field);
            same = same && sources[f] <= Channel::W && sameNumbers(from.fields[size_t(*sources[f])], field) &&
                   from.fields[size_t(*sources[f])].shift == field.shift;
        }
        for (uint32_t byte = 0; byte < size; ++byte)
            if (uint8_t(known >> 8 * byte) != 0xff) result.knownBytes &= ~(1U << byte);
    } else if (to.packing != Packing::SharedExponent && (!same || withoutNumber(from.name) != withoutNumber(to.name))) {
        throw std::runtime_error(fmt::format("{} cannot be encoded as {}", from.name, to.name));
    }
    if (same) {
        std::copy_n(picture.bytes.begin(), result.bytes.size(), result.bytes.begin());
        return result;
    }
    forEachPixel(picture, [&](size_t pixel, const Rgba& fields) {
        const auto source = [&](size_t f) { return sources[f].value_or(Channel::Zero); };
        const Element element = packFields(to, swizzled(fields, {source(0), source(1), source(2), source(3)}));
        std::memcpy(&result.bytes[pixel * size], &element, size);
    });
    return result;
}

}  // namespace gpuscope::decode
