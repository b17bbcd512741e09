#include "app/cli/output/plugin_output.h"

#include <fmt/core.h>

#include "app/cli/json.h"
#include "inspect/image/plugins.h"

namespace gpuscope::cli {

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

}  // namespace gpuscope::cli
