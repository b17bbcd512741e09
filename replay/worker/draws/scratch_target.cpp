#include "replay/worker/draws/scratch_target.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "replay/worker/draws/pixel_reader.h"
#include "replay/worker/gl/gl_contents.h"
#include "replay/worker/gl/gl_images.h"

namespace gpuscope::replay {
namespace {

using api::glInteger;

void clearToWhite(const PixelBox& box) {
    DRIVER(glEnable)(GL_SCISSOR_TEST);
    DRIVER(glScissor)(box[0], box[1], box[2], box[3]);
    DRIVER(glClearColor)(1, 1, 1, 1);
    DRIVER(glClear)(GL_COLOR_BUFFER_BIT);
    DRIVER(glDisable)(GL_SCISSOR_TEST);
}

void blit(const PixelBox& box, GLbitfield buffers) {
    const auto [x, y, width, height] = box;
    DRIVER(glBlitFramebuffer)(x, y, x + width, y + height, x, y, x + width, y + height, buffers, GL_NEAREST);
}

}  // namespace

ScratchTarget::ScratchTarget(GlContexts& contexts, uint32_t context, const Binding& like)
    : contexts_(contexts),
      id_(context),
      width_(GLint(std::max(like.resource.width >> like.level, 1u))),
      height_(GLint(std::max(like.resource.height >> like.level, 1u))) {}

void ScratchTarget::attach(GLenum framebuffer, int slot) const {
    const GLenum depth = formats_[1];
    const bool hasStencil = depth == GL_DEPTH24_STENCIL8 || depth == GL_DEPTH32F_STENCIL8 || depth == GL_STENCIL_INDEX8;
    const auto attach = [&](GLenum attachment, bool has, GLuint name) {
        DRIVER(glFramebufferRenderbuffer)(framebuffer, attachment, GL_RENDERBUFFER, has ? name : 0);
    };
    attach(GL_COLOR_ATTACHMENT0 + slot, formats_[0], renderbuffers_[0]);
    attach(GL_DEPTH_ATTACHMENT, depth && depth != GL_STENCIL_INDEX8, renderbuffers_[1]);
    attach(GL_STENCIL_ATTACHMENT, hasStencil, renderbuffers_[1]);
    std::vector<GLenum> buffers(slot + 1, GL_NONE);
    if (formats_[0]) buffers[slot] = GL_COLOR_ATTACHMENT0 + slot;
    DRIVER(glDrawBuffers)(slot + 1, buffers.data());
    if (!formats_[0] && framebuffer == GL_FRAMEBUFFER) DRIVER(glReadBuffer)(GL_NONE);
}

// Storage that stays the same keeps its contents.
void ScratchTarget::bind(StateChanges& changes, int slot, const std::array<GLenum, 2>& formats, GLint samples) {
    const GLuint read = glInteger(GL_READ_FRAMEBUFFER_BINDING);
    if (framebuffer_ && formats == formats_ && samples == samples_ && slot == slot_)
        return changes.bindFramebuffers(read, framebuffer_);
    // A window of OpenGL ES may have a format that its renderbuffers may not.
    contexts_.useInspector(*contexts_.use(id_));
    if (!renderbuffers_[0]) DRIVER(glCreateRenderbuffers)(2, renderbuffers_.data());
    for (const size_t i : {0, 1})
        if (formats[i] && (formats[i] != formats_[i] || samples != samples_))
            DRIVER(glNamedRenderbufferStorageMultisample)(renderbuffers_[i], samples, formats[i], width_, height_);
    DRIVER(glFinish)();
    contexts_.use(id_);
    const bool keepsColor = formats[0] == formats_[0] && samples == samples_;
    formats_ = formats;
    samples_ = samples;
    DRIVER(glDeleteFramebuffers)(1, &framebuffer_);
    DRIVER(glGenFramebuffers)(1, &framebuffer_);
    changes.bindFramebuffers(read, framebuffer_);
    attach(GL_DRAW_FRAMEBUFFER, slot_ = slot);
    if (!keepsColor && formats[0] == GL_RGBA8) clearCounts();
    if (DRIVER(glCheckFramebufferStatus)(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) return;
    slot_ = -1;
    throw std::runtime_error("the driver refuses a framebuffer to rehearse it in");
}

void ScratchTarget::bindAsCounter(StateChanges& changes, int slot) {
    const GLuint target = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
    changes.bindFramebuffers(target, target);
    bind(changes, std::max(slot, 0), {GL_RGBA8, depthStencilFormat(changes.features())}, glInteger(GL_SAMPLES));
    changes.writeColor(true);
    changes.multiplyColor(slot_, 254.0f / 255);
}

void ScratchTarget::bindForOutputs(StateChanges& changes, int slot) {
    const GLuint target = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
    changes.bindFramebuffers(target, target);
    const GLenum format = slot < 0 ? 0 : wideColorFormat(changes.features(), glInteger(GL_DRAW_BUFFER0 + slot));
    bind(changes, std::max(slot, 0), {format, GL_DEPTH_COMPONENT32F}, 0);
    changes.writeColor(true);
    changes.disableBlending();
}

// OpenGL ES cannot read depth, nor copy to several samples, and the program's state would be in the way.
void ScratchTarget::inInspector(const std::function<void(GlContext&, GLuint)>& work) {
    GlContext& context = *contexts_.use(id_);
    contexts_.useInspector(context);
    GLuint framebuffers[2] = {};
    DRIVER(glGenFramebuffers)(2, framebuffers);
    DRIVER(glBindFramebuffer)(GL_FRAMEBUFFER, framebuffers[0]);
    attach(GL_FRAMEBUFFER, 0);
    work(context, framebuffers[1]);
    DRIVER(glDeleteFramebuffers)(2, framebuffers);
    DRIVER(glFinish)();
    contexts_.use(id_);
}

void ScratchTarget::clear(const PixelBox& box) {
    if (framebuffer_) inInspector([&](GlContext&, GLuint) { clearToWhite(box); });
}

void ScratchTarget::copyDepthAndStencil(const std::vector<Binding>& from, const PixelBox& box) {
    // From Mesa 25 on, each context may have a depth buffer of its own for the window.
    const api::GlFeatures& features = contexts_.use(id_)->features;
    if (!(features.es && samples_) &&
        std::ranges::any_of(from, [](const Binding& each) { return each.resource.id == "window:depth"; })) {
        StateChanges changes(features);
        changes.bindFramebuffers(0, framebuffer_);
        return blit(box, GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    }
    inInspector([&](GlContext& context, GLuint spare) {
        DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, spare);
        DRIVER(glReadBuffer)(GL_NONE);
        GLbitfield buffers = 0;
        for (const Binding& target : from) {
            const bool isDepth = target.role == Role::DepthTarget;
            if (!isDepth && target.role != Role::StencilTarget) continue;
            buffers |= isDepth ? GL_DEPTH_BUFFER_BIT : GL_STENCIL_BUFFER_BIT;
            if (target.resource.id.starts_with("window:"))
                DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, 0);
            else
                attachGlImage(context, target, isDepth ? GL_DEPTH_ATTACHMENT : GL_STENCIL_ATTACHMENT);
        }
        blit(box, buffers);
    });
}

PixelValue ScratchTarget::read(GLint x, GLint y) {
    PixelValue value;
    inInspector([&](GlContext&, GLuint spare) {
        if (formats_[0]) readBoundPixel(Role::ColorTarget, x, y, spare, value);
        readBoundPixel(Role::DepthTarget, x, y, spare, value);
    });
    return value;
}

uint32_t ScratchTarget::takeCount(GLint x, GLint y) {
    PixelValue value;
    inInspector([&](GlContext&, GLuint spare) {
        const GLint own = glInteger(GL_DRAW_FRAMEBUFFER_BINDING);
        readBoundPixel(Role::ColorTarget, x, y, spare, value);
        DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, own);
        clearToWhite({x, y, 1, 1});
    });
    return value.color.empty() ? 0 : uint32_t(std::lround((1 - value.color[0]) * 255 * std::max(samples_, 1)));
}

