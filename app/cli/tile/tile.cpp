// `gpuscope tile`, and its `address` and `map`.
#include "app/cli/tile/tile.h"

#include <fmt/core.h>

#include <memory>

#include "app/cli/output/layout_output.h"
#include "decode/tiling/layout_map.h"
#include "inspect/image/image_file.h"
#include "inspect/image/infer_layout.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

struct AddressArguments {
    SurfaceOptions surface;
    std::vector<std::string> texels;
    std::vector<std::string> offsets;
    bool batch = false;
    bool json = false;
};

int runAddress(const AddressArguments& arguments) {
    if (arguments.batch) {
        if (!arguments.texels.empty() || !arguments.offsets.empty() || !arguments.surface.parameters().empty())
            throw std::runtime_error("--batch takes its surfaces and points from standard input, and no other option");
        return runAddressBatch();
    }
    const TiledSurface described = arguments.surface.resolve().surface;
    const Layout layout = described.layout();
    const auto describe = [&](const Texel& texel) {
        const Explanation explained = explain(layout, texel);
        if (!arguments.json) printExplanation(explained);
        return explanationJson(explained);
    };
    Json result = layoutJson(described, layout);
    if (!arguments.json) printLayout(described, layout);
    for (const std::string& texel : arguments.texels) result["texels"].push_back(describe(parseTexel(texel)));
    for (const std::string& offset : arguments.offsets)
        result["offsets"].push_back(
            offsetReport(layout, parseNumber("the offset", offset, UINT64_MAX), !arguments.json, "", describe));
    if (arguments.json) printJson(result);
    return kDone;
}

void declareAddress(const Command& tile) {
    const Command command =
        tile.subcommand("address", "Print a surface's layout, a texel's address, or the texel at an address");
    const auto arguments = std::make_shared<AddressArguments>();
    command.option("--at", arguments->texels, "Explain this texel; x and y count elements of its level")
        .valueName("X,Y[,SLICE[,LEVEL[,SAMPLE]]]");
    command.option("--offset", arguments->offsets, "Find the texel at this byte offset").valueName("BYTES");
    command.flag(
        "--batch", arguments->batch,
        "Read a JSON surface with \"points\" from each input line, and print a list of offsets for each, or null");
    command.flag("--json", arguments->json, "Print JSON");
    arguments->surface.declare(command);
    command.action([arguments] { return runAddress(*arguments); });
}

void declareMap(const Command& tile) {
    struct Arguments {
        SurfaceOptions surface;
        std::string output;
        std::string colour = "offset";
        Texel corner;
        uint32_t scale = 1;
    };
    const Command command =
        tile.subcommand("map", "Draw a layout, with each element coloured by its offset, pipe or bank");
    const auto arguments = std::make_shared<Arguments>();
    command.option("-o,--output", arguments->output, "The picture to write").valueName("FILE").required();
    command.option("--by", arguments->colour, "What the colour shows (default: the offset in the block)")
        .oneOf({"offset", "pipe", "bank"});
    command.option("--scale", arguments->scale, "Pixels along an element's side");
    command.option("--level", arguments->corner.level, "The mip level");
    command.option("--slice", arguments->corner.slice, "The slice or layer");
    command.option("--sample", arguments->corner.sample, "The sample");
    arguments->surface.declare(command);
    command.action([arguments] {
        const Layout layout = arguments->surface.resolve().surface.layout();
        layout.offsetOf(arguments->corner);
        const Level& level = layout.levels[arguments->corner.level];
        const MapColour colour = arguments->colour == "pipe"   ? MapColour::Pipe
                                 : arguments->colour == "bank" ? MapColour::Bank
                                                               : MapColour::Offset;
        const MapRegion region{level.size.width, level.size.height, arguments->corner.slice, arguments->corner.sample,
                               arguments->scale};
        const std::vector<std::byte> pixels = layoutMap(level, colour, region);
        inspect::writeImage(arguments->output, {inspect::plainFormat(4), region.width * region.scale,
                                                region.height * region.scale, 1, pixels});
        return kDone;
    });
}

}  // namespace

void declareTile(const Command& root) {
    const Command tile = root.subcommand("tile", "Work with tiled surfaces and raw dumps of them");
    declareAddress(tile);
    declareTileCopies(tile);
    declareTileInfer(tile);
    declareMap(tile);
}

}  // namespace gpuscope::cli
