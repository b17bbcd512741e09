#include "capture/guest/gl/client_arrays.h"

#include <algorithm>
#include <cstring>

#include "api/gl.h"
#include "api/gl_formats.h"
#include "capture/guest/readable.h"

namespace gpuscope::capture {
namespace {

using api::glInteger;

// A size or type that is no query is the value itself.
struct LegacyArray {
    GLenum enable, binding, size, type, stride, pointer;
    bool desktop, es;
};

constexpr LegacyArray kTextureCoordinates{GL_TEXTURE_COORD_ARRAY,        GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING,
                                          GL_TEXTURE_COORD_ARRAY_SIZE,   GL_TEXTURE_COORD_ARRAY_TYPE,
                                          GL_TEXTURE_COORD_ARRAY_STRIDE, GL_TEXTURE_COORD_ARRAY_POINTER};
constexpr LegacyArray kLegacyArrays[] = {
    {GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_BUFFER_BINDING, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE,
     GL_VERTEX_ARRAY_STRIDE, GL_VERTEX_ARRAY_POINTER, true, true},
    {GL_NORMAL_ARRAY, GL_NORMAL_ARRAY_BUFFER_BINDING, 3, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE,
     GL_NORMAL_ARRAY_POINTER, true, true},
    {GL_COLOR_ARRAY, GL_COLOR_ARRAY_BUFFER_BINDING, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, GL_COLOR_ARRAY_STRIDE,
     GL_COLOR_ARRAY_POINTER, true, true},
    {GL_SECONDARY_COLOR_ARRAY, GL_SECONDARY_COLOR_ARRAY_BUFFER_BINDING, GL_SECONDARY_COLOR_ARRAY_SIZE,
     GL_SECONDARY_COLOR_ARRAY_TYPE, GL_SECONDARY_COLOR_ARRAY_STRIDE, GL_SECONDARY_COLOR_ARRAY_POINTER, true, false},
    {GL_FOG_COORD_ARRAY, GL_FOG_COORD_ARRAY_BUFFER_BINDING, 1, GL_FOG_COORD_ARRAY_TYPE, GL_FOG_COORD_ARRAY_STRIDE,
     GL_FOG_COORD_ARRAY_POINTER, true, false},
    {GL_INDEX_ARRAY, GL_INDEX_ARRAY_BUFFER_BINDING, 1, GL_INDEX_ARRAY_TYPE, GL_INDEX_ARRAY_STRIDE,
     GL_INDEX_ARRAY_POINTER, true, false},
    {GL_EDGE_FLAG_ARRAY, GL_EDGE_FLAG_ARRAY_BUFFER_BINDING, 1, GL_UNSIGNED_BYTE, GL_EDGE_FLAG_ARRAY_STRIDE,
     GL_EDGE_FLAG_ARRAY_POINTER, true, false},
    {0x8B9C, 0x8B9F, 1, 0x898A, 0x898B, 0x898C, false, true},  // OES_point_size_array
};

void add(std::vector<ClientArray>& arrays, const void* pointer, GLint size, GLenum type, GLint stride, GLint divisor) {
    const size_t bytes = api::glTypeBytes(type) * (api::glTypeIsPacked(type) ? 1 : size == GL_BGRA ? 4 : size);
    if (pointer)
        arrays.push_back({static_cast<const std::byte*>(pointer), bytes, stride ? stride : bytes, size_t(divisor)});
}

void addLegacy(std::vector<ClientArray>& arrays, const LegacyArray& array) {
    if (!DRIVER(glIsEnabled)(array.enable) || glInteger(array.binding)) return;
    void* pointer = nullptr;
    DRIVER(glGetPointerv)(array.pointer, &pointer);
    add(arrays, pointer, array.size <= 4 ? GLint(array.size) : glInteger(array.size),
        array.type == GL_UNSIGNED_BYTE ? array.type : glInteger(array.type), glInteger(array.stride), 0);
}

void addGeneric(std::vector<ClientArray>& arrays, GLuint index, bool instanced) {
    const auto ask = [&](GLenum name) {
        GLint value = 0;
        DRIVER(glGetVertexAttribiv)(index, name, &value);
        return value;
    };
    if (!ask(GL_VERTEX_ATTRIB_ARRAY_ENABLED) || ask(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)) return;
    void* pointer = nullptr;
    DRIVER(glGetVertexAttribPointerv)(index, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    add(arrays, pointer, ask(GL_VERTEX_ATTRIB_ARRAY_SIZE), ask(GL_VERTEX_ATTRIB_ARRAY_TYPE),
        ask(GL_VERTEX_ATTRIB_ARRAY_STRIDE), instanced ? ask(GL_VERTEX_ATTRIB_ARRAY_DIVISOR) : 0);
}

struct Range {
    int64_t first = INT64_MAX, last = -1;

    void include(int64_t start, int64_t count) {
        if (count <= 0) return;
        first = std::min(first, std::max<int64_t>(start, 0));
        last = std::max(last, start + count - 1);
    }
};

// Empty when the bytes lie outside the buffer, or the program has it mapped: then the draw fails too.
std::vector<std::byte> readBound(const api::GlFeatures& features, GLenum target, const void* offset, size_t size) {
    if (!glInteger(api::glBufferBindingOf(target))) {
        const auto* data = static_cast<const std::byte*>(offset);
        return {data, data + readableBytes(data, size)};
    }
    GLint total = 0, mapped = 0, access = 0;
    DRIVER(glGetBufferParameteriv)(target, GL_BUFFER_SIZE, &total);
    DRIVER(glGetBufferParameteriv)(target, GL_BUFFER_MAPPED, &mapped);
    if (mapped) DRIVER(glGetBufferParameteriv)(target, GL_BUFFER_ACCESS_FLAGS, &access);
    const auto at = reinterpret_cast<GLintptr>(offset);
    if (at < 0 || at + GLintptr(size) > total || !size ||
        (mapped && (features.es || !(access & GL_MAP_PERSISTENT_BIT))))
        return {};
    std::vector<std::byte> data(size);
    if (!features.es) {
        DRIVER(glGetBufferSubData)(target, at, GLsizeiptr(size), data.data());
    } else if (const void* source = DRIVER(glMapBufferRange)(target, at, GLsizeiptr(size), GL_MAP_READ_BIT)) {
        std::memcpy(data.data(), source, size);
        DRIVER(glUnmapBuffer)(target);
    }
    return data;
}

class VertexUse {
public:
    VertexUse(const Call& call, const api::GlFeatures& features) : call_(call), features_(features) {
        const api::Function& function = *call.function;
        const bool multi = std::string_view(function.name).starts_with("glMulti");
        const auto repeats =
            call.named<int64_t>("instancecount", call.named<int64_t>("drawcount", call.named<int64_t>("primcount", 1)));
        if (function.indexOf("indirect") >= 0) {
            addIndirect(repeats);
            return;
        }
        instances = multi ? 1 : repeats;
        baseInstance = call.named<int64_t>("baseinstance");
        for (int64_t i = 0; i < (multi ? repeats : 1); ++i) {
            const auto value = [&](std::string_view name) {
                return multi ? item<GLint>(name, i) : call.named<GLint>(name);
            };
            if (function.indexOf("indices") < 0)
                vertices.include(value("first"), value("count"));
            else
                addIndices(multi ? item<const void*>("indices", i) : call.named<const void*>("indices"), value("count"),
                           value("basevertex"));
        }
    }

    Range vertices;
    int64_t instances = 1, baseInstance = 0;

private:
    template <class T>
    T item(std::string_view name, int64_t i) const {
        const auto* items = call_.named<const T*>(name);
        return items && readableBytes(items + i, sizeof(T)) == sizeof(T) ? items[i] : T{};
    }

    void addIndices(const void* indices, int64_t count, int64_t base) {
        const size_t width = api::glTypeBytes(call_.named<GLenum>("type"));
        if (count <= 0 || width == 0 || width > 4) return;
        int64_t restart = -1;
        if (features_.has(43, 30, "GL_ARB_ES3_compatibility") && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART_FIXED_INDEX))
            restart = (int64_t{1} << 8 * width) - 1;
        else if (features_.has(31, 0) && DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART))
            restart = GLuint(glInteger(GL_PRIMITIVE_RESTART_INDEX));
        const std::vector<std::byte> data = readBound(features_, GL_ELEMENT_ARRAY_BUFFER, indices, count * width);
        for (size_t at = 0; at + width <= data.size(); at += width) {
            uint32_t index = 0;
            std::memcpy(&index, &data[at], width);
            if (index != restart) vertices.include(base + index, 1);
        }
    }

