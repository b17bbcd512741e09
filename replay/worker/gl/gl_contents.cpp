#include "replay/worker/gl/gl_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "api/enumerants.h"
#include "api/objects.h"
#include "replay/worker/gl/gl_images.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {
namespace {

using api::glEnumName;
using api::Meaning;

struct Object {
    Meaning kind = Meaning::Number;
    GLuint name = 0;
};

Object objectOf(GlContext& context, const std::string& id) {
    for (const Meaning kind : {Meaning::Buffer, Meaning::Texture, Meaning::Renderbuffer}) {
        const std::string prefix = std::string(api::objectKindName(kind)) + ":";
        if (id.starts_with(prefix) && id.size() > prefix.size() &&
            id.find_first_not_of("0123456789", prefix.size()) == std::string::npos)
            return {kind, GLuint(context.names(kind).actual(std::strtoull(&id[prefix.size()], nullptr, 10)))};
    }
    return {};
}

GLint renderbufferInteger(GLuint renderbuffer, GLenum query) {
    GLint value = 0;
    DRIVER(glGetNamedRenderbufferParameteriv)(renderbuffer, query, &value);
    return value;
}

// The default texture, 0, is one for each target; programs that use it nearly always use the 2D one.
GlTexture textureOf(GLuint name) {
    if (name && !DRIVER(glIsTexture)(name)) return {};
    // Mesa answers GL_TEXTURE_TARGET in the core profile only, but a texture binds to its own target alone.
    for (const GLenum target : {GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_3D, GL_TEXTURE_2D_ARRAY, GL_TEXTURE_1D,
                                GL_TEXTURE_1D_ARRAY, GL_TEXTURE_RECTANGLE, GL_TEXTURE_CUBE_MAP_ARRAY,
                                GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_2D_MULTISAMPLE_ARRAY}) {
        DRIVER(glGetError)();
        DRIVER(glBindTexture)(target, name);
        if (DRIVER(glGetError)() == GL_NO_ERROR) return {name, target};
    }
    return {};
}

void describeTexture(const GlTexture& texture, Resource& resource) {
    if (!texture.target) return;
    GLint first = -1;
    for (GLint level = 0; level < 16; ++level) {
        if (!texture.levelInteger(level, GL_TEXTURE_WIDTH)) continue;
        if (first < 0) first = level;
        resource.levels = level + 1;
    }
    resource.isImage = true;
    resource.shape = glEnumName(GLint(texture.target));
    if (first < 0) return;
    const auto ask = [&](GLenum query) { return uint32_t(texture.levelInteger(first, query)); };
    const bool rows = texture.target != GL_TEXTURE_1D && texture.target != GL_TEXTURE_1D_ARRAY;
    resource.format = glEnumName(GLint(ask(GL_TEXTURE_INTERNAL_FORMAT)));
    resource.width = ask(GL_TEXTURE_WIDTH) << first;
    resource.height = rows ? ask(GL_TEXTURE_HEIGHT) << first : 1;
    resource.depth = texture.target == GL_TEXTURE_CUBE_MAP ? 6 : ask(rows ? GL_TEXTURE_DEPTH : GL_TEXTURE_HEIGHT);
    if (texture.target == GL_TEXTURE_3D) resource.depth <<= first;
    resource.samples = std::max(ask(GL_TEXTURE_SAMPLES), 1u);
}

GLenum windowFormat(const SurfaceSpec& spec, bool color) {
    if (color) return spec.red > 8 ? GL_RGB10_A2 : spec.red < 8 ? GL_RGB565 : spec.alpha ? GL_RGBA8 : GL_RGB8;
    if (spec.stencil) return GL_DEPTH24_STENCIL8;
    return spec.depth > 24 ? GL_DEPTH_COMPONENT32 : spec.depth > 16 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT16;
}

// From the framebuffer that is bound for reading.
bool blitTo(const GlTexture& copy, GLenum attachment, const Resource& resource) {
    const auto width = GLint(resource.width), height = GLint(resource.height);
    GLuint framebuffer = 0;
    DRIVER(glGenFramebuffers)(1, &framebuffer);
    DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, framebuffer);
    DRIVER(glFramebufferTexture2D)(GL_DRAW_FRAMEBUFFER, attachment, copy.target, copy.name, 0);
    DRIVER(glGetError)();
    DRIVER(glBlitFramebuffer)(
        0, 0, width, height, 0, 0, width, height,
        attachment == GL_COLOR_ATTACHMENT0 ? GL_COLOR_BUFFER_BIT : GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT,
        GL_NEAREST);
    const bool copied = DRIVER(glGetError)() == GL_NO_ERROR;
    DRIVER(glDeleteFramebuffers)(1, &framebuffer);
    return copied;
}

