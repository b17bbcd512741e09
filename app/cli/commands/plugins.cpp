// `gpuscope plugins`: what was loaded, from where, and what was skipped.
#include <fmt/core.h>

#include <memory>

#include "app/cli/command.h"
#include "app/cli/json.h"
#include "inspect/image/plugins.h"

namespace gpuscope::cli {
namespace {

template <class Decoder>
Json listed(const Decoder* decoders, size_t count) {
    Json list = Json::array();
    for (const Decoder& decoder : std::span(decoders, count)) {
        list.push_back({{"name", decoder.name}, {"description", decoder.description}});
        if constexpr (std::is_same_v<Decoder, GpuscopeTiling>)
            if (decoder.modifier) list.back()["modifier"] = fmt::format("{:#018x}", decoder.modifier);
    }
    return list;
}

Json describe(const plugins::Registry& registry) {
    Json result{{"version", GPUSCOPE_PLUGIN_VERSION},
                {"folders", inspect::pluginFolders()},
                {"plugins", Json::array()},
                {"skipped", Json::array()}};
    for (const auto& [path, plugin] : registry.plugins)
        result["plugins"].push_back(
            {{"name", plugin->name},
             {"description", plugin->description},
             {"path", path},
             {"tilings", listed(plugin->tilings, plugin->tiling_count)},
             {"texel_formats", listed(plugin->texel_formats, plugin->texel_format_count)},
             {"constant_layouts", listed(plugin->constant_layouts, plugin->constant_layout_count)},
             {"command_streams", listed(plugin->command_streams, plugin->command_stream_count)}});
    for (const auto& [path, reason] : registry.skipped)
        result["skipped"].push_back({{"path", path}, {"reason", reason}});
    return result;
}

void print(const Json& all) {
    const auto text = [](const Json& object, const char* key) { return object.value(key, ""); };
    constexpr std::pair<const char*, const char*> kKinds[] = {{"tilings", "tiling"},
                                                              {"texel_formats", "texel format"},
                                                              {"constant_layouts", "constant layout"},
                                                              {"command_streams", "command stream"}};
    for (const Json& plugin : all["plugins"]) {
        fmt::print("{}: {} ({})\n", text(plugin, "name"), text(plugin, "description"), text(plugin, "path"));
        for (const auto& [key, kind] : kKinds)
            for (const Json& decoder : plugin[key])
                fmt::print("  {:<16} {:<20} {}{}{}\n", kind, text(decoder, "name"), text(decoder, "modifier"),
                           decoder.contains("modifier") ? "  " : "", text(decoder, "description"));
    }
    for (const Json& skipped : all["skipped"])
        fmt::print("skipped {}: {}\n", text(skipped, "path"), text(skipped, "reason"));
    for (const Json& folder : all["folders"]) fmt::print("searched {}\n", folder.get<std::string>());
}

}  // namespace

void declarePlugins(const Command& root) {
    const Command command =
        root.subcommand("plugins", "List the plugins and their decoders, and those that were skipped");
    const auto json = std::make_shared<bool>();
    command.flag("--json", *json, "Print JSON");
    command.action([json] {
        const Json all = describe(inspect::loadedPlugins());
        *json ? printJson(all) : print(all);
        return kDone;
    });
}

}  // namespace gpuscope::cli
