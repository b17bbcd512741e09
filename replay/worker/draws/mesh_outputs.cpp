#include <fmt/core.h>

#include <algorithm>

#include "replay/worker/draws/mesh.h"
#include "replay/worker/draws/state_changes.h"
#include "replay/worker/draws/twin_program.h"
#include "replay/worker/gl/glsl_types.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

constexpr uint64_t kMostCapturedBytes = uint64_t{1} << 29;

struct Output {
    std::string name;
    GlslType type;
};

// The position, and the program's own outputs. Linked without its fragment stage, it reports those of the stage before.
std::vector<Output> outputsOf(const api::GlFeatures& features, GLuint program, std::vector<ShaderSource> sources) {
    std::vector<Output> outputs{{"gl_Position", glslTypeOf(GL_FLOAT_VEC4)}};
    std::erase_if(sources, [](const ShaderSource& source) { return source.stage == Stage::Fragment; });
    const GLuint front = features.has(43, 31, "GL_ARB_program_interface_query") ? linkTwin(program, sources) : 0;
    GLint count = 0;
    if (front) DRIVER(glGetProgramInterfaceiv)(front, GL_PROGRAM_OUTPUT, GL_ACTIVE_RESOURCES, &count);
    for (GLint i = 0; i < count; ++i) {
        char text[256] = {};
        const GLenum queries[] = {GL_TYPE, GL_ARRAY_SIZE};
        GLint answers[2] = {};
        DRIVER(glGetProgramResourceName)(front, GL_PROGRAM_OUTPUT, i, sizeof text, nullptr, text);
        DRIVER(glGetProgramResourceiv)(front, GL_PROGRAM_OUTPUT, i, 2, queries, 2, nullptr, answers);
        const std::string name = text;
        const GlslType type = glslTypeOf(answers[0]);
        if (name.starts_with("gl_") || type.componentBytes != 4) continue;
        for (GLint element = 0; element < std::max(answers[1], 1); ++element)
            outputs.push_back(
                {name.ends_with("[0]") ? fmt::format("{}[{}]", name.substr(0, name.size() - 3), element) : name, type});
    }
    return outputs;
}

uint32_t verticesPerPrimitive(GLuint program, const std::vector<ShaderSource>& sources, GLenum mode) {
    if (std::ranges::count(sources, Stage::Geometry, &ShaderSource::stage))
        mode = api::glProgramInteger(program, GL_GEOMETRY_OUTPUT_TYPE);
    else if (mode == GL_PATCHES)
        mode = api::glProgramInteger(program, GL_TESS_GEN_POINT_MODE)
                   ? GL_POINTS
                   : api::glProgramInteger(program, GL_TESS_GEN_MODE);
    if (mode == GL_POINTS) return 1;
    return mode <= GL_LINE_STRIP || mode == GL_LINES_ADJACENCY || mode == GL_LINE_STRIP_ADJACENCY || mode == GL_ISOLINES
               ? 2
               : 3;
}

uint64_t primitivesOf(const std::function<void(uint32_t)>& issue, uint32_t instances) {
    if (!instances) return 0;
    GLuint query = 0, count = 0;
    DRIVER(glGenQueries)(1, &query);
    DRIVER(glBeginQuery)(GL_PRIMITIVES_GENERATED, query);
    issue(instances);
    DRIVER(glEndQuery)(GL_PRIMITIVES_GENERATED);
    DRIVER(glGetQueryObjectuiv)(query, GL_QUERY_RESULT, &count);
    return count;
}

}  // namespace

