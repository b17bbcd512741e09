// `gpuscope tile infer`
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "app/cli/output/layout_output.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/tile/tile.h"
#include "decode/tiling/infer.h"
#include "inspect/files.h"
#include "inspect/image/image_file.h"
#include "inspect/image/plugins.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

constexpr uint32_t kMaxTestSide = 4096;

struct Arguments {
    SurfaceOptions surface;
    std::optional<std::string> raw;
    std::optional<std::string> picture;
    std::optional<std::string> writePicture;
    std::optional<std::string> output;
    std::string skip = "0";
    bool json = false;
};

std::vector<std::byte> makeTestPicture(const Surface& shape) {
    if (std::max(shape.width, shape.height) > kMaxTestSide)
        throw std::runtime_error(fmt::format("the test picture has at most {0}x{0} elements", kMaxTestSide));
    return testPicture(shape.width, shape.height, shape.bytesPerElement);
}

void writeTestPicture(const std::string& path, const Surface& shape) {
    const inspect::ImageFileKind kind = inspect::imageFileKind(path);
    if (kind != inspect::ImageFileKind::Raw &&
        (kind != inspect::ImageFileKind::Png || (shape.bytesPerElement != 4 && shape.bytesPerElement != 1)))
        throw std::runtime_error(
            "the test picture must keep every bit: write it as .raw, or as .png for elements of 1 or 4 bytes");
    const std::vector<std::byte> bytes = makeTestPicture(shape);
    inspect::writeImage(path, {plainFormat(shape.bytesPerElement), shape.width, shape.height, 1, bytes});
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
    for (const GpuscopeTiling* tiling : reportedPlugins().tilings)
        if (const std::optional<BlockTiling> found = inspect::pluginTiling(tiling->name, shape.bytesPerElement))
            tilings.push_back(*found);
    return inferTiling(shape, picture, raw, chips, tilings);
}

void printInference(const Inference& inference, const Json& layout, bool swapped) {
    if (swapped) fmt::print("The raw bytes have red and blue exchanged.\n");
    if (inference.solved) {
        const BlockTiling& tiling = *inference.solved->tiling;
        fmt::print("Solved from the bytes alone: blocks of {}x{} elements, pitch {}\n  offset bits, from 0 up: {}\n",
                   tiling.blockWidth, tiling.blockHeight, inference.solved->surface.pitch,
                   formatEquation(tiling.equation));
        if (tiling.constant) fmt::print("  XORed with {:#x}\n", tiling.constant);
    } else {
        const Level level = inference.known[0].layout().levels[0];
        fmt::print(
            "The bytes alone give no equation: tiles are split, or the picture is smaller than a block. The first "
            "known mode has:\n"
            "  offset bits, from 0 up: {}\n",
            formatEquation(level.equation));
    }
    fmt::print("Known modes that reproduce the picture:{}\n", inference.known.empty() ? " none" : "");
    for (const TiledSurface& known : inference.known) fmt::print("  {}\n", parametersText(known));
    fmt::print("For `tile detile --layout`:\n{}\n", layout.dump());
}

