// `gpuscope tile infer`
#include <fmt/core.h>

#include <memory>

#include "app/cli/output/layout_output.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/tile/tile.h"
#include "inspect/files.h"
#include "inspect/image/infer_layout.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

struct Arguments {
    SurfaceOptions surface;
    std::optional<std::string> raw;
    std::optional<std::string> picture;
    std::optional<std::string> writePicture;
    std::optional<std::string> output;
    std::string skip = "0";
    bool json = false;
};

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
    if (arguments.writePicture) {
        inspect::writeTestPicture(given, *arguments.writePicture);
        return kDone;
    }

    reportedPlugins();
    const inspect::MappedFile raw(*arguments.raw);
    const auto [linear, inference, swapped, reason] = inspect::inferLayout(
        given, arguments.picture, raw.bytes().subspan(parseNumber("--skip", arguments.skip, raw.bytes().size())));
    if (!reason.empty()) {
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
