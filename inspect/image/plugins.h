// The plugins of this process, and their tilings and formats in the decoders' terms.
#pragma once

#include "decode/texel/format.h"
#include "decode/tiling/layout.h"
#include "plugins/loader/registry.h"

namespace gpuscope::inspect {

std::vector<std::string> pluginFolders();
// Loaded on first use.
const plugins::Registry& loadedPlugins();

// By a plugin's name for it, or by its DRM format modifier. Nothing if there is none for elements of this size.
std::optional<decode::BlockTiling> pluginTiling(std::string_view name, uint32_t bytesPerElement);

// Gives a format of blocks its decoder, if a plugin has one.
decode::TexelFormat withDecoder(decode::TexelFormat format);
// A built-in format or a plugin's. Throws for an unknown name.
decode::TexelFormat texelFormatNamed(std::string_view name);

}  // namespace gpuscope::inspect
