#include "inspect/image/infer_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "inspect/files.h"
#include "inspect/image/image_file.h"
#include "inspect/image/plugins.h"

namespace gpuscope::inspect {
namespace {

using namespace decode;

constexpr uint32_t kMaxTestSide = 4096;

TiledSurface linearSurface(Parameters given) {
    given["mode"] = "linear";
    given.erase("device");
    return applyParameters(given);
}

Surface shapeOf(const TiledSurface& linear) {
    const Extent elements = linear.layout().levels[0].size;
    if (elements.depth > 1) throw std::runtime_error("the picture must have one slice");
    return {.bytesPerElement = linear.surface.bytesPerElement,
            .width = elements.width,
            .height = elements.height,
            .pitch = linear.surface.pitch,
            .paddedHeight = linear.surface.paddedHeight};
}

std::vector<std::byte> makeTestPicture(const Surface& shape) {
    if (std::max(shape.width, shape.height) > kMaxTestSide)
        throw std::runtime_error(fmt::format("the test picture has at most {0}x{0} elements", kMaxTestSide));
    return testPicture(shape.width, shape.height, shape.bytesPerElement);
}

Inference infer(const Parameters& given, const Surface& shape, std::span<const std::byte> picture,
                std::span<const std::byte> raw) {
    std::vector<Chip> chips;
    std::vector<BlockTiling> tilings;
    if (const auto device = given.find("device"); device != given.end())
        chips = {chipNamed(device->second)};
    else
        std::ranges::copy_if(allChips(), std::back_inserter(chips),
                             [](const Chip& chip) { return chip.addressing.known; });
    for (const GpuscopeTiling* tiling : loadedPlugins().tilings)
        if (const std::optional<BlockTiling> found = pluginTiling(tiling->name, shape.bytesPerElement))
            tilings.push_back(*found);
    return inferTiling(shape, picture, raw, chips, tilings);
}

}  // namespace

TexelFormat plainFormat(uint32_t bytesPerElement) {
    constexpr std::string_view kNames[] = {"L8_UNORM",        "R8G8_UNORM",        "R8G8B8_UNORM",
                                           "R8G8B8A8_UNORM",  "R16G16B16_UNORM",   "R16G16B16A16_UNORM",
                                           "R32G32B32_FLOAT", "R32G32B32A32_FLOAT"};
    for (const std::string_view name : kNames)
        if (const std::optional<TexelFormat> format = formatNamed(name); format->bytesPerElement == bytesPerElement)
            return *format;
    throw std::runtime_error(fmt::format("no format has elements of {} bytes", bytesPerElement));
}

void writeTestPicture(const Parameters& given, const std::string& path) {
    const Surface shape = shapeOf(linearSurface(given));
    const ImageFileKind kind = imageFileKind(path);
    if (kind != ImageFileKind::Raw &&
        (kind != ImageFileKind::Png || (shape.bytesPerElement != 4 && shape.bytesPerElement != 1)))
        throw std::runtime_error(
            "the test picture must keep every bit: write it as .raw, or as .png for elements of 1 or 4 bytes");
    const std::vector<std::byte> bytes = makeTestPicture(shape);
    writeImage(path, {plainFormat(shape.bytesPerElement), shape.width, shape.height, 1, bytes});
}

InferredLayout inferLayout(const Parameters& given, const std::optional<std::string>& picture,
                           std::span<const std::byte> raw) {
    Parameters sized = given;
    std::optional<MappedFile> file;
    const std::optional<Rgba8Image> png = picture ? decodePng(file.emplace(*picture).bytes()) : std::nullopt;
    if (png) sized.insert({{"width", std::to_string(png->width)}, {"height", std::to_string(png->height)}});
    InferredLayout result{linearSurface(sized)};
    const Surface shape = shapeOf(result.linear);

    std::vector<std::byte> known;
    if (png)
        known = convert(png->picture(), given.contains("format") ? texelFormatNamed(given.at("format"))
                                                                 : plainFormat(shape.bytesPerElement))
                    .bytes;
    else if (file)
        known.assign(file->bytes().begin(), file->bytes().end());
    else
        known = makeTestPicture(shape);
    result.inference = infer(given, shape, known, raw);
    const size_t sightings = result.inference.sightings;
    const auto failed = [&] { return !result.inference.solved && result.inference.known.empty(); };
    // Many drivers keep RGBA as BGRA.
    result.swapsRedAndBlue = failed() && shape.bytesPerElement == 4 && !given.contains("format");
    if (result.swapsRedAndBlue) {
        for (size_t i = 0; i + 2 < known.size(); i += 4) std::swap(known[i], known[i + 2]);
        result.inference = infer(given, shape, known, raw);
    }
    if (failed())
        result.whyNone = sightings < 16
                             ? "hardly any element of the picture is in exactly one place in the raw bytes: they are "
                               "compressed, of another format or of another picture, or the picture has too few colours"
                             : "elements of the picture are in the raw bytes, but no tiling puts them all in place: "
                               "check the size, the pitch and --skip, and try a picture of several blocks";
    return result;
}

}  // namespace gpuscope::inspect
