#include "replay/worker/draws/pixel_reader.h"

#include <algorithm>
#include <optional>

#include "replay/worker/gl/gl_contents.h"
#include "replay/worker/gl/gl_images.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {
namespace {

template <class T>
std::vector<double> read(GLint x, GLint y, GLenum format, GLenum type) {
    T values[4] = {};
    DRIVER(glGetError)();
    DRIVER(glReadPixels)(x, y, 1, 1, format, type, values);
    return DRIVER(glGetError)() == GL_NO_ERROR ? std::vector<double>(values, values + 4) : std::vector<double>();
}

// In the program's own context: from Mesa 25 on, the inspector may have another depth buffer for the same window.
PixelValue readWindowDepth(const api::GlFeatures& features, GLint x, GLint y) {
    StateChanges changes(features);
    changes.bindFramebuffers(0, api::glInteger(GL_DRAW_FRAMEBUFFER_BINDING));
    changes.atEnd(
        [was = api::glInteger(GL_PIXEL_PACK_BUFFER_BINDING)] { DRIVER(glBindBuffer)(GL_PIXEL_PACK_BUFFER, was); });
    DRIVER(glBindBuffer)(GL_PIXEL_PACK_BUFFER, 0);
    for (const GLenum name : {GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_PACK_SWAP_BYTES}) {
        changes.atEnd([name, was = api::glInteger(name)] { DRIVER(glPixelStorei)(name, was); });
        DRIVER(glPixelStorei)(name, 0);
    }
    PixelValue value;
    if (const auto depth = read<GLuint>(x, y, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT); !depth.empty())
        value.depth = float(depth[0] / UINT32_MAX);
    if (const auto stencil = read<GLubyte>(x, y, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE); !stencil.empty())
        value.stencil = int32_t(stencil[0]);
    return value;
}

}  // namespace

void readBoundPixel(Role role, GLint x, GLint y, GLuint spare, PixelValue& value) {
    const api::GlFeatures desktop;
    const bool color = role == Role::ColorTarget;
    const GLenum format = color ? wideColorFormat(desktop, GL_COLOR_ATTACHMENT0) : depthStencilFormat(desktop);
    std::optional<ScratchTexture> resolved;
    if (format && api::glInteger(GL_SAMPLES) > 0) {
        resolved.emplace(format, 1, 1, 1, 0);
        DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, spare);
        const GLenum attachment = color                       ? GL_COLOR_ATTACHMENT0
                                  : role == Role::DepthTarget ? GL_DEPTH_ATTACHMENT
                                                              : GL_STENCIL_ATTACHMENT;
        DRIVER(glFramebufferTexture)(GL_DRAW_FRAMEBUFFER, attachment, resolved->name, 0);
        DRIVER(glBlitFramebuffer)(x, y, x + 1, y + 1, 0, 0, 1, 1,
                                  GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT, GL_NEAREST);
        DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, spare);
        x = y = 0;
    }
    if (color) {
        value.color = format == GL_RGBA32I    ? read<GLint>(x, y, GL_RGBA_INTEGER, GL_INT)
                      : format == GL_RGBA32UI ? read<GLuint>(x, y, GL_RGBA_INTEGER, GL_UNSIGNED_INT)
                                              : read<GLfloat>(x, y, GL_RGBA, GL_FLOAT);
    } else if (role == Role::DepthTarget) {
        if (const auto depth = read<GLfloat>(x, y, GL_DEPTH_COMPONENT, GL_FLOAT); !depth.empty())
            value.depth = depth[0];
    } else if (const auto stencil = read<GLubyte>(x, y, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE); !stencil.empty()) {
        value.stencil = int32_t(stencil[0]);
    }
}

GLint readAttachmentInteger(const api::GlFeatures& features, GLenum attachment, GLenum name) {
    if (!api::glInteger(GL_READ_FRAMEBUFFER_BINDING))
        attachment = attachment == GL_DEPTH_ATTACHMENT     ? GL_DEPTH
                     : attachment == GL_STENCIL_ATTACHMENT ? GL_STENCIL
                     : features.es                         ? GL_BACK
                                                           : GL_BACK_LEFT;
    GLint value = 0;
    DRIVER(glGetFramebufferAttachmentParameteriv)(GL_READ_FRAMEBUFFER, attachment, name, &value);
    return value;
}

GLenum wideColorFormat(const api::GlFeatures& features, GLenum attachment) {
    const GLint type = readAttachmentInteger(features, attachment, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    return type == GL_INT ? GL_RGBA32I : type == GL_UNSIGNED_INT ? GL_RGBA32UI : GL_RGBA32F;
}

GLenum depthStencilFormat(const api::GlFeatures& features) {
    const auto ofDepth = [&](GLenum name) { return readAttachmentInteger(features, GL_DEPTH_ATTACHMENT, name); };
    const GLint depth = ofDepth(GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    const bool stencil =
        readAttachmentInteger(features, GL_STENCIL_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) ||
        ofDepth(GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE);
    if (!depth) return stencil ? GL_STENCIL_INDEX8 : 0;
    if (ofDepth(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        return stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    if (stencil) return GL_DEPTH24_STENCIL8;
    return depth > 24 ? GL_DEPTH_COMPONENT32 : depth > 16 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT16;
}

PixelValue readPixel(GlContexts& contexts, GlContext& context, const std::vector<Binding>& targets, GLint x, GLint y) {
    const auto isWindowDepth = [](const Binding& target) { return target.resource.id == "window:depth"; };
    const bool readsOwn = context.features.splitFramebuffers && std::ranges::any_of(targets, isWindowDepth);
    PixelValue value = readsOwn ? readWindowDepth(context.features, x, y) : PixelValue{};
    const bool hasWindowDepth = value.depth >= 0;
    contexts.useInspector(context);
    for (const Binding& target : targets) {
        if (hasWindowDepth && isWindowDepth(target)) continue;
        const Resource now = describeGlResource(context, target.resource.id);
        if (!now.width || GLuint(x) >= std::max(now.width >> target.level, 1u) ||
            GLuint(y) >= std::max(now.height >> target.level, 1u))
            continue;
        const bool window = target.resource.id.starts_with("window:");
        GLuint framebuffers[2] = {};
        DRIVER(glGenFramebuffers)(2, framebuffers);
        DRIVER(glBindFramebuffer)(GL_FRAMEBUFFER, window ? 0 : framebuffers[0]);
        if (!window)
            attachGlImage(context, target,
                          target.role == Role::ColorTarget   ? GL_COLOR_ATTACHMENT0
                          : target.role == Role::DepthTarget ? GL_DEPTH_ATTACHMENT
                                                             : GL_STENCIL_ATTACHMENT);
        readBoundPixel(target.role, x, y, framebuffers[1], value);
        DRIVER(glDeleteFramebuffers)(2, framebuffers);
    }
    return value;
}

}  // namespace gpuscope::replay
