#include "replay/worker/draws/twin_program.h"

#include <fmt/core.h>

#include <algorithm>

#include "replay/worker/gl/glsl_types.h"

namespace gpuscope::replay {
namespace {

using api::Fn;

// By columns, then rows.
constexpr Fn kFloatSetters[4][4] = {{Fn::glUniform1fv, Fn::glUniform2fv, Fn::glUniform3fv, Fn::glUniform4fv},
                                    {{}, Fn::glUniformMatrix2fv, Fn::glUniformMatrix2x3fv, Fn::glUniformMatrix2x4fv},
                                    {{}, Fn::glUniformMatrix3x2fv, Fn::glUniformMatrix3fv, Fn::glUniformMatrix3x4fv},
                                    {{}, Fn::glUniformMatrix4x2fv, Fn::glUniformMatrix4x3fv, Fn::glUniformMatrix4fv}};
constexpr Fn kDoubleSetters[4][4] = {{Fn::glUniform1dv, Fn::glUniform2dv, Fn::glUniform3dv, Fn::glUniform4dv},
                                     {{}, Fn::glUniformMatrix2dv, Fn::glUniformMatrix2x3dv, Fn::glUniformMatrix2x4dv},
                                     {{}, Fn::glUniformMatrix3x2dv, Fn::glUniformMatrix3dv, Fn::glUniformMatrix3x4dv},
                                     {{}, Fn::glUniformMatrix4x2dv, Fn::glUniformMatrix4x3dv, Fn::glUniformMatrix4dv}};
constexpr Fn kSignedSetters[] = {Fn::glUniform1iv, Fn::glUniform2iv, Fn::glUniform3iv, Fn::glUniform4iv};
constexpr Fn kUnsignedSetters[] = {Fn::glUniform1uiv, Fn::glUniform2uiv, Fn::glUniform3uiv, Fn::glUniform4uiv};

template <class... Values>
void invoke(Fn id, Values... values) {
    const uint64_t slots[] = {api::toSlot(values)...};
    api::function(id).invoke(api::driverFunction(id), slots);
}

void copyUniform(GLuint original, GLint from, GLint to, const GlslType& type) {
    double value[16] = {};
    const size_t column = type.columns - 1, row = type.rows - 1;
    const auto [getter, setter] =
        type.kind == ValueKind::Unsigned ? std::pair{Fn::glGetUniformuiv, kUnsignedSetters[row]}
        : type.kind != ValueKind::Float  ? std::pair{Fn::glGetUniformiv, kSignedSetters[row]}
        : type.componentBytes == 8       ? std::pair{Fn::glGetUniformdv, kDoubleSetters[column][row]}
                                         : std::pair{Fn::glGetUniformfv, kFloatSetters[column][row]};
    invoke(getter, original, from, +value);
    column ? invoke(setter, to, 1, GL_FALSE, +value) : invoke(setter, to, 1, +value);
}

// The twin must be current.
void copyInterface(const api::GlFeatures& features, GLuint original, GLuint twin) {
    for (const api::GlActiveVariable& uniform : api::glActiveUniforms(twin)) {
        const std::string base = uniform.name.substr(0, uniform.name.size() - (uniform.name.ends_with("[0]") ? 3 : 0));
        for (int element = 0; element < uniform.count; ++element) {
            const std::string name = element ? fmt::format("{}[{}]", base, element) : base;
            const GLint from = DRIVER(glGetUniformLocation)(original, name.c_str());
            if (from >= 0)
                copyUniform(original, from, DRIVER(glGetUniformLocation)(twin, name.c_str()), glslTypeOf(uniform.type));
        }
    }
    for (GLuint index = 0; const std::string& block : api::glBlockNames(features, twin, GL_UNIFORM_BLOCK)) {
        GLint binding = 0;
        DRIVER(glGetActiveUniformBlockiv)(original, DRIVER(glGetUniformBlockIndex)(original, block.c_str()),
                                          GL_UNIFORM_BLOCK_BINDING, &binding);
        DRIVER(glUniformBlockBinding)(twin, index++, binding);
    }
    // OpenGL ES takes these from the source alone.
    const auto storage =
        features.es ? std::vector<std::string>() : api::glBlockNames(features, twin, GL_SHADER_STORAGE_BLOCK);
    for (GLuint index = 0; const std::string& block : storage) {
        const GLenum property = GL_BUFFER_BINDING;
        GLint binding = 0;
        DRIVER(glGetProgramResourceiv)(
            original, GL_SHADER_STORAGE_BLOCK,
            DRIVER(glGetProgramResourceIndex)(original, GL_SHADER_STORAGE_BLOCK, block.c_str()), 1, &property, 1,
            nullptr, &binding);
        DRIVER(glShaderStorageBlockBinding)(twin, index++, binding);
    }
}

// By shader type. Any change of program resets them.
std::map<GLenum, std::vector<GLuint>> chosenSubroutines(const api::GlFeatures& features) {
    std::map<GLenum, std::vector<GLuint>> chosen;
    const bool hasAny = features.has(40, 0, "GL_ARB_shader_subroutine");
    for (size_t stage = 0; hasAny && stage < std::size(kShaderTypes); ++stage) {
        GLint count = 0;
        if (const GLuint program = programOf(features, Stage(stage)))
            DRIVER(glGetProgramStageiv)(program, kShaderTypes[stage], GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS, &count);
        for (GLint location = 0; location < count; ++location)
            DRIVER(glGetUniformSubroutineuiv)(kShaderTypes[stage], location,
                                              &chosen[kShaderTypes[stage]].emplace_back());
    }
    return chosen;
}

}  // namespace

GLuint linkTwin(GLuint original, const std::vector<ShaderSource>& sources, const std::vector<std::string>& captured) {
    const GLuint twin = DRIVER(glCreateProgram)();
    for (const ShaderSource& source : sources)
        api::glAddShader(twin, kShaderTypes[size_t(source.stage)], source.text.c_str());
    for (const api::GlActiveVariable& attribute : api::glActiveAttributes(original))
        if (attribute.location >= 0 && !attribute.name.starts_with("gl_"))
            DRIVER(glBindAttribLocation)(twin, attribute.location, attribute.name.c_str());
    std::vector<const char*> names;
    for (const std::string& name : captured) names.push_back(name.c_str());
    if (!names.empty())
        DRIVER(glTransformFeedbackVaryings)(twin, GLsizei(names.size()), names.data(), GL_INTERLEAVED_ATTRIBS);
    // Without a fragment stage, the linker would drop the outputs that nothing reads.
    if (api::glProgramInteger(original, GL_PROGRAM_SEPARABLE) ||
        (captured.empty() && !std::ranges::count(sources, Stage::Fragment, &ShaderSource::stage)))
        DRIVER(glProgramParameteri)(twin, GL_PROGRAM_SEPARABLE, GL_TRUE);
    DRIVER(glLinkProgram)(twin);
    if (!sources.empty() && api::glProgramInteger(twin, GL_LINK_STATUS)) return twin;
    DRIVER(glDeleteProgram)(twin);
    return 0;
}

void useTwin(StateChanges& changes, GLuint original, GLuint twin) {
    const api::GlFeatures& features = changes.features();
    const GLuint current = api::glInteger(GL_CURRENT_PROGRAM);
    const GLuint pipeline = current || !original ? 0 : api::glInteger(GL_PROGRAM_PIPELINE_BINDING);
    constexpr GLbitfield kStageBits[] = {GL_VERTEX_SHADER_BIT, GL_TESS_CONTROL_SHADER_BIT,
                                         GL_TESS_EVALUATION_SHADER_BIT, GL_GEOMETRY_SHADER_BIT, GL_FRAGMENT_SHADER_BIT};
    GLbitfield stages = 0;
    for (size_t stage = 0; pipeline && stage < std::size(kStageBits); ++stage)
        if (programOf(features, Stage(stage)) == original) stages |= kStageBits[stage];
    const auto use = [=, chosen = chosenSubroutines(features)](GLuint program) {
        DRIVER(glUseProgram)(pipeline ? 0 : program);
        if (pipeline) DRIVER(glUseProgramStages)(pipeline, stages, program);
        for (const auto& [type, indices] : chosen)
            DRIVER(glUniformSubroutinesuiv)(type, GLsizei(indices.size()), indices.data());
    };
    changes.atEnd([=] { use(pipeline ? original : current); });
    DRIVER(glUseProgram)(twin);
    copyInterface(features, original, twin);
    use(twin);
}

}  // namespace gpuscope::replay
