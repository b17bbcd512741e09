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

inline bool isKnown(ByteOrigin origin) { return origin != ByteOrigin::Unknown && origin != ByteOrigin::Padding; }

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
    ApiPicture level;         // With all its layers.
    bool isReplayed = false;  // Else it was read from memory.
    bool hasGaps = false;     // Some bytes of `level` are not known, and are zero there.
    std::string note;         // Why the overlay is missing.
};

ShownPicture showPicture(ApiPicture picture, const std::optional<Placement>& placement, const ViewOptions& options);

struct PictureDifference {
    Rgba8Image pixels;  // Where they differ, from red to yellow by how much; elsewhere the first, dimmed.
    uint64_t count = 0;
    double largest = 0;  // In any channel, as a shader reads it.
};

// Throws when their sizes differ.
PictureDifference differenceOf(const decode::Picture& first, const decode::Picture& second);

// From words such as "format=R32_FLOAT size=64x64 tile_index=9": a format, a size, and the options of `tile`, with
// commas for the spaces in a value. Throws for a key that is none of these and not among `others`.
decode::Parameters layoutWords(std::string_view words, std::initializer_list<std::string_view> others = {});
// Throws for a layout that the chip cannot have.
Placement reinterpreted(Placement placement, const decode::Parameters& changes);

// What a shader would read from `memory` through `placement`. Unknown bytes are hatched.
ShownPicture showFromMemory(const Placement& placement, const TextureMemory& memory, const ViewOptions& options);

// A picture that holds its own bytes.
ApiPicture pictureOf(Image shape, std::vector<std::byte> bytes);

// The element that holds a pixel of the shown layer; nothing where the descriptor does not cover it.
std::optional<decode::Texel> elementAt(const Placement& placement, const ViewOptions& options, uint32_t x, uint32_t y);

// The offsets of the elements that share its micro tile.
std::vector<uint64_t> microTileOffsets(const decode::Layout& layout, const decode::Texel& element);

}  // namespace gpuscope::inspect
