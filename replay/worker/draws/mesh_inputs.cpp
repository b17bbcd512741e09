#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "api/gl_formats.h"
#include "api/half.h"
#include "replay/worker/draws/mesh.h"
#include "replay/worker/gl/glsl_types.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;
using api::Scalar;
using Vector = std::array<double, 4>;

struct Array {
    GLuint buffer = 0;
    uint64_t start = 0;
    GLint size = 0, type = 0, stride = 0, divisor = 0;
    bool normalised = false;
};

struct Input {
    MeshColumn column;
    GLint location = -1;  // Of a generic attribute.
    GLenum current = 0;   // The query for a conventional attribute's value.
    std::optional<Array> array;

    Vector currentValue() const {
        GLfloat value[4] = {0, 0, 0, 1};
        if (current) DRIVER(glGetFloatv)(current, value);
        if (location >= 0) DRIVER(glGetVertexAttribfv)(location, GL_CURRENT_VERTEX_ATTRIB, value);
        return {value[0], value[1], value[2], value[3]};
    }
    void append(const Vector& value) {
        column.values.insert(column.values.end(), &value[0], &value[0] + column.components);
    }
};

constexpr struct {
    const char* name;
    uint32_t components;
    GLenum current, array, size, type, stride, buffer, pointer;
    bool normalised;
} kConventional[] = {
    {"gl_Vertex", 4, 0, GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, GL_VERTEX_ARRAY_STRIDE,
     GL_VERTEX_ARRAY_BUFFER_BINDING, GL_VERTEX_ARRAY_POINTER, false},
    {"gl_Normal", 3, GL_CURRENT_NORMAL, GL_NORMAL_ARRAY, 0, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE,
     GL_NORMAL_ARRAY_BUFFER_BINDING, GL_NORMAL_ARRAY_POINTER, true},
    {"gl_Color", 4, GL_CURRENT_COLOR, GL_COLOR_ARRAY, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE, GL_COLOR_ARRAY_STRIDE,
     GL_COLOR_ARRAY_BUFFER_BINDING, GL_COLOR_ARRAY_POINTER, true},
    {"gl_MultiTexCoord0", 4, GL_CURRENT_TEXTURE_COORDS, GL_TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_SIZE,
     GL_TEXTURE_COORD_ARRAY_TYPE, GL_TEXTURE_COORD_ARRAY_STRIDE, GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING,
     GL_TEXTURE_COORD_ARRAY_POINTER, false},
};

