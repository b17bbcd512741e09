#include "inspect/image/contents_image.h"

#include <fmt/core.h>

#include <stdexcept>

#include "decode/text.h"
#include "inspect/files.h"
#include "inspect/image/plugins.h"

namespace gpuscope::inspect {

Image imageOf(const replay::Contents& contents) {
    const replay::Resource& resource = contents.resource;
    if (!resource.isImage) throw std::runtime_error(fmt::format("{} is a buffer, not an image", resource.id));
    std::optional<decode::TexelFormat> format =
        contents.clOrder    ? decode::clImageFormat(contents.clOrder, contents.clType)
        : contents.glFormat ? decode::glPixelFormat(contents.glFormat, contents.glType)
                            : decode::glCompressedFormat(contents.glInternalFormat);
    if (!format)
        throw std::runtime_error(fmt::format("no decoder knows {}, the format of {}", resource.format, resource.id));
    if (contents.glFormat) format = format->asSrgb(decode::isGlSrgb(contents.glInternalFormat));
    return {withDecoder(*format), contents.width, contents.height,
            contents.depth,       contents.bytes, resource.shape.ends_with("3D")};
}

void exportContents(const replay::Contents& contents, const std::filesystem::path& path, bool isTarget) {
    const bool namesPicture =
        decode::text::isAnyOf(decode::text::lowerCase(path.extension().native()), {".png", ".exr", ".dds"});
    if (contents.resource.isImage ? imageFileKind(path) != ImageFileKind::Raw : namesPicture) {
        Image image = imageOf(contents);
        image.bottomUp = isTarget && !contents.clOrder;
        return writeImage(path, image);
    }
    NewFile file(path);
    file.write(contents.bytes);
    file.finish();
}

}  // namespace gpuscope::inspect