// Through a texture, since only that can give single samples.
void readFramebuffer(const GlTexture& copy, GLenum attachment, int sample, Contents& contents) {
    if (!blitTo(copy, attachment, contents.resource))
        throw std::runtime_error(fmt::format("the driver cannot read {} back", contents.resource.id));
    readGlImage(copy, 0, sample, contents);
}

void readWindow(GlContexts& contexts, uint32_t id, GlContext& context, int sample, Contents& contents) {
    const SurfaceSpec& spec = context.draw->spec;
    const bool color = contents.resource.id == "window:color";
    const GLenum attachment = color          ? GL_COLOR_ATTACHMENT0
                              : spec.stencil ? GL_DEPTH_STENCIL_ATTACHMENT
                                             : GL_DEPTH_ATTACHMENT;
    const ScratchTexture copy(windowFormat(spec, color), spec.width, spec.height, 1, sample < 0 ? 0 : spec.samples);
    // From Mesa 25 on, the inspector may have another depth buffer for the same window.
    if (!color && context.features.splitFramebuffers) {
        DRIVER(glFinish)();
        contexts.use(id);
        bool copied = false;
        {
            StateChanges changes(context.features);
            changes.bindFramebuffers(0, 0);
            changes.scissorTo({0, 0, spec.width, spec.height});
            copied = blitTo(copy, attachment, contents.resource);
        }
        contexts.useInspector(context);
        if (copied) return readGlImage(copy, 0, sample, contents);
    }
    DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, 0);
    readFramebuffer(copy, attachment, sample, contents);
}

void readRenderbuffer(GLuint name, int sample, Contents& contents) {
    const auto width = GLsizei(contents.resource.width), height = GLsizei(contents.resource.height);
    const ScratchTexture copy(renderbufferInteger(name, GL_RENDERBUFFER_INTERNAL_FORMAT), width, height, 1,
                              renderbufferInteger(name, GL_RENDERBUFFER_SAMPLES));
    const bool depth = renderbufferInteger(name, GL_RENDERBUFFER_DEPTH_SIZE),
               stencil = renderbufferInteger(name, GL_RENDERBUFFER_STENCIL_SIZE);
    const GLenum attachment = depth && stencil ? GL_DEPTH_STENCIL_ATTACHMENT
                              : depth          ? GL_DEPTH_ATTACHMENT
                              : stencil        ? GL_STENCIL_ATTACHMENT
                                               : GL_COLOR_ATTACHMENT0;
    GLuint framebuffer = 0;
    DRIVER(glGenFramebuffers)(1, &framebuffer);
    DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
    DRIVER(glFramebufferRenderbuffer)(GL_READ_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
    readFramebuffer(copy, attachment, sample, contents);
    DRIVER(glDeleteFramebuffers)(1, &framebuffer);
}

}  // namespace