void ScratchTarget::addCounts(Bulk<uint8_t>& counts) {
    if (!framebuffer_) return;
    std::vector<uint8_t> left(counts.size(), 255);
    inInspector([&](GlContext&, GLuint spare) {
        const ScratchTexture resolved(GL_RGBA8, width_, height_, 1, 0);
        DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, spare);
        DRIVER(glFramebufferTexture)(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, resolved.name, 0);
        blit(whole(), GL_COLOR_BUFFER_BIT);
        DRIVER(glPixelStorei)(GL_PACK_ALIGNMENT, 1);
        DRIVER(glGetTextureImage)(resolved.name, 0, GL_RED, GL_UNSIGNED_BYTE, GLsizei(left.size()), left.data());
    });
    for (size_t i = 0; i < counts.size(); ++i) counts[i] = uint8_t(std::min(counts[i] + 255 - left[i], 255));
}

void ScratchTarget::drawEdges(GLenum mode, std::span<const double> positions, const PixelBox& viewport) {
    inInspector([&](GlContext&, GLuint) {
        DRIVER(glPushAttrib)(GL_ALL_ATTRIB_BITS);
        DRIVER(glDisable)(GL_DEPTH_TEST);
        DRIVER(glViewport)(viewport[0], viewport[1], viewport[2], viewport[3]);
        DRIVER(glPolygonMode)(GL_FRONT_AND_BACK, GL_LINE);
        DRIVER(glColor3f)(0, 0, 0);
        DRIVER(glVertexPointer)(4, GL_DOUBLE, 0, positions.data());
        DRIVER(glEnableClientState)(GL_VERTEX_ARRAY);
        DRIVER(glDrawArrays)(mode, 0, GLsizei(positions.size() / 4));
        DRIVER(glDisableClientState)(GL_VERTEX_ARRAY);
        DRIVER(glPopAttrib)();
    });
}

}  // namespace gpuscope::replay
