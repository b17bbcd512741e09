#include "replay/worker/gl/gl_programs.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace gpuscope::replay {
namespace {

using Kind = api::GlLayoutEntry::Kind;

GLint shaderInteger(GLuint shader, GLenum name) {
    GLint value = 0;
    DRIVER(glGetShaderiv)(shader, name, &value);
    return value;
}

std::string textOf(PFNGLGETSHADERSOURCEPROC get, GLuint object, GLint length) {
    std::string text(std::max(length, 1), '\0');
    get(object, GLsizei(text.size()), &length, text.data());
    text.resize(std::clamp<size_t>(length, 0, text.size()));
    return text;
}

std::vector<GLuint> attachedShaders(GLuint program) {
    std::vector<GLuint> shaders(api::glProgramInteger(program, GL_ATTACHED_SHADERS));
    if (!shaders.empty()) DRIVER(glGetAttachedShaders)(program, GLsizei(shaders.size()), nullptr, shaders.data());
    return shaders;
}

std::string whyLinkFailed(GLuint program) {
    for (const GLuint shader : attachedShaders(program))
        if (!shaderInteger(shader, GL_COMPILE_STATUS))
            return textOf(DRIVER(glGetShaderInfoLog), shader, shaderInteger(shader, GL_INFO_LOG_LENGTH));
    const std::string log =
        textOf(DRIVER(glGetProgramInfoLog), program, api::glProgramInteger(program, GL_INFO_LOG_LENGTH));
    return log.empty() ? "it is another driver's binary, and the capture does not hold its source" : log;
}

}  // namespace

void GlPrograms::noteSource(uint32_t program, uint32_t shaderType, std::string text) {
    const auto stage = Stage(std::ranges::find(kShaderTypes, shaderType) - std::begin(kShaderTypes));
    std::vector<ShaderSource>& sources = programs_[program].sources;
    const char* language = text.empty() ? "SPIR-V" : "GLSL";
    if (stage <= Stage::Compute)
        sources.insert(std::ranges::upper_bound(sources, stage, {}, &ShaderSource::stage),
                       {stage, language, std::move(text)});
}

void GlPrograms::noteSources(uint32_t program) {
    if (!DRIVER(glIsProgram)(program)) return;
    programs_[program].sources.clear();
    for (const GLuint shader : attachedShaders(program))
        noteSource(program, shaderInteger(shader, GL_SHADER_TYPE),
                   textOf(DRIVER(glGetShaderSource), shader, shaderInteger(shader, GL_SHADER_SOURCE_LENGTH)));
}

void GlPrograms::noteBinary(uint32_t program, api::Bytes binary) {
    sourcesOfBinaries_[api::asString(binary)] = sources(program);
}

void GlPrograms::loadedBinary(uint32_t program, api::Bytes binary, bool isStale) {
    const auto known = sourcesOfBinaries_.find(api::asString(binary));
    programs_[program].sources = known == sourcesOfBinaries_.end() ? std::vector<ShaderSource>() : known->second;
    if (known == sourcesOfBinaries_.end() || (!isStale && api::glProgramInteger(program, GL_LINK_STATUS))) return;
    relink(program);
    DRIVER(glGetError)();  // That of the binary's unknown format.
}

// With shaders of its own when the program has none attached, as after glProgramBinary or glCreateShaderProgramv.
void GlPrograms::relink(uint32_t program) {
    std::vector<GLuint> added;
    for (const ShaderSource& source :
         attachedShaders(program).empty() ? sources(program) : std::vector<ShaderSource>()) {
        added.push_back(api::glAddShader(program, kShaderTypes[size_t(source.stage)], source.text.c_str()));
    }
    DRIVER(glLinkProgram)(program);
    for (const GLuint shader : added) DRIVER(glDetachShader)(program, shader);
}

void GlPrograms::adoptLayout(const api::GlFeatures& features, uint32_t program,
                             const std::vector<api::GlLayoutEntry>& recorded) {
    if (!api::glProgramInteger(program, GL_LINK_STATUS))
        throw std::runtime_error("the program does not link on this driver: " + whyLinkFailed(program));
    const auto attributeMoved = [&](const api::GlLayoutEntry& entry) {
        const GLint location =
            entry.kind == Kind::Attribute ? DRIVER(glGetAttribLocation)(program, entry.name.c_str()) : -1;
        return location >= 0 && location != entry.value;
    };
    if (std::ranges::any_of(recorded, attributeMoved)) {
        for (const api::GlLayoutEntry& entry : recorded)
            if (entry.kind == Kind::Attribute) DRIVER(glBindAttribLocation)(program, entry.value, entry.name.c_str());
        relink(program);
    }

    std::map<std::pair<Kind, std::string>, int> actual;
    for (api::GlLayoutEntry& entry : api::glProgramLayout(features, program))
        actual[{entry.kind, std::move(entry.name)}] = entry.value;
    auto& moved = programs_[program].moved;
    moved.clear();
    std::string misplaced;
    for (const api::GlLayoutEntry& entry : recorded) {
        const auto found = actual.find({entry.kind, entry.name});
        const int value = found == actual.end() ? -1 : found->second;
        if (value == entry.value || entry.kind == Kind::Attribute) continue;
        if (entry.kind == Kind::Offset && value >= 0)
            misplaced = fmt::format("'{}' is at offset {} of its block on this driver, not {}; use layout(std140)",
                                    entry.name, value, entry.value);
        moved[{entry.kind, entry.value}] = value;
        for (int i = 1; entry.name.ends_with("[0]") && i < std::min(entry.count, 1 << 16); ++i) {
            const std::string element = fmt::format("{}[{}]", entry.name.substr(0, entry.name.size() - 3), i);
            moved[{entry.kind, entry.value + i}] = DRIVER(glGetUniformLocation)(program, element.c_str());
        }
    }
    anyLayoutDiffers_ |= !moved.empty();
    if (!misplaced.empty()) throw std::runtime_error(misplaced);
}

int GlPrograms::translate(uint32_t program, Kind kind, int recorded) const {
    const auto known = programs_.find(program);
    if (known == programs_.end()) return recorded;
    const auto moved = known->second.moved.find({kind, recorded});
    return moved == known->second.moved.end() ? recorded : moved->second;
}

GLuint programOf(const api::GlFeatures& features, Stage stage) {
    GLint program = features.shaders ? api::glInteger(GL_CURRENT_PROGRAM) : 0;
    if (const GLint pipeline = program ? 0 : api::glInteger(GL_PROGRAM_PIPELINE_BINDING))
        DRIVER(glGetProgramPipelineiv)(pipeline, kShaderTypes[size_t(stage)], &program);
    return program;
}

uint32_t activeProgram(const api::GlFeatures& features) {
    GLint program = features.shaders ? api::glInteger(GL_CURRENT_PROGRAM) : 0;
    if (!program && features.has(41, 31, "GL_ARB_separate_shader_objects"))
        if (const GLint pipeline = api::glInteger(GL_PROGRAM_PIPELINE_BINDING))
            DRIVER(glGetProgramPipelineiv)(pipeline, GL_ACTIVE_PROGRAM, &program);
    return program;
}

}  // namespace gpuscope::replay
