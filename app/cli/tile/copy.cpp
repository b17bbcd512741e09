// `gpuscope tile detile` and `retile`.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/tile/tile.h"
#include "decode/tiling/copy.h"
#include "inspect/files.h"
#include "inspect/image/image_file.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

constexpr uint64_t kMaxRetiledBytes = uint64_t{4} << 30;

struct Arguments {
    SurfaceOptions surface;
    std::string input;
    std::string output;
    uint32_t level = 0;
    std::optional<uint32_t> slice;
    std::optional<uint32_t> sample;
    std::string skip = "0";
    std::optional<std::string> onto;
};

// The level's slices and samples, as the picture that the format makes of them.
inspect::Image imageOf(const SurfaceOptions::Described& described, const Level& level, uint32_t index,
                       std::span<const std::byte> bytes) {
    const Surface& surface = described.surface.surface;
    inspect::Image image{described.format,
                         level.size.width,
                         level.size.height,
                         level.size.depth * level.samples,
                         bytes,
                         surface.type == SurfaceType::Volume};
    if (described.format.blockWidth > 1) image.width = std::max(surface.width >> index, 1U);
    if (described.format.blockHeight > 1) image.height = std::max(surface.height >> index, 1U);
    return image;
}

int runDetile(const Arguments& arguments) {
    const SurfaceOptions::Described described = arguments.surface.resolve();
    const Surface& surface = described.surface.surface;
    const bool raw = inspect::imageFileKind(arguments.output) == inspect::ImageFileKind::Raw;
    if (const std::string names = namesOf(surface.metadata); !raw && !names.empty())
        throw std::runtime_error(
            fmt::format("the descriptor has {} switched on, so these bytes need not be pixels; "
                        "write them as .raw, or describe the surface by its parameters if it is decompressed",
                        names));
    if (!raw && surface.blockWidth != described.format.blockWidth)
        throw std::runtime_error("the surface is of compressed blocks; name their --format, or write them as .raw");
    const Layout layout = described.surface.layout();
    layout.offsetOf({0, 0, arguments.slice.value_or(0), arguments.level, arguments.sample.value_or(0)});
    const Level& level = layout.levels[arguments.level];

    const inspect::MappedFile input(arguments.input);
    const uint64_t skip = parseNumber("--skip", arguments.skip, input.bytes().size());
    if (input.bytes().size() - skip < level.end())
        throw std::runtime_error(fmt::format("{} has {} bytes{}, but level {} of this surface reaches to byte {}",
                                             arguments.input, input.bytes().size() - skip,
                                             skip ? " after those skipped" : "", arguments.level, level.end()));
    const auto linear = std::make_unique_for_overwrite<std::byte[]>(level.linearBytes());
    detile(level, input.bytes().subspan(skip), {linear.get(), level.linearBytes()});

    // The chosen slices and samples move to the front.
    const size_t planeBytes = level.linearBytes() / level.size.depth / level.samples;
    uint32_t kept = 0;
    for (uint32_t plane = 0; plane < level.size.depth * level.samples; ++plane) {
        if (plane / level.samples != arguments.slice.value_or(plane / level.samples) ||
            plane % level.samples != arguments.sample.value_or(plane % level.samples))
            continue;
        if (kept != plane) std::copy_n(&linear[plane * planeBytes], planeBytes, &linear[kept * planeBytes]);
        ++kept;
    }
    inspect::Image image = imageOf(described, level, arguments.level, {linear.get(), kept * planeBytes});
    image.depth = kept;
    inspect::writeImage(arguments.output, image);
    return kDone;
}

int runRetile(const Arguments& arguments) {
    const inspect::MappedFile input(arguments.input);
    const std::optional<inspect::Rgba8Image> png = inspect::decodePng(input.bytes());
    Parameters defaults;
    if (png) defaults = {{"width", std::to_string(png->width)}, {"height", std::to_string(png->height)}};
    const SurfaceOptions::Described described = arguments.surface.resolve(defaults);
    const Layout layout = described.surface.layout();
    layout.offsetOf({.level = arguments.level});
    const Level& level = layout.levels[arguments.level];
    if (layout.size > kMaxRetiledBytes)
        throw std::runtime_error(fmt::format("the surface has {} bytes; the limit is 4 GiB", layout.size));

    std::vector<std::byte> converted;
    if (png) {
        const inspect::Image wanted = imageOf(described, level, arguments.level, {});
        if (png->width != wanted.width || png->height != wanted.height * wanted.depth)
            throw std::runtime_error(fmt::format("{} has {}x{} pixels, but level {} takes {}x{}", arguments.input,
                                                 png->width, png->height, arguments.level, wanted.width,
                                                 wanted.height * wanted.depth));
        converted = convert(png->picture(), described.format).bytes;
    } else if (input.bytes().size() != level.linearBytes()) {
        throw std::runtime_error(fmt::format("{} is no PNG, and has {} bytes where level {} has {}", arguments.input,
                                             input.bytes().size(), arguments.level, level.linearBytes()));
    }
    std::vector<std::byte> tiled;
    if (arguments.onto) {
        const inspect::MappedFile start(*arguments.onto);
        tiled.assign(start.bytes().begin(), start.bytes().end());
    }
    inspect::NewFile output(arguments.output);
    tiled.resize(std::max<size_t>(tiled.size(), layout.size));
    retile(level, png ? converted : input.bytes(), tiled);
    output.write(tiled);
    output.finish();
    return kDone;
}

}  // namespace

void declareTileCopies(const Command& tile) {
    const Command detile = tile.subcommand("detile", "Turn a raw dump of a tiled surface into a picture");
    const auto from = std::make_shared<Arguments>();
    detile.option("DUMP", from->input, "The surface's bytes, from its base address on").required();
    detile.option("-o,--output", from->output, "The picture: .png, .exr, .dds, or .raw for the bytes in linear order")
        .valueName("FILE")
        .required();
    detile.option("--level", from->level, "The mip level");
    detile.option("--slice", from->slice, "Only this slice or layer");
    detile.option("--sample", from->sample, "Only this sample");
    detile.option("--skip", from->skip, "Bytes in the file before the surface").valueName("BYTES");
    from->surface.declare(detile);
    detile.action([from] { return runDetile(*from); });

    const Command retile = tile.subcommand("retile", "Lay a picture out as a tiled surface");
    const auto to = std::make_shared<Arguments>();
    retile.option("PICTURE", to->input, "A PNG, or one level's bytes in linear order").required();
    retile.option("-o,--output", to->output, "The whole surface's bytes").valueName("FILE").required();
    retile.option("--level", to->level, "The mip level that the picture is");
    retile.option("--onto", to->onto, "Take padding and the other levels from this dump, in place of zeros")
        .valueName("FILE");
    to->surface.declare(retile);
    retile.action([to] { return runRetile(*to); });
}

}  // namespace gpuscope::cli
