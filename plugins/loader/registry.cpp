#include "plugins/loader/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <stdexcept>

namespace gpuscope::plugins {
namespace {

constexpr size_t kMaxDecoders = 4096;
constexpr uint32_t kMaxDepth = 16;

bool isComplete(const GpuscopeTiling& tiling) { return tiling.describe; }
bool isComplete(const GpuscopeWordDecoder& decoder) { return decoder.decode; }
bool isComplete(const GpuscopeTexelFormat& format) {
    return format.decode && format.block_width - 1 < 12 && format.block_height - 1 < 12 && format.block_bytes - 1 < 16;
}

template <class Decoder>
void check(std::string_view kind, const Decoder* list, size_t count) {
    if (count > kMaxDecoders || (count && !list))
        throw std::runtime_error(fmt::format("it claims {} of the kind '{}', and does not list them", count, kind));
    for (size_t i = 0; i < count; ++i)
        if (!list[i].name || !*list[i].name || !list[i].description || !isComplete(list[i]))
            throw std::runtime_error(
                fmt::format("its {} {} lacks a name, a description, a function or a valid size", kind, i));
}

template <class Decoder>
void append(std::vector<const Decoder*>& all, const Decoder* list, size_t count) {
    for (size_t i = 0; i < count; ++i) all.push_back(&list[i]);
}

void load(Registry& registry, const std::string& path) {
    std::unique_ptr<void, int (*)(void*)> library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose);
    if (!library) {
        std::string_view reason = dlerror();
        if (reason.starts_with(path + ": ")) reason.remove_prefix(path.size() + 2);
        throw std::runtime_error(fmt::format("it does not load: {}", reason));
    }
    const auto entry = reinterpret_cast<decltype(&gpuscope_plugin)>(dlsym(library.get(), "gpuscope_plugin"));
    if (!entry) throw std::runtime_error("it does not export gpuscope_plugin");
    const GpuscopePlugin* plugin = entry();
    if (!plugin) throw std::runtime_error("its gpuscope_plugin returned null");
    if (plugin->version != GPUSCOPE_PLUGIN_VERSION)
        throw std::runtime_error(fmt::format("it was built for version {} of the plugin interface; this is version {}",
                                             plugin->version, GPUSCOPE_PLUGIN_VERSION));
    if (!plugin->name || !plugin->description) throw std::runtime_error("it lacks a name or a description");
    check("tiling", plugin->tilings, plugin->tiling_count);
    check("texel format", plugin->texel_formats, plugin->texel_format_count);
    check("constant layout", plugin->constant_layouts, plugin->constant_layout_count);
    check("command stream", plugin->command_streams, plugin->command_stream_count);
    for (const Plugin& earlier : registry.plugins) {
        if (earlier.contents == plugin) return;
        if (sameName(earlier.contents->name, plugin->name))
            throw std::runtime_error(fmt::format("'{}' is already loaded from {}", plugin->name, earlier.path));
    }

    append(registry.tilings, plugin->tilings, plugin->tiling_count);
    append(registry.texelFormats, plugin->texel_formats, plugin->texel_format_count);
    append(registry.constantLayouts, plugin->constant_layouts, plugin->constant_layout_count);
    append(registry.commandStreams, plugin->command_streams, plugin->command_stream_count);
    registry.plugins.push_back({path, plugin});
    (void)library.release();
}

std::vector<std::string> librariesIn(const std::string& folder) {
    if (!folder.starts_with('/')) throw std::runtime_error("a plugin folder must be an absolute path");
    std::vector<std::string> paths;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error))
        if (entry.path().extension() == ".so" && entry.is_regular_file()) paths.push_back(entry.path());
    if (error && error != std::errc::no_such_file_or_directory) throw std::runtime_error(error.message());
    std::ranges::sort(paths);
    return paths;
}

std::string_view environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

}  // namespace

std::vector<std::string> searchFolders(const std::string& installFolder) {
    std::vector<std::string> folders;
    for (std::string_view rest = environment("GPUSCOPE_PLUGIN_PATH"); !rest.empty();) {
        const size_t length = std::min(rest.find(':'), rest.size());
        if (length) folders.emplace_back(rest.substr(0, length));
        rest.remove_prefix(std::min(length + 1, rest.size()));
    }
    // The XDG base directory specification has relative values ignored.
    if (const std::string_view data = environment("XDG_DATA_HOME"); data.starts_with('/'))
        folders.push_back(fmt::format("{}/gpuscope/plugins", data));
    else if (const std::string_view home = environment("HOME"); home.starts_with('/'))
        folders.push_back(fmt::format("{}/.local/share/gpuscope/plugins", home));
    folders.push_back(installFolder);
    return folders;
}

const GpuscopeTexelFormat* Registry::blockDecoder(std::string_view name, uint32_t width, uint32_t height,
                                                  uint32_t bytes) const {
    const GpuscopeTexelFormat* found = findNamed(texelFormats, name);
    const bool fits =
        found && found->block_width == width && found->block_height == height && found->block_bytes == bytes;
    return fits ? found : nullptr;
}

Registry loadPlugins(std::span<const std::string> folders) {
    Registry registry;
    const auto attempt = [&](const std::string& path, const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            registry.skipped.push_back({path, error.what()});
        }
    };
    for (const std::string& folder : folders)
        attempt(folder, [&] {
            for (const std::string& path : librariesIn(folder)) attempt(path, [&] { load(registry, path); });
        });
    return registry;
}

bool sameName(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, [](uint8_t x, uint8_t y) { return std::tolower(x) == std::tolower(y); });
}

std::vector<Field> decodeWords(const GpuscopeWordDecoder& decoder, std::span<const uint32_t> words,
                               const std::string& hint) {
    std::vector<Field> fields;
    const auto add = [](const GpuscopeOutput* self, const GpuscopeField* field) {
        const auto text = [](const char* given) { return given ? given : ""; };
        static_cast<std::vector<Field>*>(self->host)
            ->push_back({field->offset, field->size, std::min(field->depth, kMaxDepth), text(field->name),
                         text(field->value), text(field->note)});
    };
    const GpuscopeOutput output{add, &fields};
    if (const char* problem = decoder.decode(&decoder, words.data(), words.size(), hint.c_str(), &output))
        throw std::runtime_error(fmt::format("{}: {}", decoder.name, problem));
    return fields;
}

}  // namespace gpuscope::plugins
