#include "inspect/image/plugins.h"

#include <fmt/core.h>

#include <stdexcept>

#include "decode/text.h"
#include "inspect/install_paths.h"

namespace gpuscope::inspect {
namespace {

const GpuscopeTiling* findTiling(std::string_view name) {
    std::string_view rest = name;
    const std::optional<int64_t> modifier = decode::text::takeNumber(rest);
    if (!modifier || !rest.empty()) return plugins::findNamed(loadedPlugins().tilings, name);
    for (const GpuscopeTiling* tiling : loadedPlugins().tilings) {
        const uint64_t mask = tiling->modifier_mask ? tiling->modifier_mask : ~uint64_t{0};
        if (tiling->modifier && ((uint64_t(*modifier) ^ tiling->modifier) & mask) == 0) return tiling;
    }
    return nullptr;
}

}  // namespace

std::vector<std::string> pluginFolders() { return plugins::searchFolders(privateFolder() / "plugins"); }

const plugins::Registry& loadedPlugins() {
    static const plugins::Registry registry = plugins::loadPlugins(pluginFolders());
    return registry;
}

std::optional<decode::BlockTiling> pluginTiling(std::string_view name, uint32_t bytesPerElement) {
    const GpuscopeTiling* found = findTiling(name);
    GpuscopeBlock block{};
    if (!found || !found->describe(found, bytesPerElement, &block)) return std::nullopt;
    if (block.bits > GPUSCOPE_MAX_BLOCK_BITS)
        throw std::runtime_error(fmt::format("the plugin's tiling {} has a block of {} bits", found->name, block.bits));
    decode::BlockTiling tiling{found->name, block.width, block.height};
    for (uint32_t bit = 0; bit < block.bits; ++bit)
        tiling.equation.push_back(decode::coordinateTerms(decode::Axis::X, block.x_terms[bit]) |
                                  decode::coordinateTerms(decode::Axis::Y, block.y_terms[bit]));
    return tiling;
}

decode::TexelFormat withDecoder(decode::TexelFormat format) {
    if (format.packing != decode::Packing::Blocks) return format;
    format.decoder =
        loadedPlugins().blockDecoder(format.name, format.blockWidth, format.blockHeight, format.bytesPerElement);
    return format;
}

decode::TexelFormat texelFormatNamed(std::string_view name) {
    if (const std::optional<decode::TexelFormat> builtIn = decode::formatNamed(name)) return withDecoder(*builtIn);
    if (const GpuscopeTexelFormat* decoder = plugins::findNamed(loadedPlugins().texelFormats, name))
        return decode::pluginFormat(*decoder);
    throw std::runtime_error(
        fmt::format("unknown texel format '{:.40}'; name its fields from the lowest bits up, as in R8G8B8A8_UNORM or "
                    "B5G6R5_UNORM, or take a name from `gpuscope plugins`",
                    name));
}

}  // namespace gpuscope::inspect
