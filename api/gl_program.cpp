#include "api/gl_program.h"

#include <cstdio>

#include "api/gl.h"

namespace gpuscope::api {
namespace {

constexpr GLsizei kLongestName = 2048;

std::vector<GlActiveVariable> activeVariables(GLuint program, GLenum countName, PFNGLGETACTIVEUNIFORMPROC describe,
                                              PFNGLGETUNIFORMLOCATIONPROC locate) {
    std::vector<GlActiveVariable> variables(glProgramInteger(program, countName));
    for (size_t i = 0; i < variables.size(); ++i) {
        char name[kLongestName];
        name[0] = '\0';
        describe(program, i, sizeof name, nullptr, &variables[i].count, &variables[i].type, name);
        variables[i].name = name;
        if (name[0]) variables[i].location = locate(program, name);
    }
    return variables;
}

}  // namespace

int glProgramInteger(uint32_t program, uint32_t name) {
    GLint value = 0;
    DRIVER(glGetProgramiv)(program, name, &value);
    return value;
}

int glUniformInteger(uint32_t program, uint32_t index, uint32_t name) {
    GLint value = -1;
    DRIVER(glGetActiveUniformsiv)(program, 1, &index, name, &value);
    return value;
}

std::vector<GlActiveVariable> glActiveUniforms(uint32_t program) {
    return activeVariables(program, GL_ACTIVE_UNIFORMS, DRIVER(glGetActiveUniform), DRIVER(glGetUniformLocation));
}

std::vector<GlActiveVariable> glActiveAttributes(uint32_t program) {
    return activeVariables(program, GL_ACTIVE_ATTRIBUTES, DRIVER(glGetActiveAttrib), DRIVER(glGetAttribLocation));
}

std::vector<std::string> glBlockNames(const GlFeatures& features, uint32_t program, uint32_t interface) {
    const bool uniform = interface == GL_UNIFORM_BLOCK;
    GLint count = 0;
    if (uniform && features.uniformBlocks) count = glProgramInteger(program, GL_ACTIVE_UNIFORM_BLOCKS);
    if (!uniform && features.storageBlocks)
        DRIVER(glGetProgramInterfaceiv)(program, interface, GL_ACTIVE_RESOURCES, &count);
    std::vector<std::string> names;
    for (GLint i = 0; i < count; ++i) {
        char name[kLongestName];
        name[0] = '\0';
        if (uniform)
            DRIVER(glGetActiveUniformBlockName)(program, i, sizeof name, nullptr, name);
        else
            DRIVER(glGetProgramResourceName)(program, interface, i, sizeof name, nullptr, name);
        names.emplace_back(name);
    }
    return names;
}

std::vector<GlLayoutEntry> glProgramLayout(const GlFeatures& features, uint32_t program) {
    using Kind = GlLayoutEntry::Kind;
    std::vector<GlLayoutEntry> layout;
    GLuint index = 0;
    for (const GlActiveVariable& uniform : glActiveUniforms(program)) {
        if (uniform.location >= 0)
            layout.push_back({Kind::Uniform, uniform.location, uniform.count, uniform.name});
        else if (features.uniformBlocks && glUniformInteger(program, index, GL_UNIFORM_BLOCK_INDEX) >= 0)
            layout.push_back({Kind::Offset, glUniformInteger(program, index, GL_UNIFORM_OFFSET), 1, uniform.name});
        ++index;
    }
    for (const GlActiveVariable& attribute : glActiveAttributes(program))
        if (attribute.location >= 0 && !attribute.name.starts_with("gl_"))
            layout.push_back({Kind::Attribute, attribute.location, 1, attribute.name});
    for (const Kind kind : {Kind::UniformBlock, Kind::StorageBlock}) {
        const GLenum interface = kind == Kind::UniformBlock ? GL_UNIFORM_BLOCK : GL_SHADER_STORAGE_BLOCK;
        int block = 0;
        for (const std::string& name : glBlockNames(features, program, interface))
            layout.push_back({kind, block++, 1, name});
    }
    // Programs from SPIR-V may have no names; they fix their locations themselves.
    std::erase_if(layout, [](const GlLayoutEntry& entry) { return entry.name.empty(); });
    return layout;
}

std::string layoutText(const std::vector<GlLayoutEntry>& layout) {
    std::string text;
    for (const GlLayoutEntry& entry : layout)
        text += char(entry.kind) + (" " + std::to_string(entry.value)) + " " + std::to_string(entry.count) + " " +
                entry.name + "\n";
    return text;
}

std::vector<GlLayoutEntry> parseLayout(std::string_view text) {
    std::vector<GlLayoutEntry> layout;
    for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
        const std::string line(text.substr(0, end));
        char kind = 0;
        int value = 0, count = 0, nameAt = 0;
        if (std::sscanf(line.c_str(), "%c %d %d %n", &kind, &value, &count, &nameAt) == 3)
            layout.push_back({GlLayoutEntry::Kind(kind), value, count, line.substr(nameAt)});
    }
    return layout;
}

}  // namespace gpuscope::api