Resource describeGlResource(GlContext& context, const std::string& id) {
    Resource resource{.id = id};
    if ((id == "window:color" || id == "window:depth") && context.draw) {
        const SurfaceSpec& spec = context.draw->spec;
        if (id == "window:depth" && !spec.depth) return resource;
        return {id,
                "",
                true,
                0,
                "default framebuffer",
                glEnumName(GLint(windowFormat(spec, id == "window:color"))),
                uint32_t(spec.width),
                uint32_t(spec.height),
                1,
                1,
                uint32_t(std::max(spec.samples, 1))};
    }
    const auto [kind, name] = objectOf(context, id);
    if (kind == Meaning::Texture) describeTexture(textureOf(name), resource);
    if (kind == Meaning::Buffer) {
        GLint64 size = 0;
        DRIVER(glGetNamedBufferParameteri64v)(name, GL_BUFFER_SIZE, &size);
        resource.bytes = size;
    }
    if (kind == Meaning::Renderbuffer && DRIVER(glIsRenderbuffer)(name)) {
        const auto ask = [&, renderbuffer = name](GLenum query) {
            return uint32_t(renderbufferInteger(renderbuffer, query));
        };
        resource = {id,
                    "",
                    true,
                    0,
                    "GL_RENDERBUFFER",
                    glEnumName(GLint(ask(GL_RENDERBUFFER_INTERNAL_FORMAT))),
                    ask(GL_RENDERBUFFER_WIDTH),
                    ask(GL_RENDERBUFFER_HEIGHT),
                    1,
                    1,
                    std::max(ask(GL_RENDERBUFFER_SAMPLES), 1u)};
    }
    char label[256] = {};
    DRIVER(glGetObjectLabel)(kind == Meaning::Buffer    ? GL_BUFFER
                             : kind == Meaning::Texture ? GL_TEXTURE
                                                        : GL_RENDERBUFFER,
                             name, sizeof label, nullptr, label);
    resource.label = label;
    return resource;
}

std::vector<std::byte> readGlBuffer(GlContext& context, const Resource& buffer, uint64_t offset, uint64_t size) {
    std::vector<std::byte> bytes(std::min(size, buffer.bytes - std::min(offset, buffer.bytes)));
    DRIVER(glGetError)();
    DRIVER(glGetNamedBufferSubData)(objectOf(context, buffer.id).name, GLintptr(offset), GLsizeiptr(bytes.size()),
                                    bytes.data());
    return DRIVER(glGetError)() == GL_NO_ERROR ? bytes : std::vector<std::byte>();
}

void attachGlImage(GlContext& context, const Binding& image, GLenum attachment) {
    const auto [kind, name] = objectOf(context, image.resource.id);
    if (kind == Meaning::Renderbuffer)
        return DRIVER(glFramebufferRenderbuffer)(GL_READ_FRAMEBUFFER, attachment, GL_RENDERBUFFER, name);
    DRIVER(glGetError)();
    DRIVER(glFramebufferTextureLayer)(GL_READ_FRAMEBUFFER, attachment, name, GLint(image.level), GLint(image.layer));
    // Only a texture with layers takes that call.
    if (DRIVER(glGetError)() != GL_NO_ERROR)
        DRIVER(glFramebufferTexture)(GL_READ_FRAMEBUFFER, attachment, name, GLint(image.level));
}

Contents readGlContents(GlPlayer& player, uint32_t contextId, const ContentsRequest& request) {
    GlContext* context = player.contexts().use(contextId);
    if (!context)
        throw std::runtime_error(fmt::format("{} cannot be read here: the event has no GL context", request.resource));
    player.contexts().useInspector(*context);
    Contents contents{.resource = describeGlResource(*context, request.resource)};
    const Resource& resource = contents.resource;
    if (!resource.width && !resource.bytes)
        throw std::runtime_error(fmt::format(
            "there is no {} with any storage at this event; 'show state' lists its resources", resource.id));
    if (request.sample >= int(std::max(resource.samples, 1u)))
        throw std::runtime_error(fmt::format("{} has no sample {}", resource.id, request.sample));
    if (request.level >= std::max(resource.levels, 1u))
        throw std::runtime_error(fmt::format("{} has no level {}", resource.id, request.level));

    const auto [kind, name] = objectOf(*context, resource.id);
    if (kind == Meaning::Buffer) {
        contents.bytes = readGlBuffer(*context, resource, 0, resource.bytes);
        if (contents.bytes.empty())
            throw std::runtime_error(
                fmt::format("the program has {} mapped at this event, so it cannot be read", resource.id));
    } else if (kind == Meaning::Texture) {
        readGlImage(textureOf(name), GLint(request.level), request.sample, contents);
    } else if (kind == Meaning::Renderbuffer) {
        readRenderbuffer(name, request.sample, contents);
    } else {
        readWindow(player.contexts(), contextId, *context, request.sample, contents);
    }
    return contents;
}

}  // namespace gpuscope::replay
