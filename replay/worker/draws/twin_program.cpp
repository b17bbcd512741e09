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
    // Or the linker drops the outputs that nothing reads.
    if (captured.empty() && !std::ranges::count(sources, Stage::Fragment, &ShaderSource::stage))
        DRIVER(glProgramParameteri)(twin, GL_PROGRAM_SEPARABLE, GL_TRUE);
    DRIVER(glLinkProgram)(twin);
    if (!sources.empty() && api::glProgramInteger(twin, GL_LINK_STATUS)) return twin;
    DRIVER(glDeleteProgram)(twin);
    return 0;
}

void useTwin(const api::GlFeatures& features, GLuint original, GLuint twin) {
    DRIVER(glUseProgram)(twin);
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
}

}  // namespace gpuscope::replay
