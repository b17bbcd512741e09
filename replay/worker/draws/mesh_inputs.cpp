#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "replay/worker/draws/mesh.h"
#include "replay/worker/gl/glsl_types.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;
using api::Scalar;
using Vector = std::array<double, 4>;

struct Input {
    MeshColumn column;
    GLint location = -1;  // Of a generic attribute.
    GLenum current = 0;   // The query for a conventional attribute's value.
    std::optional<VertexArray> array;
    GLenum unit = 0;  // Of texture coordinates.

    bool isPosition() const { return !current && location <= 0; }
    Vector currentValue() const {
        GLfloat value[4] = {0, 0, 0, 1};
        if (unit) DRIVER(glActiveTexture)(unit);
        if (current) DRIVER(glGetFloatv)(current, value);
        if (location >= 0) DRIVER(glGetVertexAttribfv)(location, GL_CURRENT_VERTEX_ATTRIB, value);
        return {value[0], value[1], value[2], value[3]};
    }
    void append(const Vector& value) {
        column.values.insert(column.values.end(), value.begin(), value.begin() + column.components);
    }
    // Replaces the rows whose element is not negative. The inspector must be current.
    void fetch(std::span<const int64_t> elements) {
        array->fetch(elements, [&](size_t row, const Vector& value) {
            std::copy_n(value.begin(), column.components, &column.values[row * column.components]);
        });
    }
};

constexpr struct Conventional {
    const char *name, *setter;  // With no setter, it is listed even if the draw never sets it.
    uint32_t components;
    GLenum current, array, size, type, stride, buffer, pointer;
    bool normalised;
} kConventional[] = {
    {"gl_Vertex", nullptr, 4, 0, GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_SIZE, GL_VERTEX_ARRAY_TYPE, GL_VERTEX_ARRAY_STRIDE,
     GL_VERTEX_ARRAY_BUFFER_BINDING, GL_VERTEX_ARRAY_POINTER, false},
    {"gl_Normal", nullptr, 3, GL_CURRENT_NORMAL, GL_NORMAL_ARRAY, 0, GL_NORMAL_ARRAY_TYPE, GL_NORMAL_ARRAY_STRIDE,
     GL_NORMAL_ARRAY_BUFFER_BINDING, GL_NORMAL_ARRAY_POINTER, true},
    {"gl_Color", nullptr, 4, GL_CURRENT_COLOR, GL_COLOR_ARRAY, GL_COLOR_ARRAY_SIZE, GL_COLOR_ARRAY_TYPE,
     GL_COLOR_ARRAY_STRIDE, GL_COLOR_ARRAY_BUFFER_BINDING, GL_COLOR_ARRAY_POINTER, true},
    {"gl_SecondaryColor", "glSecondaryColor", 4, GL_CURRENT_SECONDARY_COLOR, GL_SECONDARY_COLOR_ARRAY,
     GL_SECONDARY_COLOR_ARRAY_SIZE, GL_SECONDARY_COLOR_ARRAY_TYPE, GL_SECONDARY_COLOR_ARRAY_STRIDE,
     GL_SECONDARY_COLOR_ARRAY_BUFFER_BINDING, GL_SECONDARY_COLOR_ARRAY_POINTER, true},
    {"gl_FogCoord", "glFogCoord", 1, GL_CURRENT_FOG_COORD, GL_FOG_COORD_ARRAY, 0, GL_FOG_COORD_ARRAY_TYPE,
     GL_FOG_COORD_ARRAY_STRIDE, GL_FOG_COORD_ARRAY_BUFFER_BINDING, GL_FOG_COORD_ARRAY_POINTER, false},
    {"gl_MultiTexCoord", "glMultiTexCoord", 4, GL_CURRENT_TEXTURE_COORDS, GL_TEXTURE_COORD_ARRAY,
     GL_TEXTURE_COORD_ARRAY_SIZE, GL_TEXTURE_COORD_ARRAY_TYPE, GL_TEXTURE_COORD_ARRAY_STRIDE,
     GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING, GL_TEXTURE_COORD_ARRAY_POINTER, false},
};

