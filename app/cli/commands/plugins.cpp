// `gpuscope plugins`
#include "app/cli/commands/plugins.h"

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

const plugins::Registry& reportedPlugins() {
    static const plugins::Registry* const registry = [] {
        for (const auto& [path, reason] : inspect::loadedPlugins().skipped)
            fmt::print(stderr, "gpuscope: skipped the plugin {}: {}\n", path, reason);
        return &inspect::loadedPlugins();
    }();
    return *registry;
}

void printPluginFields(const std::vector<const GpuscopeWordDecoder*>& decoders, std::string_view name,
                       std::span<const uint32_t> words, const std::string& hint, bool json) {
    const GpuscopeWordDecoder* decoder = plugins::findNamed(decoders, name);
    if (!decoder) {
        std::string names;
        for (const GpuscopeWordDecoder* other : decoders)
            names += fmt::format("{}{}", names.empty() ? "" : ", ", other->name);
        throw std::runtime_error(
            fmt::format("no plugin has '{:.40}'; those of its kind are: {}", name, names.empty() ? "none" : names));
    }
    Json list = Json::array();
    for (const plugins::Field& field : plugins::decodeWords(*decoder, words, hint)) {
        if (json)
            list.push_back({{"offset", field.offset},
                            {"size", field.size},
                            {"depth", field.depth},
                            {"name", field.name},
                            {"value", field.value},
                            {"note", field.note}});
        else
            fmt::print("{:>6}  {:{}}{}{}{}{}{}\n", field.offset, "", 2 * field.depth, field.name,
                       field.value.empty() ? "" : " = ", field.value, field.note.empty() ? "" : "  ; ", field.note);
    }
    if (json) printJson({{"decoder", decoder->name}, {"fields", list}});
}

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