MeshTable captureOutputs(GlContext& context, GLenum mode, const std::function<void(uint32_t)>& issue,
                         const MeshRequest& request) {
    const api::GlFeatures& features = context.features;
    if (!features.has(30, 32)) return {.note = "they need OpenGL 3.0 or OpenGL ES 3.2"};
    const GLuint program = glInteger(GL_CURRENT_PROGRAM);
    if (!program && (glInteger(GL_PROGRAM_PIPELINE_BINDING) || DRIVER(glIsEnabled)(GL_VERTEX_PROGRAM_ARB)))
        return {.note = "those of a program pipeline or an assembly program cannot be listed"};
    std::vector<ShaderSource> sources = context.group->programs.sources(program);
    if (!program || (!sources.empty() && sources[0].stage != Stage::Vertex))
        sources.insert(sources.begin(), {Stage::Vertex, "GLSL", "void main() { gl_Position = ftransform(); }"});

    MeshTable table;
    std::vector<Output> outputs = outputsOf(features, program, sources);
    const auto link = [&] {
        std::vector<std::string> names;
        for (const Output& output : outputs) names.push_back(output.name);
        return linkTwin(program, sources, names);
    };
    GLuint twin = link();
    if (!twin) {
        outputs.resize(1);
        table.note = "only the position could be captured";
        if (!(twin = link())) return {.note = "the program has no GLSL source that writes gl_Position"};
    }
    // Whatever the program has begun would be in the way.
    DRIVER(glEndTransformFeedback)();
    DRIVER(glEndQuery)(GL_PRIMITIVES_GENERATED);
    if (!features.es) DRIVER(glEndConditionalRender)();
    StateChanges changes(features);
    changes.unbindQueryBuffer();
    changes.enable(GL_RASTERIZER_DISCARD, true);
    useTwin(features, program, twin);

    uint64_t stride = 0;
    for (const auto& [name, type] : outputs)
        stride +=
            uint64_t{4} * table.columns.emplace_back(MeshColumn{name, type.name, type.rows * type.columns}).components;
    const uint32_t corners = verticesPerPrimitive(twin, sources, mode);
    const auto [primitive, name] = std::array{std::pair{GL_POINTS, "GL_POINTS"}, std::pair{GL_LINES, "GL_LINES"},
                                              std::pair{GL_TRIANGLES, "GL_TRIANGLES"}}[corners - 1];
    table.mode = name;
    // Some drivers count primitives only while they capture.
    const auto capture = [&, kind = primitive](uint32_t instances, uint64_t vertices) {
        DRIVER(glBufferData)(GL_TRANSFORM_FEEDBACK_BUFFER, GLsizeiptr((vertices + corners) * stride), nullptr,
                             GL_STREAM_READ);
        DRIVER(glBeginTransformFeedback)(kind);
        const uint64_t count = primitivesOf(issue, instances) * corners;
        DRIVER(glEndTransformFeedback)();
        return count;
    };
    GLuint buffer = 0;
    DRIVER(glGenBuffers)(1, &buffer);
    DRIVER(glBindBufferBase)(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    DRIVER(glGetError)();
    const uint64_t skipped = capture(request.instance, 0), room = kMostCapturedBytes / stride;
    if (skipped >= room) return {.note = "the instances before it give too many vertices"};
    const uint64_t limit = std::min<uint64_t>(request.limit, room - skipped);
    table.vertices = std::max(capture(request.instance + 1, skipped + limit), skipped) - skipped;
    const uint64_t rows = std::min(table.vertices, limit);
    const auto* word = static_cast<const uint32_t*>(
        rows ? DRIVER(glMapBufferRange)(GL_TRANSFORM_FEEDBACK_BUFFER, GLintptr(skipped * stride),
                                        GLsizeiptr(rows * stride), GL_MAP_READ_BIT)
             : nullptr);
    if (DRIVER(glGetError)() != GL_NO_ERROR) return {.note = "the driver refused the draw"};
    for (uint64_t row = 0; row < rows; ++row)
        for (size_t i = 0; i < outputs.size(); ++i)
            for (uint32_t component = 0; component < table.columns[i].components; ++component, ++word)
                table.columns[i].values.push_back(outputs[i].type.kind == ValueKind::Float
                                                      ? double(std::bit_cast<float>(*word))
                                                  : outputs[i].type.kind == ValueKind::Signed ? double(int32_t(*word))
                                                                                              : double(*word));
    return table;
}

}  // namespace gpuscope::replay
