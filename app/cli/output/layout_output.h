// A layout and a texel's address, as text and as JSON.
#pragma once

#include "app/cli/json.h"
#include "decode/tiling/explain.h"
#include "decode/tiling/parameters.h"

namespace gpuscope::cli {

// What `tile --layout` reads.
Json parametersJson(const decode::TiledSurface& described);
// "device=hawaii mode=2D_TILED_THIN1 ...".
std::string parametersText(const decode::TiledSurface& described);

Json layoutJson(const decode::TiledSurface& described, const decode::Layout& layout);
void printLayout(const decode::TiledSurface& described, const decode::Layout& layout, std::string_view indent = "");

Json explanationJson(const decode::Explanation& explained);
void printExplanation(const decode::Explanation& explained, std::string_view indent = "");

// Says what lies at the offset: a texel, which `describe` then explains; padding; or nothing of the surface.
Json offsetReport(const decode::Layout& layout, uint64_t offset, bool prints, std::string_view indent,
                  const std::function<Json(const decode::Texel&)>& describe);

// "X,Y[,SLICE[,LEVEL[,SAMPLE]]]".
decode::Texel parseTexel(std::string_view text);

}  // namespace gpuscope::cli