std::optional<Array> genericArray(GLuint location) {
    const auto ask = [&](GLenum name) {
        GLint value = 0;
        DRIVER(glGetVertexAttribiv)(location, name, &value);
        return value;
    };
    if (!ask(GL_VERTEX_ATTRIB_ARRAY_ENABLED)) return std::nullopt;
    void* pointer = nullptr;
    DRIVER(glGetVertexAttribPointerv)(location, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    Array array{GLuint(ask(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)),
                api::toSlot(pointer),
                ask(GL_VERTEX_ATTRIB_ARRAY_SIZE),
                ask(GL_VERTEX_ATTRIB_ARRAY_TYPE),
                ask(GL_VERTEX_ATTRIB_ARRAY_STRIDE),
                ask(GL_VERTEX_ATTRIB_ARRAY_DIVISOR),
                bool(ask(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED))};
    // With ARB_vertex_attrib_binding, the binding point knows better. There, a stride of 0 means what it says.
    GLint64 offset = -1;
    const GLuint point = ask(GL_VERTEX_ATTRIB_BINDING);
    DRIVER(glGetInteger64i_v)(GL_VERTEX_BINDING_OFFSET, point, &offset);
    if (array.buffer && offset >= 0) {
        array.start = offset + ask(GL_VERTEX_ATTRIB_RELATIVE_OFFSET);
        DRIVER(glGetIntegeri_v)(GL_VERTEX_BINDING_STRIDE, point, &array.stride);
        if (!array.stride) array.divisor = INT32_MAX;
    }
    return array;
}

// Those that the vertex shader reads; with none, the conventional ones.
std::vector<Input> findInputs(bool fixedFunction) {
    std::vector<Input> inputs;
    GLint program = glInteger(GL_CURRENT_PROGRAM);
    if (const GLint pipeline = program ? 0 : glInteger(GL_PROGRAM_PIPELINE_BINDING))
        DRIVER(glGetProgramPipelineiv)(pipeline, GL_VERTEX_SHADER, &program);
    auto active = program ? api::glActiveAttributes(program) : std::vector<api::GlActiveVariable>();
    std::ranges::sort(active, {}, &api::GlActiveVariable::location);
    if (fixedFunction) DRIVER(glClientActiveTexture)(GL_TEXTURE0);
    if (fixedFunction) DRIVER(glActiveTexture)(GL_TEXTURE0);
    for (const auto& known : kConventional) {
        if (!fixedFunction ||
            (!active.empty() && !std::ranges::count(active, known.name, &api::GlActiveVariable::name)))
            continue;
        Input& input = inputs.emplace_back(
            Input{{known.name, fmt::format("vec{}", known.components), known.components}, -1, known.current});
        void* pointer = nullptr;
        DRIVER(glGetPointerv)(known.pointer, &pointer);
        if (DRIVER(glIsEnabled)(known.array))
            input.array = {GLuint(glInteger(known.buffer)),
                           api::toSlot(pointer),
                           known.size ? glInteger(known.size) : 3,
                           glInteger(known.type),
                           glInteger(known.stride),
                           0,
                           known.normalised};
        if (const auto alias = known.current ? std::nullopt : genericArray(0)) input.array = alias;
    }
    for (const api::GlActiveVariable& attribute : active) {
        const GlslType type = glslTypeOf(attribute.type);
        const GLint locations = attribute.location < 0 ? 0 : attribute.count * GLint(type.columns);
        for (GLint i = 0; i < locations; ++i)
            inputs.push_back(
                {{locations > 1 ? fmt::format("{}[{}]", attribute.name.substr(0, attribute.name.find('[')), i)
                                : attribute.name,
                  type.name, type.rows},
                 attribute.location + i,
                 0,
                 genericArray(attribute.location + i)});
    }
    return inputs;
}

double numberIn(Scalar type, uint64_t slot) {
    return type == Scalar::F32   ? api::fromSlot<float>(slot)
           : type == Scalar::F64 ? api::fromSlot<double>(slot)
                                 : double(int64_t(slot));
}

// OpenGL 4.6, section 2.3.5.
double fromBits(uint32_t bits, int width, bool isSigned, bool normalised) {
    const int64_t value =
        isSigned ? int64_t{int32_t(bits << (32 - width)) >> (32 - width)} : bits & ((int64_t{1} << width) - 1);
    return normalised ? std::max(double(value) / double((int64_t{1} << (width - isSigned)) - 1), -1.0) : double(value);
}

// NaN where the data cannot be read.
Vector fetch(const Array& array, uint64_t element) {
    const size_t width = api::glTypeBytes(array.type), size = std::clamp(array.size, 1, 4);
    const size_t bytes = api::glTypeIsPacked(array.type) ? width : width * size;
    std::byte data[36] = {};
    if (!width ||
        !readVertexData(array.buffer, array.start + element * (array.stride ? array.stride : bytes), {data, bytes}))
        return {NAN, NAN, NAN, NAN};
    Vector value{0, 0, 0, 1};
    const auto word = [&](size_t at) { return uint32_t(api::loadSlot(Scalar::U32, data + at)); };
    for (size_t i = 0; i < size; ++i) {
        switch (array.type) {
        case GL_FLOAT: value[i] = api::fromSlot<float>(word(i * 4)); break;
        case GL_DOUBLE: value[i] = api::fromSlot<double>(api::loadSlot(Scalar::U64, data + i * 8)); break;
        case GL_HALF_FLOAT: value[i] = api::halfToFloat(word(i * 2)); break;
        case GL_FIXED: value[i] = int32_t(word(i * 4)) / 65536.0; break;
        case GL_UNSIGNED_INT_10F_11F_11F_REV:
            value[i] = api::halfToFloat(i == 2 ? word(0) >> 22 << 5 : (word(0) >> 11 * i % 22 & 0x7ff) << 4);
            break;
        case GL_INT_2_10_10_10_REV:
        case GL_UNSIGNED_INT_2_10_10_10_REV:
            value[i] =
                fromBits(word(0) >> 10 * i, i == 3 ? 2 : 10, array.type == GL_INT_2_10_10_10_REV, array.normalised);
            break;
        default:
            value[i] =
                fromBits(word(i * width), int(std::min<size_t>(width, 4) * 8),
                         array.type == GL_BYTE || array.type == GL_SHORT || array.type == GL_INT, array.normalised);
        }
    }
    if (array.size == GL_BGRA) std::swap(value[0], value[2]);
    return value;
}

Vector positionIn(const api::Arguments& call) {
    const std::string_view name = call.function->name;
    const size_t skipped = name.starts_with("glVertexAttrib"), size = name[name.find_first_of("1234")] - '0';
    const api::Parameter& parameter = call.function->first[skipped];
    Vector value{0, 0, 0, 1};
    for (size_t i = 0; i < size; ++i)
        value[i] = numberIn(parameter.type, parameter.passing == api::Passing::Value
                                                ? call.at(skipped + i)
                                                : api::loadSlot(parameter.type, call.at<const std::byte*>(skipped) +
                                                                                    i * api::sizeOf(parameter.type)));
    return value;
}

}  // namespace

