// A surface as named values: the form that layout files, batch lines and command-line options share.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "decode/tiling/layout.h"

namespace gpuscope::decode {

// Numbers are decimal or 0x hexadecimal; truth values are true, false, 1 or 0.
using Parameters = std::map<std::string, std::string, std::less<>>;

struct ParameterKey {
    std::string_view name;
    std::string_view help;
};

std::span<const ParameterKey> parameterKeys();

// A surface, and what lays it out: a chip, or else a tiling of its own.
struct TiledSurface {
    std::optional<Chip> chip;
    std::optional<BlockTiling> tiling;
    Surface surface;

    Layout layout() const;
};

// Finds a tiling that no chip has, such as a plugin's, by its name and the element's size.
using TilingFinder = std::function<std::optional<BlockTiling>(std::string_view name, uint32_t bytesPerElement)>;

// Starts from `base`, and ignores keys that it does not know. Throws for a bad or missing value.
TiledSurface applyParameters(const Parameters& parameters, TiledSurface base = {}, const TilingFinder& finder = {});

// The values that matter for the chip, in a good order for reading. applyParameters reads them back.
std::vector<std::pair<std::string_view, std::string>> parametersOf(const TiledSurface& described);

uint64_t parseNumber(std::string_view what, std::string_view text, uint64_t max = UINT32_MAX);

}  // namespace gpuscope::decode
