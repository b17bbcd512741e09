#include "inspect/image/image_file.h"

#include <fmt/core.h>
#include <png.h>
#include <tinyexr.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "inspect/files.h"
#include "inspect/image/plugins.h"

namespace gpuscope::inspect {
namespace {

constexpr uint64_t kMaxPngPixels = 1 << 28;

// The slices upright and one below the other, with four values a pixel.
template <class Decode>
auto stacked(const Image& image, const Decode& decode) {
    decltype(decode(image.slice(0))) all;
    const size_t row = size_t{image.width} * 4;
    for (uint32_t index = 0; index < image.depth; ++index) {
        const auto values = decode(image.slice(index));
        for (size_t y = 0; y < image.height; ++y) {
            const auto* first = &values[(image.bottomUp ? image.height - 1 - y : y) * row];
            all.insert(all.end(), first, first + row);
        }
    }
    return all;
}

void writePng(NewFile& file, const Image& image) {
    decode::ValueRange range = decode::defaultRange(image.slice(0));
    for (uint32_t index = 1; index < image.depth; ++index) {
        const decode::ValueRange next = decode::defaultRange(image.slice(index));
        range = {std::min(range.low, next.low), std::max(range.high, next.high)};
    }
    const std::vector<uint8_t> pixels =
        stacked(image, [&](const auto& picture) { return displayPixels(picture, {range}); });
    png_image png{.version = PNG_IMAGE_VERSION,
                  .width = image.width,
                  .height = image.height * image.depth,
                  .format = PNG_FORMAT_RGBA};
    if (!png_image_write_to_stdio(&png, file.stream(), 0, pixels.data(), 0, nullptr))
        throw std::runtime_error(fmt::format("cannot write {}: {}", file.path().string(),
                                             std::ferror(file.stream()) ? std::strerror(errno) : png.message));
}

void writeExr(const NewFile& file, const Image& image) {
    const std::vector<float> values = stacked(image, decode::texelValues);
    const char* message = nullptr;
    if (SaveEXR(values.data(), int(image.width), int(image.height * image.depth), 4, 0, file.path().c_str(),
                &message) == TINYEXR_SUCCESS)
        return;
    const std::string reason = message ? message : "no reason was given";
    FreeEXRErrorMessage(message);
    throw std::runtime_error(fmt::format("cannot write {}: {}", file.path().string(), reason));
}

// DXGI_FORMAT: the value of the first name, and those that follow it.
struct DxgiRun {
    uint32_t first;
    std::string_view fields;
    std::array<std::string_view, 5> numbers;
};

constexpr DxgiRun kDxgiFormats[] = {
    {2, "R32G32B32A32", {"FLOAT", "UINT", "SINT"}},
    {6, "R32G32B32", {"FLOAT", "UINT", "SINT"}},
    {10, "R16G16B16A16", {"FLOAT", "UNORM", "UINT", "SNORM", "SINT"}},
    {16, "R32G32", {"FLOAT", "UINT", "SINT"}},
    {24, "R10G10B10A2", {"UNORM", "UINT"}},
    {26, "R11G11B10", {"FLOAT"}},
    {28, "R8G8B8A8", {"UNORM", "SRGB", "UINT", "SNORM", "SINT"}},
    {34, "R16G16", {"FLOAT", "UNORM", "UINT", "SNORM", "SINT"}},
    {40, "Z32", {"FLOAT"}},
    {41, "R32", {"FLOAT", "UINT", "SINT"}},
    {49, "R8G8", {"UNORM", "UINT", "SNORM", "SINT"}},
    {54, "R16", {"FLOAT", "", "UNORM", "UINT", "SNORM"}},
    {55, "Z16", {"UNORM"}},
    {59, "R16", {"SINT"}},
    {61, "R8", {"UNORM", "UINT", "SNORM", "SINT"}},
    {65, "A8", {"UNORM"}},
    {67, "R9G9B9E5", {"FLOAT"}},
    {71, "BC1_RGBA", {"UNORM", "SRGB"}},
    {71, "BC1_RGB", {"UNORM", "SRGB"}},
    {74, "BC2", {"UNORM", "SRGB"}},
    {77, "BC3", {"UNORM", "SRGB"}},
    {80, "BC4", {"UNORM", "SNORM"}},
    {83, "BC5", {"UNORM", "SNORM"}},
    {85, "B5G6R5", {"UNORM"}},
    {86, "B5G5R5A1", {"UNORM"}},
    {87, "B8G8R8A8", {"UNORM", "", "", "", "SRGB"}},
    {95, "BC6H", {"UFLOAT", "SFLOAT"}},
    {98, "BC7", {"UNORM", "SRGB"}},
};

std::optional<uint32_t> dxgiFormat(const decode::TexelFormat& format) {
    const std::optional<decode::TexelFormat> plain = decode::formatNamed(format.name);
    if (!plain || plain->swizzle != format.swizzle) return std::nullopt;
    for (const DxgiRun& run : kDxgiFormats)
        for (uint32_t i = 0; i < run.numbers.size(); ++i)
            if (format.name == fmt::format("{}_{}", run.fields, run.numbers[i])) return run.first + i;
    return std::nullopt;
}

void writeDds(NewFile& file, const Image& image) {
    const bool widens = !dxgiFormat(image.format);
    const decode::TexelFormat format =
        !widens ? image.format
                : texelFormatNamed(!image.format.isInteger() || image.format.hasDepth           ? "R32G32B32A32_FLOAT"
                                   : image.format.fields[0].number == decode::TexelNumber::Uint ? "R32G32B32A32_UINT"
                                                                                                : "R32G32B32A32_SINT");
    // DDS_HEADER and DDS_HEADER_DXT10, after the magic number.
    std::array<uint32_t, 37> header{0x20534444, 124, image.isVolume ? 0x801007U : 0x1007U, image.height, image.width};
    header[6] = image.isVolume ? image.depth : 0;
    header[7] = 1;
    std::ranges::copy(std::array<uint32_t, 3>{32, 4, 0x30315844}, &header[19]);
    header[27] = 0x1000;
    header[28] = image.isVolume ? 0x200000 : 0;
    std::ranges::copy(std::array{*dxgiFormat(format), image.isVolume ? 4U : 3U, 0U, image.isVolume ? 1 : image.depth},
                      &header[32]);
    file.write(std::as_bytes(std::span(header)));
    for (uint32_t index = 0; index < image.depth; ++index) {
        const decode::Picture picture = image.slice(index);
        if (!widens)
            file.write(picture.bytes);
        else if (format.isInteger())
            file.write(convert(picture, format).bytes);
        else
            file.write(std::as_bytes(std::span<const float>(texelValues(picture))));
    }
}

}  // namespace

decode::Picture Image::slice(uint32_t index) const {
    const uint64_t size = format.bytesOf(width, height);
    if (index >= depth || (size && bytes.size() / size <= index))
        throw std::runtime_error(fmt::format("there is no slice {} in {} bytes of {}x{}x{} pixels", index, bytes.size(),
                                             width, height, depth));
    return {withDecoder(format), width, height, bytes.subspan(index * size, size)};
}

ImageFileKind imageFileKind(const std::filesystem::path& path) {
    constexpr std::string_view kExtensions[] = {".png", ".exr", ".dds", ".raw", ".bin"};
    for (size_t i = 0; i < std::size(kExtensions); ++i)
        if (plugins::sameName(path.extension().native(), kExtensions[i]))
            return std::min(ImageFileKind(i), ImageFileKind::Raw);
    throw std::runtime_error(
        fmt::format("cannot tell a format from the name {}; end it in .png, .exr, .dds, .raw or .bin", path.string()));
}

void writeImage(const std::filesystem::path& path, const Image& image) {
    const ImageFileKind kind = imageFileKind(path);
    if (!image.width || !image.height || !image.depth) throw std::runtime_error("the picture is empty");
    NewFile file(path);
    if (kind == ImageFileKind::Png) writePng(file, image);
    if (kind == ImageFileKind::Exr) writeExr(file, image);
    if (kind == ImageFileKind::Dds) writeDds(file, image);
    if (kind == ImageFileKind::Raw) file.write(image.bytes);
    file.finish();
}

decode::Picture Rgba8Image::picture() const { return {texelFormatNamed("R8G8B8A8_UNORM"), width, height, bytes}; }

std::optional<Rgba8Image> decodePng(std::span<const std::byte> file) {
    if (file.size() < 8 || png_sig_cmp(reinterpret_cast<png_const_bytep>(file.data()), 0, 8)) return std::nullopt;
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_memory(&png, file.data(), file.size())) {
        if (uint64_t{png.width} * png.height > kMaxPngPixels) {
            png_image_free(&png);
            throw std::runtime_error(fmt::format("the PNG has {}x{} pixels; the limit is 2^28", png.width, png.height));
        }
        png.format = PNG_FORMAT_RGBA;
        Rgba8Image image{png.width, png.height, std::vector<std::byte>(size_t{png.width} * png.height * 4)};
        if (png_image_finish_read(&png, nullptr, image.bytes.data(), 0, nullptr)) return image;
    }
    throw std::runtime_error(fmt::format("the PNG is damaged: {}", png.message));
}

}  // namespace gpuscope::inspect
