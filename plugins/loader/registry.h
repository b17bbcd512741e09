// Loads plugins from folders, and finds their decoders by name.
#pragma once

#include <gpuscope/plugin.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gpuscope::plugins {

struct Plugin {
    std::string path;
    const GpuscopePlugin* contents = nullptr;
};

// A file or folder that was left out.
struct Skipped {
    std::string path;
    std::string reason;
};

// Plugins are never unloaded, so the pointers outlive it.
struct Registry {
    std::vector<Plugin> plugins;
    std::vector<Skipped> skipped;

    // Of all plugins, in order of loading.
    std::vector<const GpuscopeTiling*> tilings;
    std::vector<const GpuscopeTexelFormat*> texelFormats;
    std::vector<const GpuscopeWordDecoder*> constantLayouts;
    std::vector<const GpuscopeWordDecoder*> commandStreams;

    // Null unless a format of that name has such blocks.
    const GpuscopeTexelFormat* blockDecoder(std::string_view name, uint32_t width, uint32_t height,
                                            uint32_t bytes) const;
};

// GPUSCOPE_PLUGIN_PATH, then the user's data folder, then `installFolder`.
std::vector<std::string> searchFolders(const std::string& installFolder);

// Loads every .so file of each folder that exists. A relative folder is skipped, so that what is loaded never depends
// on the current one. Of two plugins with one name, the first counts.
Registry loadPlugins(std::span<const std::string> folders);

bool sameName(std::string_view a, std::string_view b);

// The first of that name in any letter case, or null.
template <class Decoder>
const Decoder* findNamed(const std::vector<const Decoder*>& decoders, std::string_view name) {
    for (const Decoder* decoder : decoders)
        if (sameName(decoder->name, name)) return decoder;
    return nullptr;
}

struct Field {
    uint64_t offset = 0;  // In bytes.
    uint64_t size = 0;
    uint32_t depth = 0;
    std::string name;
    std::string value;
    std::string note;
};

// Throws with the plugin's reason when it refuses the words.
std::vector<Field> decodeWords(const GpuscopeWordDecoder& decoder, std::span<const uint32_t> words,
                               const std::string& hint);

}  // namespace gpuscope::plugins