    // Instances are covered from 0 on, since the commands may start theirs in different places.
    void addIndirect(int64_t draws) {
        const bool indexed = call_.function->indexOf("type") >= 0;
        const size_t size = indexed ? 20 : 16, stride = std::max<int64_t>(call_.named<int64_t>("stride"), 0);
        const size_t indexBytes = api::glTypeBytes(call_.named<GLenum>("type"));
        for (int64_t i = 0; i < call_.named<int64_t>("maxdrawcount", draws); ++i) {
            const auto* at = call_.named<const std::byte*>("indirect") + i * (stride ? stride : size);
            const std::vector<std::byte> data = readBound(features_, GL_DRAW_INDIRECT_BUFFER, at, size);
            if (data.size() < size) return;
            uint32_t words[5] = {};
            std::memcpy(words, data.data(), size);
            instances = std::max(instances, int64_t(words[1]) + words[indexed ? 4 : 3]);
            if (indexed)
                addIndices(reinterpret_cast<const void*>(words[2] * indexBytes), words[0], int32_t(words[3]));
            else
                vertices.include(words[2], words[0]);
        }
    }

    const Call& call_;
    const api::GlFeatures& features_;
};

void record(const std::vector<ClientArray>& arrays, Range vertices, int64_t baseInstance, int64_t instances) {
    if (vertices.last < vertices.first || instances <= 0) return;
    struct Span {
        uintptr_t begin, end, pointer;
    };
    std::vector<Span> spans;
    for (const ClientArray& array : arrays) {
        const Range used =
            array.divisor ? Range{baseInstance, baseInstance + (instances - 1) / int64_t(array.divisor)} : vertices;
        const auto pointer = reinterpret_cast<uintptr_t>(array.pointer);
        spans.push_back(
            {pointer + used.first * array.stride, pointer + used.last * array.stride + array.elementBytes, pointer});
    }
    std::ranges::sort(spans, {}, &Span::begin);
    for (auto span = spans.begin(); span != spans.end();) {
        // Interleaved arrays are recorded once. Replay places memory by the top half of its pointer.
        Span merged = *span;
        while (++span != spans.end() && span->begin <= merged.end && span->pointer >> 32 == merged.pointer >> 32)
            merged.end = std::max(merged.end, span->end);
        recordOwn(Fn::gpuscopeClientArray, merged.pointer, merged.begin - merged.pointer, merged.end - merged.begin,
                  merged.begin);
    }
}

}  // namespace

