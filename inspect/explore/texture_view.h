// One layer of a texture and its memory, made ready for a screen, and what lies under a pointer on either.
#pragma once

#include "decode/tiling/explain.h"
#include "decode/tiling/layout_map.h"
#include "inspect/texture/texture.h"

namespace gpuscope::inspect {

struct ViewOptions {
    uint32_t level = 0;
    uint32_t layer = 0;
    int32_t sample = -1;
    When when = When::After;
    bool flips = false;
    std::optional<decode::ValueRange> range;  // Absent: what suits the picture.
    std::array<bool, 4> channels{true, true, true, false};
    std::optional<decode::MapColour> overlay;
};

struct ValueSummary {
    decode::ValueRange range;              // Of the finite values.
    std::array<uint32_t, 96> histogram{};  // Over that range, of at most 256 by 256 evenly spaced pixels.
    uint64_t notFinite = 0;                // Pixels with a NaN or an infinity.
};

struct ShownPicture {
    Rgba8Image pixels;  // NaNs and infinities are chequered in red and yellow.
    bool bottomUp = false;
    decode::DisplayOptions display;
    ValueSummary values;
    std::optional<ApiPicture> api;  // Absent for a picture that was read from memory.
    std::string note;               // Why the overlay is missing.
};

ShownPicture showPicture(ApiPicture picture, const std::optional<Placement>& placement, const ViewOptions& options);

struct PictureDifference {
    Rgba8Image pixels;  // Where they differ, from red to yellow by how much; elsewhere the first, dimmed.
    uint64_t count = 0;
    double largest = 0;  // In any channel, as a shader reads it.
};

// Throws when their sizes differ.
PictureDifference differenceOf(const decode::Picture& first, const decode::Picture& second);

// The placement changed by words such as "format=R32_FLOAT tile_index=9": a format, and the options of `tile`.
// Throws for a word that is not known, or a layout that the chip cannot have.
Placement reinterpreted(Placement placement, std::string_view changes);

// What a shader would read from `memory` through `placement`. Unknown bytes are hatched.
ShownPicture showFromMemory(const Placement& placement, const TextureMemory& memory, const ViewOptions& options);

// The element that holds a pixel of the shown layer; nothing where the descriptor does not cover it.
std::optional<decode::Texel> elementAt(const Placement& placement, const ViewOptions& options, uint32_t x, uint32_t y);

// The offsets of the elements that share its micro tile.
std::vector<uint64_t> microTileOffsets(const decode::Layout& layout, const decode::Texel& element);

}  // namespace gpuscope::inspect