std::optional<VertexArray> genericArray(GLuint location) {
    const auto ask = [&](GLenum name) {
        GLint value = 0;
        DRIVER(glGetVertexAttribiv)(location, name, &value);
        return value;
    };
    if (!ask(GL_VERTEX_ATTRIB_ARRAY_ENABLED)) return std::nullopt;
    void* pointer = nullptr;
    DRIVER(glGetVertexAttribPointerv)(location, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
    VertexArray array{GLuint(ask(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING)),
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

Input conventionalInput(const Conventional& known, GLenum unit) {
    const std::string type = known.components > 1 ? fmt::format("vec{}", known.components) : "float";
    Input input{{known.name + (unit ? std::to_string(unit - GL_TEXTURE0) : ""), type, known.components},
                -1,
                known.current,
                {},
                unit};
    if (unit) DRIVER(glClientActiveTexture)(unit);
    void* pointer = nullptr;
    DRIVER(glGetPointerv)(known.pointer, &pointer);
    if (DRIVER(glIsEnabled)(known.array))
        input.array = {GLuint(glInteger(known.buffer)),
                       api::toSlot(pointer),
                       known.size ? glInteger(known.size) : GLint(known.components),
                       glInteger(known.type),
                       glInteger(known.stride),
                       0,
                       known.normalised};
    if (const auto alias = known.current ? std::nullopt : genericArray(0)) input.array = alias;
    return input;
}

// Those that the vertex shader reads. With none, the usual ones, and any other that the event sets or has an array for.
std::vector<Input> findInputs(const api::GlFeatures& features, const HeldEvent& event) {
    const GLuint program = programOf(features, Stage::Vertex);
    auto active = program ? api::glActiveAttributes(program) : std::vector<api::GlActiveVariable>();
    std::ranges::sort(active, {}, &api::GlActiveVariable::location);
    const auto isSet = [&](std::string_view setter, uint64_t which) {
        return std::ranges::any_of(event.calls(), [&](const RecordedCall& call) {
            return std::string_view(call.function->name).starts_with(setter) && (!which || call.at(0) == which);
        });
    };
    std::vector<Input> inputs;
    for (const Conventional& known : std::span(kConventional, features.fixedFunction ? std::size(kConventional) : 0)) {
        const bool hasUnits = known.array == GL_TEXTURE_COORD_ARRAY;
        for (GLint i = 0; i < (hasUnits ? std::clamp(glInteger(GL_MAX_TEXTURE_COORDS), 1, 8) : 1); ++i) {
            Input input = conventionalInput(known, hasUnits ? GL_TEXTURE0 + i : 0);
            if (active.empty()
                    ? !known.setter || input.unit == GL_TEXTURE0 || input.array || isSet(known.setter, input.unit)
                    : std::ranges::count(active, input.column.name, &api::GlActiveVariable::name))
                inputs.push_back(std::move(input));
        }
    }
    for (GLint i = 1; features.fixedFunction && active.empty() && i < glInteger(GL_MAX_VERTEX_ATTRIBS); ++i)
        if (const auto array = genericArray(i); array || isSet("glVertexAttrib", i))
            inputs.push_back({{fmt::format("vertex.attrib[{}]", i), "vec4", 4}, i, 0, array});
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

// The numbers from argument `first` on, which are either arguments themselves, or `each` behind every pointer.
Vector numbersIn(const api::Arguments& call, size_t first, size_t count, size_t each) {
    const api::Parameter& parameter = call.function->first[first];
    Vector value{0, 0, 0, 1};
    for (size_t i = 0; i < count; ++i)
        value[i] =
            numberIn(parameter.type, parameter.passing == api::Passing::Value
                                         ? call.at(first + i)
                                         : api::loadSlot(parameter.type, call.at<const std::byte*>(first + i / each) +
                                                                             i % each * api::sizeOf(parameter.type)));
    return value;
}

}  // namespace

void listArrayInputs(GlPlayer& player, const HeldEvent& event, const DirectDraw& draw, const MeshRequest& request,
                     Mesh& mesh) {
    GlContext& context = *player.contexts().use(event.context());
    std::vector<Input> inputs = findInputs(context.features, event);
    std::vector<Vector> constants;
    for (const Input& input : inputs) constants.push_back(input.currentValue());
    const IndexSource source(draw.indexType);
    player.contexts().useInspector(context);
    const std::vector<int64_t> vertices = source.read(draw, request.limit);
    mesh.indices.assign(vertices.begin(), vertices.end());
    mesh.inputs.vertices = std::max(draw.count, 0);
    if (vertices.size() < std::min<uint64_t>(mesh.inputs.vertices, request.limit))
        mesh.inputs.note = fmt::format("the indices from row {} on cannot be read", vertices.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
        Input& input = inputs[i];
        input.column.values.reserve(vertices.size() * input.column.components);
        for (const int64_t vertex : vertices) input.append(vertex < 0 ? Vector{NAN, NAN, NAN, NAN} : constants[i]);
        std::vector<int64_t> elements = vertices;
        if (input.array && input.array->divisor)
            std::ranges::replace_if(
                elements, [](int64_t vertex) { return vertex >= 0; },
                draw.baseInstance + request.instance / input.array->divisor);
        if (input.array) input.fetch(elements);
        mesh.inputs.columns.push_back(std::move(input.column));
    }
}

// Outside glBegin, the driver itself tells what each call makes of an attribute.
void listImmediateInputs(GlPlayer& player, const HeldEvent& event, const MeshRequest& request, Mesh& mesh) {
    GlContext& context = *player.contexts().use(event.context());
    std::vector<Input> inputs = findInputs(context.features, event);
    std::vector<int64_t> elements;
    const auto addVertex = [&](const Vector& position, int64_t element) {
        if (++mesh.inputs.vertices > request.limit) return;
        mesh.indices.push_back(element < 0 ? int64_t(elements.size()) : element);
        elements.push_back(element);
        for (Input& input : inputs) input.append(input.isPosition() ? position : input.currentValue());
    };
    DRIVER(glPushAttrib)(GL_CURRENT_BIT | GL_LIGHTING_BIT);
    for (const RecordedCall& call : event.calls()) {
        const std::string_view name = call.function->name;
        if (name.starts_with("glRect")) {
            const auto [left, bottom, right, top] = numbersIn(player.prepare(call), 0, 4, 2);
            for (const auto& [x, y] : {std::pair{left, bottom}, {right, bottom}, {right, top}, {left, top}})
                addVertex({x, y, 0, 1}, -1);
        } else if (call.canonical() == api::Fn::glArrayElement) {
            addVertex({NAN, NAN, NAN, NAN}, call.at<GLint>(0));
        } else if (callsLists(call) || name.starts_with("glEval")) {
            mesh.inputs.note = fmt::format("the vertices that {} gives are left out", name);
        } else if (isVertexCall(call)) {
            const size_t size = name[name.find_first_of("1234")] - '0';
            addVertex(numbersIn(player.prepare(call), name.starts_with("glVertexAttrib"), size, size), -1);
        } else if (call.canonical() != api::Fn::glBegin && call.canonical() != api::Fn::glEnd) {
            issue(player, call);
        }
    }
    DRIVER(glPopAttrib)();
    player.contexts().useInspector(context);
    for (Input& input : inputs) {
        if (input.array) input.fetch(elements);
        mesh.inputs.columns.push_back(std::move(input.column));
    }
}

}  // namespace gpuscope::replay