std::vector<ClientArray> enabledClientArrays(const api::GlFeatures& features) {
    std::vector<ClientArray> arrays;
    if (features.fixedFunction) {
        for (const LegacyArray& array : kLegacyArrays)
            if (features.es ? array.es : array.desktop) addLegacy(arrays, array);
        const GLenum active = glInteger(GL_CLIENT_ACTIVE_TEXTURE);
        for (int unit = glInteger(features.shaders ? GL_MAX_TEXTURE_COORDS : GL_MAX_TEXTURE_UNITS); unit-- > 0;) {
            DRIVER(glClientActiveTexture)(GL_TEXTURE0 + unit);
            addLegacy(arrays, kTextureCoordinates);
        }
        DRIVER(glClientActiveTexture)(active);
    }
    for (int i = 0, count = features.shaders ? glInteger(GL_MAX_VERTEX_ATTRIBS) : 0; i < count; ++i)
        addGeneric(arrays, i, features.instancedArrays);
    return arrays;
}

void recordClientArrays(const Call& call, const GlContext& context) {
    const bool element = call.canonical() == Fn::glArrayElement;
    if (!element &&
        (context.insideBegin || (call.function->indexOf("count") < 0 && call.function->indexOf("indirect") < 0)))
        return;
    const std::vector<ClientArray> arrays =
        context.insideBegin ? context.arraysAtBegin : enabledClientArrays(context.features);
    if (arrays.empty()) return;
    if (element) return record(arrays, {call.at<int64_t>(0), call.at<int64_t>(0)}, 0, 1);
    const VertexUse use(call, context.features);
    record(arrays, use.vertices, use.baseInstance, use.instances);
}

}  // namespace gpuscope::capture
