#include "capture/guest/gl/extents.h"

#include <algorithm>

#include "api/gl.h"
#include "api/gl_formats.h"
#include "capture/guest/gl/context.h"
#include "capture/guest/gl/pixel_extents.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

using api::Extent;

constexpr GLenum kTextureCropRectOes = 0x8B9D;

// All the names that take more than one value as an input, and the common ones among queries. Recording too little
// of a query only verifies less.
size_t valuesNamed(GLenum name) {
    switch (name) {
    case GL_VIEWPORT:
    case GL_SCISSOR_BOX:
    case GL_COLOR_CLEAR_VALUE:
    case GL_COLOR_WRITEMASK:
    case GL_BLEND_COLOR:
    case GL_CURRENT_COLOR:
    case GL_CURRENT_RASTER_POSITION:
    case GL_CURRENT_VERTEX_ATTRIB:
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_SPECULAR:
    case GL_POSITION:
    case GL_EMISSION:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_LIGHT_MODEL_AMBIENT:
    case GL_FOG_COLOR:
    case GL_OBJECT_PLANE:
    case GL_EYE_PLANE:
    case GL_TEXTURE_ENV_COLOR:
    case GL_TEXTURE_BORDER_COLOR:
    case GL_TEXTURE_SWIZZLE_RGBA:
    case kTextureCropRectOes:
    case GL_COLOR_TABLE_SCALE:
    case GL_COLOR_TABLE_BIAS:
    case GL_CONVOLUTION_BORDER_COLOR:
    case GL_CONVOLUTION_FILTER_SCALE:
    case GL_CONVOLUTION_FILTER_BIAS:
    case GL_CONSTANT_COLOR0_NV:
    case GL_CONSTANT_COLOR1_NV:
    case GL_OFFSET_TEXTURE_MATRIX_NV:
    case GL_PATCH_DEFAULT_OUTER_LEVEL: return 4;
    case GL_SPOT_DIRECTION:
    case GL_COLOR_INDEXES:
    case GL_CURRENT_NORMAL:
    case GL_POINT_DISTANCE_ATTENUATION: return 3;
    case GL_DEPTH_RANGE:
    case GL_MAX_VIEWPORT_DIMS:
    case GL_SAMPLE_POSITION:
    case GL_PATCH_DEFAULT_INNER_LEVEL: return 2;
    case GL_MODELVIEW_MATRIX:
    case GL_PROJECTION_MATRIX:
    case GL_TEXTURE_MATRIX: return 16;
    default: return 1;
    }
}

size_t count(const Call& call, std::string_view name, int64_t absent = 0) {
    return size_t(std::max<int64_t>(call.named<int64_t>(name, absent), 0));
}

size_t controlPointValues(const Call& call) {
    constexpr size_t kComponents[] = {4, 1, 3, 1, 2,
                                      3, 4, 3, 4};  // From GL_MAP1_COLOR_4, and again from GL_MAP2_COLOR_4.
    const size_t kind = (call.at<GLenum>(0) - GL_MAP1_COLOR_4) % (GL_MAP2_COLOR_4 - GL_MAP1_COLOR_4);
    size_t values = kind < std::size(kComponents) ? kComponents[kind] : 0;
    for (const std::string axis : {"", "u", "v"})
        values += (std::max<size_t>(count(call, axis + "order"), 1) - 1) * count(call, axis + "stride");
    return values;
}

size_t indirectBytes(const Call& call) {
    const size_t command = call.function->indexOf("type") < 0 ? 16 : 20;
    const size_t draws = count(call, "drawcount", count(call, "primcount", 1));
    const size_t stride = count(call, "stride");
    return draws ? (draws - 1) * (stride ? stride : command) + command : 0;
}

// No memory is mapped at such a low address, so most offsets need no query.
bool pointsToClient(const void* pointer, GLenum binding) {
    if (reinterpret_cast<uintptr_t>(pointer) < 0x10000 || !thisThread.context) return false;
    // A glBegin may have failed, or a display list ended it, so the call may well be legal.
    return queryableContext() ? !api::glInteger(binding) : readableBytes(pointer, 1) != 0;
}

void attachIndexLists(Call& call, size_t parameter) {
    const auto* lists = call.at<const void* const*>(parameter);
    const auto* counts = call.named<const GLsizei*>("count");
    const size_t draws = readableBytes(counts, 4 * count(call, "drawcount", count(call, "primcount"))) / 4;
    if (draws == 0 || !queryableContext() || api::glInteger(GL_ELEMENT_ARRAY_BUFFER_BINDING))
        return call.attach(parameter, lists, draws * sizeof *lists);
    const size_t indexBytes = api::glTypeBytes(call.named<GLenum>("type"));
    for (size_t i = 0, known = readableBytes(lists, draws * sizeof *lists) / sizeof *lists; i < known; ++i)
        call.attach(parameter, lists[i], std::max(counts[i], 0) * indexBytes,
                    api::kListItem | (lists[i] ? 0 : api::kNullItem));
}

}  // namespace

std::optional<size_t> glPointerBytes(const Call& call, size_t parameter) {
    const api::Parameter& described = call.function->first[parameter];
    const size_t element = api::sizeOf(described.type);
    const auto* pointer = call.at<const void*>(parameter);
    switch (described.extent) {
    case Extent::ByName: return valuesNamed(call.at<GLenum>(described.source)) * element;
    case Extent::Texel: return api::glPixelBytes(call.named<GLenum>("format"), call.named<GLenum>("type"));
    case Extent::ClearValue: return (call.named<GLenum>("buffer") == GL_COLOR ? 4 : 1) * element;
    case Extent::ListNames: return count(call, "n") * api::glTypeBytes(call.named<GLenum>("type"));
    case Extent::ControlPoints: return controlPointValues(call) * element;
    case Extent::Indices:
        if (!pointsToClient(pointer, GL_ELEMENT_ARRAY_BUFFER_BINDING)) return std::nullopt;
        return count(call, "count") * api::glTypeBytes(call.named<GLenum>("type"));
    case Extent::Indirect:
        if (!pointsToClient(pointer, GL_DRAW_INDIRECT_BUFFER_BINDING)) return std::nullopt;
        return indirectBytes(call);
    case Extent::QueryResult: {
        const GlContext* context = queryableContext();
        if (context && context->features.queryBuffers && api::glInteger(GL_QUERY_BUFFER_BINDING)) return std::nullopt;
        return element;
    }
    default: return pixelBytes(call, parameter);
    }
}

void attachGlInput(Call& call, size_t parameter) {
    const auto* pointer = call.at<const void*>(parameter);
    switch (call.function->first[parameter].extent) {
    case Extent::Kept: return call.attachAddress(parameter);
    case Extent::BufferData:
        return call.attach(parameter, pointer, count(call, "size"),
                           call.at(0) == GL_EXTERNAL_VIRTUAL_MEMORY_BUFFER_AMD ? api::kInPlace : 0);
    case Extent::IndexLists: return attachIndexLists(call, parameter);
    case Extent::ArrayPointer:
        if (!pointsToClient(pointer, GL_ARRAY_BUFFER_BINDING)) return;
        thisThread.context->usesClientArrays = true;
        return call.attachAddress(parameter);
    default:
        if (const std::optional<size_t> size = glPointerBytes(call, parameter)) call.attach(parameter, pointer, *size);
    }
}

}  // namespace gpuscope::capture
