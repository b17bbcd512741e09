#include "capture/guest/gl/pixel_extents.h"

#include <algorithm>

#include "api/gl.h"
#include "api/gl_formats.h"
#include "capture/guest/gl/context.h"

namespace gpuscope::capture {
namespace {

using api::glInteger;

struct Box {
    int64_t width = 1, height = 1, depth = 1;
    bool volume = false;  // Image height and skipped images apply.

    bool empty() const { return width <= 0 || height <= 0 || depth <= 0; }
};

struct Storage {
    int64_t alignment = 1, rowLength = 0, imageHeight = 0, skipPixels = 0, skipRows = 0, skipImages = 0;
};

int64_t ceilDivide(int64_t a, int64_t b) { return (a + b - 1) / b; }

Storage storageState(const api::GlFeatures& features, bool pack, bool volume) {
    Storage storage;
    storage.alignment = std::max(glInteger(pack ? GL_PACK_ALIGNMENT : GL_UNPACK_ALIGNMENT), 1);
    if (pack ? features.packRowLength : features.unpackRowLength) {
        storage.rowLength = glInteger(pack ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH);
        storage.skipPixels = glInteger(pack ? GL_PACK_SKIP_PIXELS : GL_UNPACK_SKIP_PIXELS);
        storage.skipRows = glInteger(pack ? GL_PACK_SKIP_ROWS : GL_UNPACK_SKIP_ROWS);
    }
    if (volume && features.unpackImages && !(pack && features.es)) {
        storage.imageHeight = glInteger(pack ? GL_PACK_IMAGE_HEIGHT : GL_UNPACK_IMAGE_HEIGHT);
        storage.skipImages = glInteger(pack ? GL_PACK_SKIP_IMAGES : GL_UNPACK_SKIP_IMAGES);
    }
    return storage;
}

size_t spanOf(const Box& box, const Storage& s, int64_t pixelBits) {
    if (box.empty()) return 0;
    const auto row =
        ceilDivide(ceilDivide((s.rowLength ? s.rowLength : box.width) * pixelBits, 8), s.alignment) * s.alignment;
    const __int128 image = __int128(row) * (s.imageHeight ? s.imageHeight : box.height);
    const __int128 span = (s.skipImages + box.depth - 1) * image + __int128(s.skipRows + box.height - 1) * row +
                          ceilDivide((s.skipPixels + box.width) * pixelBits, 8);
    // No driver accepts so much, and the program may have passed it on purpose.
    return span > __int128(1) << 36 ? 0 : size_t(span);
}

// A property of the level that a glGet*Image call reads, asked in the style of that call.
GLint levelInteger(const Call& call, GLenum name) {
    const auto level = call.named<GLint>("level", call.named<GLint>("lod"));
    const auto target = call.named<GLenum>("target");
    GLint value = 0;
    if (call.function->indexOf("texunit") >= 0)
        DRIVER(glGetMultiTexLevelParameterivEXT)(call.at<GLenum>(0), target, level, name, &value);
    else if (call.function->indexOf("texture") < 0)
        DRIVER(glGetTexLevelParameteriv)(target, level, name, &value);
    else if (call.function->indexOf("target") >= 0)
        DRIVER(glGetTextureLevelParameterivEXT)(call.at<GLuint>(0), target, level, name, &value);
    else
        DRIVER(glGetTextureLevelParameteriv)(call.at<GLuint>(0), level, name, &value);
    return value;
}

// The error of a bad target or level is one that the call itself raises, so asking adds none.
Box boxOf(const Call& call, bool pack) {
    if (call.function->indexOf("format") < 0 && call.function->indexOf("width") < 0 &&
        call.function->indexOf("level") < 0 && call.function->indexOf("lod") < 0)
        return {32, 32};  // The polygon stipple.
    if (!pack || call.function->indexOf("width") >= 0)
        return {call.named<int64_t>("width", call.named<int64_t>("count")), call.named<int64_t>("height", 1),
                call.named<int64_t>("depth", 1), call.function->indexOf("depth") >= 0};
    Box box{levelInteger(call, GL_TEXTURE_WIDTH)};
    if (box.empty()) return box;
    box.height = levelInteger(call, GL_TEXTURE_HEIGHT);
    box.depth = levelInteger(call, GL_TEXTURE_DEPTH);
    const auto target = call.named<GLenum>("target");
    // Not every context can tell whether a named texture is a cube. The call's bufSize then bounds the guess.
    if (!target && box.depth == 1 && box.width == box.height) box.depth = 6;
    box.volume = box.depth > 1 || target == GL_TEXTURE_3D || target == GL_TEXTURE_2D_ARRAY;
    return box;
}

size_t plainBytes(const Call& call, const api::GlFeatures& features, bool pack) {
    const auto type = call.named<GLenum>("type", GL_BITMAP);
    const size_t bits = type == GL_BITMAP ? 1 : 8 * api::glPixelBytes(call.named<GLenum>("format"), type);
    const Box box = boxOf(call, pack);
    return bits ? spanOf(box, storageState(features, pack, box.volume), int64_t(bits)) : 0;
}

size_t compressedBytes(const Call& call, const api::GlFeatures& features, bool pack) {
    Box box = boxOf(call, pack);
    auto tight = std::max<int64_t>(call.named<int64_t>("imageSize", call.named<int64_t>("bufSize")), 0);
    if (pack && call.function->indexOf("bufSize") < 0 && !box.empty() && levelInteger(call, GL_TEXTURE_COMPRESSED))
        tight = levelInteger(call, GL_TEXTURE_COMPRESSED_IMAGE_SIZE);
    if (!features.compressedPixelStorage) return tight;
    const GLenum first = pack ? GL_PACK_COMPRESSED_BLOCK_WIDTH : GL_UNPACK_COMPRESSED_BLOCK_WIDTH;
    const int64_t blockBytes = glInteger(first + 3), blockWidth = blockBytes ? glInteger(first) : 0;
    if (!blockWidth || box.empty()) return tight;

    // A block dimension that is 0 turns the skips and the length of that axis off.
    const int64_t blockHeight = glInteger(first + 1), blockDepth = glInteger(first + 2);
    const Storage pixels = storageState(features, pack, box.volume);
    Storage blocks{.rowLength = ceilDivide(pixels.rowLength, blockWidth), .skipPixels = pixels.skipPixels / blockWidth};
    box.width = ceilDivide(box.width, blockWidth);
    box.depth = ceilDivide(box.depth, std::max<int64_t>(blockDepth, 1));
    box.height = blockHeight ? ceilDivide(box.height, blockHeight) : tight / (box.width * blockBytes) / box.depth;
    if (blockHeight) blocks.imageHeight = ceilDivide(pixels.imageHeight, blockHeight);
    if (blockHeight) blocks.skipRows = pixels.skipRows / blockHeight;
    if (blockDepth) blocks.skipImages = pixels.skipImages / blockDepth;
    return std::max<size_t>(tight, spanOf(box, blocks, blockBytes * 8));
}

size_t pixelMapEntries(const Call& call, bool pack) {
    if (!pack) return std::max(call.named<GLsizei>("mapsize"), 0);
    const auto map = call.at<GLenum>(0);
    if (map < GL_PIXEL_MAP_I_TO_I || map > GL_PIXEL_MAP_A_TO_A) return 0;
    return glInteger(map - GL_PIXEL_MAP_I_TO_I + GL_PIXEL_MAP_I_TO_I_SIZE);
}

}  // namespace

std::optional<size_t> pixelBytes(const Call& call, size_t parameter) {
    const GlContext* context = queryableContext();
    if (!context) return 0;
    const api::Parameter& described = call.function->first[parameter];
    const bool pack = described.passing == api::Passing::Out;
    if (context->features.pixelBuffers &&
        glInteger(pack ? GL_PIXEL_PACK_BUFFER_BINDING : GL_PIXEL_UNPACK_BUFFER_BINDING))
        return std::nullopt;
    size_t size = 0;
    if (described.extent == api::Extent::PixelMap)
        size = pixelMapEntries(call, pack) * api::sizeOf(described.type);
    else if (described.extent == api::Extent::CompressedPixels)
        size = compressedBytes(call, context->features, pack);
    else
        size = plainBytes(call, context->features, pack);
    return std::min<size_t>(size, std::max<int64_t>(call.named<int64_t>("bufSize", INT64_MAX), 0));
}

}  // namespace gpuscope::capture
