#include "replay/worker/gl/gl_uniforms.h"

#include <fmt/core.h>

#include <cstring>

#include "replay/worker/gl/glsl_types.h"

namespace gpuscope::replay {
namespace {

GLint resourceInteger(GLuint program, GLenum interface, GLuint index, GLenum property) {
    GLint value = 0;
    DRIVER(glGetProgramResourceiv)(program, interface, index, 1, &property, 1, nullptr, &value);
    return value;
}

StageMask stagesUsing(GLuint program, GLenum interface, GLuint index) {
    StageMask stages = 0;
    // The queries are in the order of Stage.
    for (int stage = 0; stage <= int(Stage::Compute); ++stage)
        stages |= (resourceInteger(program, interface, index, GL_REFERENCED_BY_VERTEX_SHADER + stage) != 0) << stage;
    return stages;
}

std::string elementName(const Variable& variable, uint32_t element, bool isArray) {
    return isArray ? fmt::format("{}[{}]", variable.name, element) : variable.name;
}

void readValue(GLuint program, Variable& variable, bool isArray) {
    const size_t elementBytes = size_t(variable.rows) * variable.columns * variable.componentBytes;
    variable.value.resize(elementBytes * variable.count);
    for (uint32_t i = 0; i < variable.count; ++i) {
        const GLint location =
            i ? DRIVER(glGetUniformLocation)(program, elementName(variable, i, isArray).c_str()) : variable.location;
        void* out = &variable.value[i * elementBytes];
        const bool wide = variable.componentBytes == 8;
        if (variable.kind == ValueKind::Float && wide)
            DRIVER(glGetUniformdv)(program, location, static_cast<GLdouble*>(out));
        else if (variable.kind == ValueKind::Float)
            DRIVER(glGetUniformfv)(program, location, static_cast<GLfloat*>(out));
        else if (variable.kind == ValueKind::Unsigned && wide)
            DRIVER(glGetUniformui64vARB)(program, location, static_cast<GLuint64*>(out));
        else if (wide)
            DRIVER(glGetUniformi64vARB)(program, location, static_cast<GLint64*>(out));
        else if (variable.kind == ValueKind::Unsigned)
            DRIVER(glGetUniformuiv)(program, location, static_cast<GLuint*>(out));
        else
            DRIVER(glGetUniformiv)(program, location, static_cast<GLint*>(out));
    }
}

void addUnits(const Variable& variable, const GlslType& type, bool isArray, GlBindings& bindings) {
    for (uint32_t i = 0; i < variable.count; ++i) {
        const GLuint unit = api::loadSlot(api::Scalar::U32, &variable.value[size_t(i) * 4]);
        std::string name = elementName(variable, i, isArray);
        if (Binding* binding = type.isImage ? bindings.addImage(unit, std::move(name))
                                            : bindings.addTexture(type.textureTarget, unit, std::move(name)))
            binding->stages = variable.stages;
    }
}

void addBlocks(GLuint program, const std::vector<std::string>& names, Role role, GlBindings& bindings) {
    const bool uniform = role == Role::UniformBlock;
    const GLenum interface = uniform ? GL_UNIFORM_BLOCK : GL_SHADER_STORAGE_BLOCK;
    const GLenum query = uniform ? GL_UNIFORM_BUFFER_BINDING : GL_SHADER_STORAGE_BUFFER_BINDING;
    for (GLuint block = 0; block < names.size(); ++block) {
        GLint point = resourceInteger(program, interface, block, GL_BUFFER_BINDING);
        if (uniform) DRIVER(glGetActiveUniformBlockiv)(program, block, GL_UNIFORM_BLOCK_BINDING, &point);
        if (Binding* binding = bindings.addIndexedBuffer(role, query, query + 1, query + 2, point, names[block]))
            binding->stages = stagesUsing(program, interface, block);
    }
}

}  // namespace

void addProgramInterface(const api::GlFeatures& features, GLuint program, GlBindings& bindings,
                         std::vector<Variable>* variables) {
    const std::vector<std::string> blocks = api::glBlockNames(features, program, GL_UNIFORM_BLOCK);
    const std::vector<api::GlActiveVariable> uniforms = api::glActiveUniforms(program);
    for (GLuint index = 0; index < uniforms.size(); ++index) {
        const api::GlActiveVariable& uniform = uniforms[index];
        const GlslType type = glslTypeOf(uniform.type);
        if (!variables && !type.textureTarget) continue;
        const bool isArray = uniform.name.ends_with("[0]");
        Variable variable{uniform.name.substr(0, uniform.name.size() - (isArray ? 3 : 0)),
                          type.name,
                          type.kind,
                          type.componentBytes,
                          type.rows,
                          type.columns,
                          uint32_t(uniform.count),
                          stagesUsing(program, GL_UNIFORM, index),
                          uniform.location};
        const auto ask = [&](GLenum name) { return api::glUniformInteger(program, index, name); };
        if (uniform.location >= 0) {
            readValue(program, variable, isArray);
            if (type.textureTarget) addUnits(variable, type, isArray, bindings);
        } else if (const GLint block = blocks.empty() ? -1 : ask(GL_UNIFORM_BLOCK_INDEX); block >= 0) {
            variable.block = blocks[block];
            variable.offset = ask(GL_UNIFORM_OFFSET);
            variable.arrayStride = ask(GL_UNIFORM_ARRAY_STRIDE);
            variable.matrixStride = ask(GL_UNIFORM_MATRIX_STRIDE);
            variable.rowMajor = ask(GL_UNIFORM_IS_ROW_MAJOR);
        }
        if (variables) variables->push_back(std::move(variable));
    }
    addBlocks(program, blocks, Role::UniformBlock, bindings);
    addBlocks(program, api::glBlockNames(features, program, GL_SHADER_STORAGE_BLOCK), Role::StorageBlock, bindings);
    for (GLint i = 0; i < api::glProgramInteger(program, GL_ACTIVE_ATOMIC_COUNTER_BUFFERS); ++i)
        bindings.addIndexedBuffer(Role::AtomicCounters, GL_ATOMIC_COUNTER_BUFFER_BINDING,
                                  GL_ATOMIC_COUNTER_BUFFER_START, GL_ATOMIC_COUNTER_BUFFER_SIZE,
                                  resourceInteger(program, GL_ATOMIC_COUNTER_BUFFER, i, GL_BUFFER_BINDING), {});
}

void takeValueFromBlock(Variable& member, api::Bytes block) {
    const size_t size = member.componentBytes;
    for (size_t element = 0; element < member.count; ++element)
        for (size_t column = 0; column < member.columns; ++column)
            for (size_t row = 0; row < member.rows; ++row) {
                const auto [major, minor] = member.rowMajor ? std::pair(row, column) : std::pair(column, row);
                const size_t at =
                    member.offset + element * member.arrayStride + major * member.matrixStride + minor * size;
                if (at + size > block.size()) return;
                const auto* component = reinterpret_cast<const uint8_t*>(&block[at]);
                member.value.insert(member.value.end(), component, component + size);
            }
}

}  // namespace gpuscope::replay
