#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "app/cli/json.h"
#include "app/cli/output/plugin_output.h"
#include "app/cli/tile/tile.h"
#include "decode/descriptors/descriptor.h"
#include "decode/dumps/dump.h"
#include "decode/text.h"
#include "inspect/image/infer_layout.h"
#include "inspect/image/plugins.h"
#include "inspect/input_file.h"

namespace gpuscope::cli {
namespace {

using namespace decode;

constexpr size_t kMaxLayoutBytes = 1 << 20;

// A layout file is an object of parameters, or the JSON of `tile address` or `tile infer`, which holds one.
Parameters readLayoutFile(const std::string& path) {
    Json object;
    try {
        const auto shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 3; };
        object = Json::parse(inspect::readTextFile(path, kMaxLayoutBytes), shallow);
    } catch (const Json::exception& error) {
        throw std::runtime_error(fmt::format("{} is not JSON: {:.200}", path, text::after(error.what(), "] ")));
    }
    if (object.contains("surface")) object = Json(object["surface"]);
    if (!object.is_object()) throw std::runtime_error(fmt::format("{} holds no layout, which is a JSON object", path));
    Parameters parameters;
    for (const auto& [key, value] : object.items())
        if (value.is_primitive() && !value.is_null())
            parameters[key] = value.is_string() ? value.get<std::string>() : value.dump();
    for (const auto& [key, value] : parameters)
        if (key != "format" && std::ranges::count(parameterKeys(), key, &ParameterKey::name) == 0)
            fmt::print(stderr, "gpuscope: {}: ignoring the unknown key '{:.40}'\n", path, key);
    return parameters;
}

Descriptor readDescriptor(const Chip& chip, const std::string& given) {
    // Words have something between them, and a lone word can only be a file's name.
    std::error_code unreadable;
    const bool isFile = given.find_first_of(" ,\n") == given.npos || std::filesystem::exists(given, unreadable);
    const Dump dump = readDump(isFile ? inspect::readInputFile(given, kMaxLayoutBytes) : given);
    Descriptor descriptor = decodeDescriptor(chip.generation, DescriptorKind::Image, dump.words);
    if (!descriptor.surface)
        throw std::runtime_error(
            fmt::format("the descriptor is of no image with a known format: {}", descriptor.summary));
    return descriptor;
}

}  // namespace

void SurfaceOptions::declare(const Command& command, bool shapeOnly) {
    command.option("--gpu", values_["device"], "The chip").valueName("CHIP");
    command.option("--size", size_, "Of level 0, in pixels").valueName("WxH[xD]");
    command
        .option("--format", format_, "The texel format, such as R8G8B8A8_UNORM or BC7_SRGB; it sets the element's size")
        .valueName("NAME");
    if (!shapeOnly) {
        command.option("--descriptor", descriptor_, "An image descriptor: its words in hexadecimal, or a file of them")
            .valueName("WORDS");
        command.option("--layout", layout_, "A JSON object with the options below as keys, as `tile infer` prints it")
            .valueName("FILE");
    }
    for (const ParameterKey& key : parameterKeys()) {
        if (key.name == "device" ||
            (shapeOnly && !text::isAnyOf(key.name, {"bpe", "width", "height", "pitch", "padded_height"})))
            continue;
        std::string name = fmt::format("--{}", key.name);
        std::ranges::replace(name, '_', '-');
        command.option(key.name == "mode" ? "--mode,--modifier" : name, values_[key.name], std::string(key.help))
            .valueName("VALUE");
    }
}

Parameters SurfaceOptions::parameters() const {
    Parameters parameters = layout_ ? readLayoutFile(*layout_) : Parameters{};
    if (size_) {
        const std::vector<std::string_view> sides = text::split(*size_, size_->find('X') == size_->npos ? 'x' : 'X');
        if (sides.size() < 2 || sides.size() > 3)
            throw std::runtime_error(
                fmt::format("'{:.40}' is no size; write WIDTHxHEIGHT or WIDTHxHEIGHTxDEPTH", *size_));
        for (size_t i = 0; i < sides.size(); ++i) parameters[std::array{"width", "height", "depth"}[i]] = sides[i];
    }
    for (const auto& [key, value] : values_)
        if (value) parameters[std::string(key)] = *value;
    if (format_) parameters["format"] = *format_;
    if (const auto named = parameters.find("format"); named != parameters.end()) {
        reportedPlugins();
        const TexelFormat format = inspect::texelFormatNamed(named->second);
        parameters.insert({{"bpe", std::to_string(format.bytesPerElement)},
                           {"texel_block", std::to_string(format.blockWidth)},
                           {"texel_block_height", std::to_string(format.blockHeight)}});
    }
    return parameters;
}

SurfaceOptions::Described SurfaceOptions::resolve(const Parameters& defaults) const {
    Parameters given = parameters();
    Described described;
    std::optional<TexelFormat> format;
    if (descriptor_) {
        if (!given.contains("device"))
            throw std::runtime_error("a descriptor means nothing without its chip: add --gpu");
        const Chip& chip = chipNamed(given["device"]);
        const Descriptor descriptor = readDescriptor(chip, *descriptor_);
        described.surface = {chip, {}, *descriptor.surface};
        splitBaseSwizzle(chip, described.surface.surface, descriptor.address);
        format = hardwareFormat(chip.generation, descriptor.dataFormat, descriptor.numberFormat);
        if (format) format = format->swizzled(descriptor.channels);
    } else {
        given.insert(defaults.begin(), defaults.end());
    }
    described.surface = surfaceOf(given, described.surface);
    const Surface& surface = described.surface.surface;
    const uint32_t bytes = described.surface.layout().levels[0].planeBytes();
    if (given.contains("format")) format = inspect::texelFormatNamed(given["format"]);
    if (format && surface.plane == Plane::Whole &&
        (format->bytesPerElement != bytes || format->blockWidth != surface.blockWidth ||
         format->blockHeight != surface.blockHeight))
        throw std::runtime_error(
            fmt::format("{} has elements of {}x{} pixels in {} bytes, but the surface of {}x{} in {}", format->name,
                        format->blockWidth, format->blockHeight, format->bytesPerElement, surface.blockWidth,
                        surface.blockHeight, bytes));
    if (surface.plane != Plane::Whole) format = formatNamed(surface.plane == Plane::Depth24 ? "Z24_UNORM" : "S8_UINT");
    described.format = format ? *format : inspect::plainFormat(bytes);
    return described;
}

TiledSurface surfaceOf(const Parameters& parameters, const TiledSurface& base) {
    return applyParameters(parameters, base, [](std::string_view name, uint32_t bytesPerElement) {
        reportedPlugins();
        return inspect::pluginTiling(name, bytesPerElement);
    });
}

}  // namespace gpuscope::cli
