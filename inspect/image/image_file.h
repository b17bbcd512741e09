// Pictures as files: PNG, EXR, DDS and raw bytes.
#pragma once

#include <filesystem>
#include <optional>

#include "decode/texel/picture.h"

namespace gpuscope::inspect {

// Slices of one size, in linear order with no padding.
struct Image {
    decode::TexelFormat format;
    uint32_t width = 0;  // In pixels.
    uint32_t height = 0;
    uint32_t depth = 1;
    std::span<const std::byte> bytes;
    bool isVolume = false;
    bool bottomUp = false;  // The first row is the lowest on a screen, as in an OpenGL framebuffer.

    // With the format's decoder. Throws if there is no such slice.
    decode::Picture slice(uint32_t index) const;
};

enum class ImageFileKind : uint8_t { Png, Exr, Dds, Raw };

// By its extension: .png, .exr, .dds, and .raw or .bin. Throws for any other.
ImageFileKind imageFileKind(const std::filesystem::path& path);

// PNG has 8 bits a channel, over decode::defaultRange; EXR has the floats that a shader reads. Both are written
// upright, with the slices one below the other. DDS and raw keep the bytes; a format that DDS lacks is widened to 32
// bits a channel. Throws if the file exists, and leaves none behind on failure.
void writeImage(const std::filesystem::path& path, const Image& image);

struct Rgba8Image {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<std::byte> bytes;

    decode::Picture picture() const;
};

// Nothing if the bytes are no PNG. Throws for one that is damaged, or has more than 2^28 pixels.
std::optional<Rgba8Image> decodePng(std::span<const std::byte> file);

}  // namespace gpuscope::inspect