int runInfer(const Arguments& arguments) {
    if (arguments.raw.has_value() == arguments.writePicture.has_value())
        throw std::runtime_error(
            "give either the raw bytes to solve, or --write-picture to make the picture to upload");
    const Parameters given = arguments.surface.parameters();
    Parameters plain = given;
    std::optional<inspect::MappedFile> pictureFile;
    std::optional<inspect::Rgba8Image> png;
    if (arguments.picture) png = inspect::decodePng(pictureFile.emplace(*arguments.picture).bytes());
    if (png) plain.insert({{"width", std::to_string(png->width)}, {"height", std::to_string(png->height)}});
    plain["mode"] = "linear";
    plain.erase("device");
    const TiledSurface linear = surfaceOf(plain);
    const Extent elements = linear.layout().levels[0].size;
    if (elements.depth > 1) throw std::runtime_error("the picture must have one slice");
    const Surface shape{.bytesPerElement = linear.surface.bytesPerElement,
                        .width = elements.width,
                        .height = elements.height,
                        .pitch = linear.surface.pitch,
                        .paddedHeight = linear.surface.paddedHeight};
    if (arguments.writePicture) {
        writeTestPicture(*arguments.writePicture, shape);
        return kDone;
    }

    std::vector<std::byte> picture;
    if (png)
        picture = convert(png->picture(), given.contains("format") ? inspect::texelFormatNamed(given.at("format"))
                                                                   : plainFormat(shape.bytesPerElement))
                      .bytes;
    else if (pictureFile)
        picture.assign(pictureFile->bytes().begin(), pictureFile->bytes().end());
    else
        picture = makeTestPicture(shape);
    const inspect::MappedFile rawFile(*arguments.raw);
    const std::span<const std::byte> raw =
        rawFile.bytes().subspan(parseNumber("--skip", arguments.skip, rawFile.bytes().size()));
    Inference inference = infer(given, shape, picture, raw);
    const size_t sightings = inference.sightings;
    const auto failed = [&] { return !inference.solved && inference.known.empty(); };
    // Many drivers keep RGBA as BGRA.
    const bool swapped = failed() && shape.bytesPerElement == 4 && !given.contains("format");
    if (swapped) {
        for (size_t i = 0; i < picture.size(); i += 4) std::swap(picture[i], picture[i + 2]);
        inference = infer(given, shape, picture, raw);
    }
    if (failed()) {
        const std::string_view reason =
            sightings < 16 ? "hardly any element of the picture is in exactly one place in the raw bytes: they are "
                             "compressed, of another format or of another picture, or the picture has too few colours"
                           : "elements of the picture are in the raw bytes, but no tiling puts them all in place: "
                             "check the size, the pitch and --skip, and try a picture of several blocks";
        arguments.json ? printJson({{"surface", nullptr}, {"reason", reason}})
                       : fmt::print("No tiling was found: {}.\n", reason);
        return kFoundSomething;
    }

    const TiledSurface& best = inference.known.empty() ? *inference.solved : inference.known[0];
    Json layout = parametersJson(best);
    if (swapped) layout["format"] = "B8G8R8A8_UNORM";
    if (given.contains("format"))
        layout.update(
            {{"format", given.at("format")}, {"width", linear.surface.width}, {"height", linear.surface.height}});
    if (arguments.output) {
        inspect::NewFile file(*arguments.output);
        file.write(std::as_bytes(std::span<const char>(layout.dump(2) + "\n")));
        file.finish();
    }
    Json known = Json::array();
    for (const TiledSurface& one : inference.known) known.push_back(parametersJson(one));
    if (arguments.json)
        printJson(
            {{"surface", layout},
             {"equation", formatEquation((inference.solved ? *inference.solved : best).layout().levels[0].equation)},
             {"solved", inference.solved ? parametersJson(*inference.solved) : Json()},
             {"known", known}});
    else
        printInference(inference, layout, swapped);
    return kDone;
}

}  // namespace

void declareTileInfer(const Command& tile) {
    const Command command = tile.subcommand("infer", "Find the tiling that a driver gave a known picture");
    const auto arguments = std::make_shared<Arguments>();
    command.option("DUMP", arguments->raw, "The bytes that the driver made of the picture");
    command
        .option("--picture", arguments->picture,
                "The known picture: a PNG, or bytes in linear order (default: the test picture)")
        .valueName("FILE");
    command
        .option("--write-picture", arguments->writePicture,
                "Write the test picture to upload, as .png or .raw, and stop")
        .valueName("FILE");
    command.option("-o,--output", arguments->output, "Also write the layout here").valueName("FILE");
    command.option("--skip", arguments->skip, "Bytes in the file before the surface").valueName("BYTES");
    command.flag("--json", arguments->json, "Print JSON");
    arguments->surface.declare(command, true);
    command.action([arguments] { return runInfer(*arguments); });
}

}  // namespace gpuscope::cli