bool readVertexData(GLuint buffer, uint64_t at, std::span<std::byte> out) {
    // Without a buffer, a small number is an offset that the program meant for one.
    constexpr uint64_t kLowestAddress = uint64_t{1} << 32;
    if (!buffer) return at >= kLowestAddress && std::memcpy(out.data(), api::fromSlot<const void*>(at), out.size());
    DRIVER(glGetError)();
    DRIVER(glGetNamedBufferSubData)(buffer, GLintptr(at), GLsizeiptr(out.size()), out.data());
    return DRIVER(glGetError)() == GL_NO_ERROR;
}

void listArrayInputs(GlPlayer& player, GlContext& context, const DirectDraw& draw, const MeshRequest& request,
                     Mesh& mesh) {
    std::vector<Input> inputs = findInputs(context.features.fixedFunction);
    std::vector<Vector> constants;
    for (const Input& input : inputs) constants.push_back(input.currentValue());
    const size_t width = std::min<size_t>(api::glTypeBytes(draw.indexType), 4);
    const GLuint elements = glInteger(GL_ELEMENT_ARRAY_BUFFER_BINDING);
    const int64_t restart = DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART_FIXED_INDEX) ? (int64_t{1} << 8 * width) - 1
                            : DRIVER(glIsEnabled)(GL_PRIMITIVE_RESTART)
                                ? int64_t{GLuint(glInteger(GL_PRIMITIVE_RESTART_INDEX))}
                                : -1;
    player.contexts().useInspector(context);
    mesh.inputs.vertices = std::max(draw.count, 0);
    for (uint32_t row = 0; row < std::min<uint64_t>(mesh.inputs.vertices, request.limit); ++row) {
        uint32_t index = width ? 0 : row;
        if (width && !readVertexData(elements, draw.indices + row * width,
                                     std::as_writable_bytes(std::span(&index, 1)).first(width))) {
            mesh.inputs.note = fmt::format("the indices from row {} on cannot be read", row);
            break;
        }
        const int64_t vertex = mesh.indices.emplace_back(width && index == restart ? -1 : int64_t{index} + draw.first);
        for (size_t i = 0; i < inputs.size(); ++i) {
            const std::optional<Array>& array = inputs[i].array;
            inputs[i].append(
                vertex < 0 ? Vector{NAN, NAN, NAN, NAN}
                : !array
                    ? constants[i]
                    : fetch(*array, array->divisor ? draw.baseInstance + request.instance / array->divisor : vertex));
        }
    }
    for (Input& input : inputs) mesh.inputs.columns.push_back(std::move(input.column));
}

// Outside glBegin, the driver itself tells what each call makes of an attribute.
void listImmediateInputs(GlPlayer& player, const HeldEvent& block, const MeshRequest& request, Mesh& mesh) {
    std::vector<Input> inputs = findInputs(true);
    DRIVER(glPushAttrib)(GL_CURRENT_BIT | GL_LIGHTING_BIT);
    for (const RecordedCall& call : std::span(block.calls()).subspan(1, block.calls().size() - 2)) {
        const std::string_view name = call.function->name;
        if (call.canonical() == api::Fn::glArrayElement || name.starts_with("glCallList") ||
            name.starts_with("glEval")) {
            mesh.inputs.note = fmt::format("the vertices that {} gives are left out", name);
        } else if (!isVertexCall(call)) {
            player.playForError(call);
        } else if (++mesh.inputs.vertices <= request.limit) {
            mesh.indices.push_back(int64_t(mesh.indices.size()));
            const Vector position = positionIn(player.prepare(call));
            for (Input& input : inputs)
                input.append(input.current || input.location > 0 ? input.currentValue() : position);
        }
    }
    DRIVER(glPopAttrib)();
    for (Input& input : inputs) mesh.inputs.columns.push_back(std::move(input.column));
}

}  // namespace gpuscope::replay
