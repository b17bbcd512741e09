// Finds how a driver tiled a known picture, among the modes of the chips and of the plugins, or from the bytes alone.
#pragma once

#include "decode/texel/format.h"
#include "decode/tiling/infer.h"

namespace gpuscope::inspect {

// The format that shows elements of this size when none is named.
decode::TexelFormat plainFormat(uint32_t bytesPerElement);

// `given` has the size and the element's. It never replaces a file.
void writeTestPicture(const decode::Parameters& given, const std::string& path);

struct InferredLayout {
    decode::TiledSurface linear;  // The picture's shape.
    decode::Inference inference;
    bool swapsRedAndBlue = false;
    std::string whyNone;  // Empty when a tiling was found.
};

// `given` may also name a format and a chip. `picture` is a PNG or bytes in linear order; with none, the test picture.
InferredLayout inferLayout(const decode::Parameters& given, const std::optional<std::string>& picture,
                           std::span<const std::byte> raw);

}  // namespace gpuscope::inspect
