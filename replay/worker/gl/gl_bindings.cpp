#include "replay/worker/gl/gl_bindings.h"

#include <fmt/core.h>

#include "api/enumerants.h"
#include "api/gl_formats.h"
#include "api/objects.h"

namespace gpuscope::replay {
namespace {

using api::glEnumName;
using api::glInteger;
using api::Meaning;

GLenum textureBindingOf(GLenum target) {
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        return GL_TEXTURE_BINDING_CUBE_MAP;
    switch (target) {
    case GL_TEXTURE_1D: return GL_TEXTURE_BINDING_1D;
    case GL_TEXTURE_2D: return GL_TEXTURE_BINDING_2D;
    case GL_TEXTURE_3D: return GL_TEXTURE_BINDING_3D;
    case GL_TEXTURE_1D_ARRAY: return GL_TEXTURE_BINDING_1D_ARRAY;
    case GL_TEXTURE_2D_ARRAY: return GL_TEXTURE_BINDING_2D_ARRAY;
    case GL_TEXTURE_RECTANGLE: return GL_TEXTURE_BINDING_RECTANGLE;
    case GL_TEXTURE_CUBE_MAP: return GL_TEXTURE_BINDING_CUBE_MAP;
    case GL_TEXTURE_CUBE_MAP_ARRAY: return GL_TEXTURE_BINDING_CUBE_MAP_ARRAY;
    case GL_TEXTURE_BUFFER: return GL_TEXTURE_BINDING_BUFFER;
    case GL_TEXTURE_2D_MULTISAMPLE: return GL_TEXTURE_BINDING_2D_MULTISAMPLE;
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY: return GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY;
    default: return 0;
    }
}

GLint indexedInteger(GLenum name, GLuint index) {
    GLint value = 0;
    DRIVER(glGetIntegeri_v)(name, index, &value);
    return value;
}

// Of the active unit.
std::string samplingOf(GLenum target) {
    const GLint sampler = glInteger(GL_SAMPLER_BINDING);
    const auto ask = [&](GLenum name, bool ofSampler = true) {
        GLint value = 0;
        sampler&& ofSampler ? DRIVER(glGetSamplerParameteriv)(sampler, name, &value)
                            : DRIVER(glGetTexParameteriv)(target, name, &value);
        return value;
    };
    std::string text = fmt::format("min {}, mag {}, wrap {} {}", glEnumName(ask(GL_TEXTURE_MIN_FILTER)),
                                   glEnumName(ask(GL_TEXTURE_MAG_FILTER)), glEnumName(ask(GL_TEXTURE_WRAP_S)),
                                   glEnumName(ask(GL_TEXTURE_WRAP_T)));
    if (ask(GL_TEXTURE_COMPARE_MODE)) text += ", compare " + glEnumName(ask(GL_TEXTURE_COMPARE_FUNC));
    return text;
}

}  // namespace

Binding* GlBindings::add(Role role, Meaning kind, GLuint actual, std::string name, uint32_t slot) {
    if (!actual && kind != Meaning::Texture) return nullptr;
    const bool storage = role == Role::StorageBlock || role == Role::AtomicCounters || role == Role::Image;
    const bool output = role == Role::Destination || (role >= Role::TransformFeedback && role <= Role::StencilTarget);
    return &bindings_.emplace_back(Binding{
        .role = role,
        .name = std::move(name),
        .slot = slot,
        .resource = {.id = fmt::format("{}:{}", api::objectKindName(kind), context_.names(kind).recorded(actual))},
        .reads = !output,
        .writes = output || storage});
}

Binding* GlBindings::addIndexedBuffer(Role role, GLenum bindingQuery, GLenum startQuery, GLenum sizeQuery, GLuint index,
                                      std::string name) {
    Binding* binding = add(role, Meaning::Buffer, indexedInteger(bindingQuery, index), std::move(name), index);
    if (!binding) return nullptr;
    binding->offset = GLuint(indexedInteger(startQuery, index));
    binding->size = GLuint(indexedInteger(sizeQuery, index));
    return binding;
}

Binding* GlBindings::addTexture(GLenum target, GLuint unit, std::string name) {
    const GLenum active = glInteger(GL_ACTIVE_TEXTURE);
    DRIVER(glActiveTexture)(GL_TEXTURE0 + unit);
    Binding* binding = nullptr;
    if (target == GL_TEXTURE_BUFFER) {
        GLint buffer = 0;
        DRIVER(glGetTexLevelParameteriv)(target, 0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING, &buffer);
        binding = add(Role::Sampled, Meaning::Buffer, buffer, std::move(name), unit);
    } else {
        binding = add(Role::Sampled, Meaning::Texture, glInteger(textureBindingOf(target)), std::move(name), unit);
        GLint base = 0;
        DRIVER(glGetTexParameteriv)(target, GL_TEXTURE_BASE_LEVEL, &base);
        binding->level = base;
        if (target != GL_TEXTURE_2D_MULTISAMPLE && target != GL_TEXTURE_2D_MULTISAMPLE_ARRAY)
            binding->details = samplingOf(target);
        DRIVER(glGetTexParameteriv)(target, GL_TEXTURE_SWIZZLE_RGBA, binding->swizzle.data());
    }
    DRIVER(glActiveTexture)(active);
    return binding;
}

Binding* GlBindings::addImage(GLuint unit, std::string name) {
    const GLint texture = indexedInteger(GL_IMAGE_BINDING_NAME, unit);
    if (!texture) return nullptr;
    Binding* binding = add(Role::Image, Meaning::Texture, texture, std::move(name), unit);
    binding->level = indexedInteger(GL_IMAGE_BINDING_LEVEL, unit);
    binding->layer = indexedInteger(GL_IMAGE_BINDING_LAYER, unit);
    binding->reads = indexedInteger(GL_IMAGE_BINDING_ACCESS, unit) != GL_WRITE_ONLY;
    binding->writes = indexedInteger(GL_IMAGE_BINDING_ACCESS, unit) != GL_READ_ONLY;
    binding->details = glEnumName(indexedInteger(GL_IMAGE_BINDING_FORMAT, unit));
    return binding;
}

Binding* GlBindings::addAttachment(Role role, GLenum target, GLenum attachment, uint32_t slot) {
    const bool color = attachment != GL_DEPTH_ATTACHMENT && attachment != GL_STENCIL_ATTACHMENT;
    if (!context_.features.splitFramebuffers) target = GL_FRAMEBUFFER;
    if (attachment == GL_NONE) return nullptr;
    if (!glInteger(target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING : GL_FRAMEBUFFER_BINDING)) {
        const GlSurface* surface = context_.draw.get();
        if (!surface || (!color && !(attachment == GL_DEPTH_ATTACHMENT ? surface->spec.depth : surface->spec.stencil)))
            return nullptr;
        Binding* binding = add(role, Meaning::Texture, 0, {}, slot);
        binding->resource.id = color ? "window:color" : "window:depth";
        return binding;
    }
    const auto ask = [&](GLenum name) {
        GLint value = 0;
        DRIVER(glGetFramebufferAttachmentParameteriv)(target, attachment, name, &value);
        return value;
    };
    const GLint type = ask(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
    if (type == GL_NONE) return nullptr;
    Binding* binding = add(role, api::objectKindOf(type), ask(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME), {}, slot);
    if (binding && type == GL_TEXTURE) {
        const GLint face = ask(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
        binding->level = ask(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL);
        binding->layer = face ? face - GL_TEXTURE_CUBE_MAP_POSITIVE_X : ask(GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    }
    return binding;
}

void GlBindings::addWindow(Role role) {
    if (context_.draw) add(role, Meaning::Texture, 0)->resource.id = "window:color";
}

void GlBindings::addDrawTargets(GLbitfield which, bool cleared) {
    const bool severalBuffers = context_.features.has(20, 30);
    for (int i = 0; which & GL_COLOR_BUFFER_BIT && i < (severalBuffers ? glInteger(GL_MAX_DRAW_BUFFERS) : 1); ++i)
        if (Binding* color = addAttachment(Role::ColorTarget, GL_DRAW_FRAMEBUFFER,
                                           severalBuffers ? glInteger(GL_DRAW_BUFFER0 + i) : GL_COLOR_ATTACHMENT0, i))
            color->reads = !cleared && DRIVER(glIsEnabled)(GL_BLEND);
    if (Binding* depth = which & GL_DEPTH_BUFFER_BIT
                             ? addAttachment(Role::DepthTarget, GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, 0)
                             : nullptr) {
        depth->reads = !cleared && DRIVER(glIsEnabled)(GL_DEPTH_TEST);
        depth->writes = (cleared || depth->reads) && glInteger(GL_DEPTH_WRITEMASK);
    }
    if (Binding* stencil = which & GL_STENCIL_BUFFER_BIT
                               ? addAttachment(Role::StencilTarget, GL_DRAW_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, 0)
                               : nullptr) {
        stencil->reads = !cleared && DRIVER(glIsEnabled)(GL_STENCIL_TEST);
        stencil->writes = (cleared || stencil->reads) && glInteger(GL_STENCIL_WRITEMASK);
    }
}

void GlBindings::addReadSource(GLbitfield which) {
    const GLenum color = context_.features.has(10, 30) ? glInteger(GL_READ_BUFFER) : GL_COLOR_ATTACHMENT0;
    if (which & GL_COLOR_BUFFER_BIT) addAttachment(Role::Source, GL_READ_FRAMEBUFFER, color, 0);
    if (which & GL_DEPTH_BUFFER_BIT) addAttachment(Role::Source, GL_READ_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, 0);
    if (which & GL_STENCIL_BUFFER_BIT) addAttachment(Role::Source, GL_READ_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, 0);
}

void GlBindings::addVertexInputs(const RecordedCall& call, GLuint vertexProgram) {
    std::map<GLint, std::string> names;
    if (vertexProgram)
        for (const api::GlActiveVariable& attribute : api::glActiveAttributes(vertexProgram))
            names[attribute.location] = attribute.name;
    for (GLint i = 0; context_.features.shaders && i < glInteger(GL_MAX_VERTEX_ATTRIBS); ++i) {
        const auto ask = [&](GLenum name) {
            GLint value = 0;
            DRIVER(glGetVertexAttribiv)(i, name, &value);
            return value;
        };
        if (!ask(GL_VERTEX_ATTRIB_ARRAY_ENABLED)) continue;
        Binding* binding =
            add(Role::Vertices, Meaning::Buffer, ask(GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING), names[i], i);
        if (!binding) continue;
        void* pointer = nullptr;
        DRIVER(glGetVertexAttribPointerv)(i, GL_VERTEX_ATTRIB_ARRAY_POINTER, &pointer);
        const bool separate = context_.features.has(43, 31, "GL_ARB_vertex_attrib_binding");
        const GLint point = separate ? ask(GL_VERTEX_ATTRIB_BINDING) : 0;
        binding->offset = separate
                              ? indexedInteger(GL_VERTEX_BINDING_OFFSET, point) + ask(GL_VERTEX_ATTRIB_RELATIVE_OFFSET)
                              : api::toSlot(pointer);
        binding->details = fmt::format(
            "{} x {}{}, stride {}", glEnumName(ask(GL_VERTEX_ATTRIB_ARRAY_SIZE)),
            glEnumName(ask(GL_VERTEX_ATTRIB_ARRAY_TYPE)), ask(GL_VERTEX_ATTRIB_ARRAY_NORMALIZED) ? " normalised" : "",
            separate ? indexedInteger(GL_VERTEX_BINDING_STRIDE, point) : ask(GL_VERTEX_ATTRIB_ARRAY_STRIDE));
    }
    if (context_.features.fixedFunction)
        for (const auto& [array, query, name] :
             {std::tuple{GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_BUFFER_BINDING, "gl_Vertex"},
              {GL_NORMAL_ARRAY, GL_NORMAL_ARRAY_BUFFER_BINDING, "gl_Normal"},
              {GL_COLOR_ARRAY, GL_COLOR_ARRAY_BUFFER_BINDING, "gl_Color"},
              {GL_TEXTURE_COORD_ARRAY, GL_TEXTURE_COORD_ARRAY_BUFFER_BINDING, "gl_MultiTexCoord"}})
            if (DRIVER(glIsEnabled)(array)) add(Role::Vertices, Meaning::Buffer, glInteger(query), name);
    if (Binding* indices = call.function->indexOf("type") >= 0
                               ? add(Role::Indices, Meaning::Buffer, glInteger(GL_ELEMENT_ARRAY_BUFFER_BINDING))
                               : nullptr)
        indices->details = glEnumName(call.named<GLint>("type"));
}

void GlBindings::addFixedFunctionTextures() {
    const GLenum active = glInteger(GL_ACTIVE_TEXTURE);
    for (GLint unit = 0; unit < glInteger(GL_MAX_TEXTURE_UNITS); ++unit) {
        DRIVER(glActiveTexture)(GL_TEXTURE0 + unit);
        // In order of priority.
        for (const GLenum target :
             {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_3D, GL_TEXTURE_RECTANGLE, GL_TEXTURE_2D, GL_TEXTURE_1D}) {
            if (!DRIVER(glIsEnabled)(target)) continue;
            addTexture(target, unit, {})->stages = 1 << int(Stage::Fragment);
            break;
        }
    }
    DRIVER(glActiveTexture)(active);
}

void GlBindings::addOperands(const RecordedCall& call) {
    const bool readBack = call.function->event == api::EventKind::ReadBack;
    const size_t before = bindings_.size();
    for (size_t index = 0; index < call.function->arity; ++index) {
        const api::Parameter& parameter = call.function->first[index];
        const std::string_view name = parameter.name;
        const Role role =
            readBack || name.starts_with("src") || name.starts_with("read") ? Role::Source : Role::Destination;
        const auto value = call.at<GLuint>(index);
        const Meaning kind = parameter.meaning == Meaning::NamedByEnum ? api::objectKindOf(call.at<GLenum>(index + 1))
                                                                       : parameter.meaning;
        Binding* added = nullptr;
        if (kind == Meaning::Buffer || kind == Meaning::Texture || kind == Meaning::Renderbuffer)
            added = add(role, kind, context_.names(kind).actual(value));
        else if (name.ends_with("arget") && api::glBufferBindingOf(value))
            added = add(role, Meaning::Buffer, glInteger(api::glBufferBindingOf(value)));
        else if (name == "target" && textureBindingOf(value) && bindings_.size() == before)
            added = add(role, Meaning::Texture, glInteger(textureBindingOf(value)));
        if (added) added->level = call.named<uint32_t>("level");
        const bool pixels =
            parameter.extent == api::Extent::Pixels || parameter.extent == api::Extent::CompressedPixels;
        if (pixels && context_.features.pixelBuffers)
            add(readBack ? Role::Destination : Role::Source, Meaning::Buffer,
                glInteger(readBack ? GL_PIXEL_PACK_BUFFER_BINDING : GL_PIXEL_UNPACK_BUFFER_BINDING));
    }
}

}  // namespace gpuscope::replay
