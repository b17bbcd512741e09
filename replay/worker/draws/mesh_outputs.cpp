#include <fmt/core.h>

#include <algorithm>

#include "replay/worker/draws/mesh.h"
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
    const bool canAsk = program && features.has(43, 31, "GL_ARB_program_interface_query");
    const GLuint front = canAsk ? linkTwin(program, sources) : 0;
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

// Binds a buffer to capture in, and a transform feedback object in place of the program's, which is paused.
void bindFeedback(StateChanges& changes) {
    GLuint buffer = 0, object = 0;
    changes.atEnd([was = glInteger(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING)] {
        DRIVER(glBindBuffer)(GL_TRANSFORM_FEEDBACK_BUFFER, was);
    });
    if (changes.features().has(40, 30, "GL_ARB_transform_feedback2")) {
        DRIVER(glGenTransformFeedbacks)(1, &object);
        changes.atEnd([object, was = glInteger(GL_TRANSFORM_FEEDBACK_BINDING)] {
            DRIVER(glBindTransformFeedback)(GL_TRANSFORM_FEEDBACK, was);
            DRIVER(glDeleteTransformFeedbacks)(1, &object);
        });
        DRIVER(glBindTransformFeedback)(GL_TRANSFORM_FEEDBACK, object);
    }
    DRIVER(glGenBuffers)(1, &buffer);
    DRIVER(glBindBufferBase)(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    changes.atEnd([buffer] { DRIVER(glDeleteBuffers)(1, &buffer); });
}

// With room for that many bytes. Some drivers count primitives only while they capture.
uint64_t capture(Rehearsal& rehearsal, const std::function<void()>& issue, uint32_t corners, uint64_t bytes) {
    GLuint query = 0, primitives = 0;
    DRIVER(glBufferData)(GL_TRANSFORM_FEEDBACK_BUFFER, GLsizeiptr(bytes), nullptr, GL_STREAM_READ);
    DRIVER(glGenQueries)(1, &query);
    rehearsal.run([&] {
        DRIVER(glBeginTransformFeedback)(std::array<GLenum, 3>{GL_POINTS, GL_LINES, GL_TRIANGLES}[corners - 1]);
        DRIVER(glBeginQuery)(GL_PRIMITIVES_GENERATED, query);
        issue();
        DRIVER(glEndQuery)(GL_PRIMITIVES_GENERATED);
        DRIVER(glEndTransformFeedback)();
    });
    DRIVER(glGetQueryObjectuiv)(query, GL_QUERY_RESULT, &primitives);
    DRIVER(glDeleteQueries)(1, &query);
    return uint64_t{primitives} * corners;
}

void takeValues(const uint32_t* word, uint64_t rows, std::span<const Output> outputs, MeshTable& table) {
    for (MeshColumn& column : table.columns) column.values.reserve(rows * column.components);
    for (uint64_t row = 0; row < rows; ++row)
        for (size_t i = 0; i < outputs.size(); ++i)
            for (uint32_t component = 0; component < table.columns[i].components; ++component, ++word)
                table.columns[i].values.push_back(outputs[i].type.kind == ValueKind::Float
                                                      ? double(std::bit_cast<float>(*word))
                                                  : outputs[i].type.kind == ValueKind::Signed ? double(int32_t(*word))
                                                                                              : double(*word));
}

}  // namespace

MeshTable captureOutputs(Rehearsal& rehearsal, const OutputRequest& request) {
    const api::GlFeatures& features = rehearsal.features();
    GLuint program = 0;
    std::vector<ShaderSource> sources;
    for (const Stage stage : {Stage::Vertex, Stage::TessEvaluation, Stage::Geometry})
        if (const GLuint candidate = programOf(features, stage)) {
            const std::vector<ShaderSource>& own = rehearsal.context().group->programs.sources(candidate);
            if (own.empty() || std::ranges::count(own, stage, &ShaderSource::stage)) program = candidate, sources = own;
        }
    if (!program && features.fixedFunction && DRIVER(glIsEnabled)(GL_VERTEX_PROGRAM_ARB))
        return captureAssemblyOutputs(rehearsal, request);
    if (!features.has(30, 32)) return {.note = "capturing vertices needs OpenGL 3.0 or OpenGL ES 3.2"};
    if (!program) {
        // An integer target refuses a draw without its fragment shader.
        sources = rehearsal.context().group->programs.sources(program = glInteger(GL_CURRENT_PROGRAM));
        sources.insert(sources.begin(), {Stage::Vertex, "GLSL", "void main() { gl_Position = ftransform(); }"});
    }

    MeshTable table;
    std::vector<Output> outputs = outputsOf(features, request.isPositionAlone ? 0 : program, sources);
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
    StateChanges changes(features);
    changes.enable(GL_RASTERIZER_DISCARD, true);
    useTwin(changes, program, twin);
    bindFeedback(changes);

    uint64_t stride = 0;
    for (const auto& [name, type] : outputs)
        stride +=
            uint64_t{4} * table.columns.emplace_back(MeshColumn{name, type.name, type.rows * type.columns}).components;
    const uint32_t corners = verticesPerPrimitive(twin, sources, request.mode);
    table.mode = kOutputModes[corners - 1];
    DRIVER(glGetError)();
    const uint64_t least = corners * stride, room = kMostCapturedBytes / stride;
    const uint64_t skipped = request.issueSkipped ? capture(rehearsal, request.issueSkipped, corners, least) : 0;
    if (skipped >= room) return {.note = "the draws and instances before it give too many vertices"};
    const uint64_t limit = std::min<uint64_t>(request.limit, room - skipped);
    table.vertices =
        std::max(capture(rehearsal, request.issue, corners, (skipped + limit) * stride + least), skipped) - skipped;
    const uint64_t rows = std::min(table.vertices, limit);
    const void* words = rows ? DRIVER(glMapBufferRange)(GL_TRANSFORM_FEEDBACK_BUFFER, GLintptr(skipped * stride),
                                                        GLsizeiptr(rows * stride), GL_MAP_READ_BIT)
                             : nullptr;
    if (DRIVER(glGetError)() != GL_NO_ERROR) return {.note = "the driver refused the draw"};
    takeValues(static_cast<const uint32_t*>(words), rows, outputs, table);
    return table;
}

}  // namespace gpuscope::replay
