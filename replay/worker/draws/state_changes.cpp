#include "replay/worker/draws/state_changes.h"

#include <array>

namespace gpuscope::replay {

using api::glInteger;

void StateChanges::enable(GLenum capability, bool on) {
    if (bool(DRIVER(glIsEnabled)(capability)) == on) return;
    (on ? DRIVER(glEnable) : DRIVER(glDisable))(capability);
    atEnd([=] { (on ? DRIVER(glDisable) : DRIVER(glEnable))(capability); });
}

void StateChanges::scissorTo(GLint x, GLint y) {
    // The plain calls set every viewport's box, so each is put back on its own.
    const GLuint viewports = features_.has(41, 0, "GL_ARB_viewport_array") ? glInteger(GL_MAX_VIEWPORTS) : 0;
    std::array<GLint, 4> box{};
    for (GLuint i = 0; i < viewports; ++i) {
        DRIVER(glGetIntegeri_v)(GL_SCISSOR_BOX, i, box.data());
        atEnd([i, box, on = DRIVER(glIsEnabledi)(GL_SCISSOR_TEST, i)] {
            DRIVER(glScissorIndexedv)(i, box.data());
            (on ? DRIVER(glEnablei) : DRIVER(glDisablei))(GL_SCISSOR_TEST, i);
        });
    }
    DRIVER(glGetIntegerv)(GL_SCISSOR_BOX, box.data());
    atEnd([box] { DRIVER(glScissor)(box[0], box[1], box[2], box[3]); });
    enable(GL_SCISSOR_TEST, true);
    DRIVER(glScissor)(x, y, 1, 1);
}

void StateChanges::writeColor(bool on) {
    std::array<GLboolean, 4> mask{};
    for (GLuint i = 1; i < drawBuffers(); ++i) {
        DRIVER(glGetBooleani_v)(GL_COLOR_WRITEMASK, i, mask.data());
        atEnd([i, mask] { DRIVER(glColorMaski)(i, mask[0], mask[1], mask[2], mask[3]); });
    }
    DRIVER(glGetBooleanv)(GL_COLOR_WRITEMASK, mask.data());
    atEnd([mask] { DRIVER(glColorMask)(mask[0], mask[1], mask[2], mask[3]); });
    DRIVER(glColorMask)(on, on, on, on);
}

void StateChanges::writeDepth(bool on) {
    atEnd([was = glInteger(GL_DEPTH_WRITEMASK)] { DRIVER(glDepthMask)(was); });
    DRIVER(glDepthMask)(on);
}

void StateChanges::keepStencil() {
    atEnd([front = glInteger(GL_STENCIL_WRITEMASK), back = glInteger(GL_STENCIL_BACK_WRITEMASK)] {
        DRIVER(glStencilMaskSeparate)(GL_FRONT, front);
        DRIVER(glStencilMaskSeparate)(GL_BACK, back);
    });
    DRIVER(glStencilMask)(0);
}

void StateChanges::disableBlending() {
    for (GLuint i = 0; i < drawBuffers(); ++i) {
        if (!DRIVER(glIsEnabledi)(GL_BLEND, i)) continue;
        DRIVER(glDisablei)(GL_BLEND, i);
        atEnd([i] { DRIVER(glEnablei)(GL_BLEND, i); });
    }
    enable(GL_BLEND, false);
    enable(GL_COLOR_LOGIC_OP, false);
}

void StateChanges::unbindQueryBuffer() {
    const GLuint buffer = features_.queryBuffers ? glInteger(GL_QUERY_BUFFER_BINDING) : 0;
    if (!buffer) return;
    DRIVER(glBindBuffer)(GL_QUERY_BUFFER, 0);
    atEnd([buffer] { DRIVER(glBindBuffer)(GL_QUERY_BUFFER, buffer); });
}

void StateChanges::bindFramebuffers(GLuint read, GLuint draw) {
    const auto bind = [](GLuint source, GLuint destination) {
        DRIVER(glBindFramebuffer)(GL_READ_FRAMEBUFFER, source);
        DRIVER(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, destination);
    };
    atEnd([bind, source = glInteger(GL_READ_FRAMEBUFFER_BINDING),
           destination = glInteger(GL_DRAW_FRAMEBUFFER_BINDING)] { bind(source, destination); });
    bind(read, draw);
}

}  // namespace gpuscope::replay
