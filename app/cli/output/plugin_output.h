// The plugins, for the commands that use them.
#pragma once

#include "plugins/loader/registry.h"

namespace gpuscope::cli {

// Says on standard error, once, which were skipped.
const plugins::Registry& reportedPlugins();

// Decodes with the constant layout or command stream of that name, and prints the fields. Throws for an unknown name,
// listing those that are loaded.
void printPluginFields(const std::vector<const GpuscopeWordDecoder*>& decoders, std::string_view name,
                       std::span<const uint32_t> words, const std::string& hint, bool json);

}  // namespace gpuscope::cli
