#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {

using api::glInteger;

void StateChanges::enable(GLenum capability, bool on) {
    if (bool(DRIVER(glIsEnabled)(capability)) == on) return;
    (on ? DRIVER(glEnable) : DRIVER(glDisable))(capability);
    atEnd([=] { (on ? DRIVER(glDisable) : DRIVER(glEnable))(capability); });
}

void StateChanges::scissorTo(const std::array<GLint, 4>& wanted) {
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
    DRIVER(glScissor)(wanted[0], wanted[1], wanted[2], wanted[3]);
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

void StateChanges::multiplyColor(GLuint buffer, float factor) {
    disableBlending();
    enable(GL_DITHER, false);
    // The plain calls would set every draw buffer's.
    const bool indexed = features_.has(40, 32, "GL_ARB_draw_buffers_blend");
    const auto set = [=](const std::array<GLint, 6>& to) {
        if (!indexed) DRIVER(glBlendFuncSeparate)(to[0], to[1], to[2], to[3]);
        if (indexed) DRIVER(glBlendFuncSeparatei)(buffer, to[0], to[1], to[2], to[3]);
        // Only the calls for one equation take the advanced ones.
        if (to[4] == to[5]) return indexed ? DRIVER(glBlendEquationi)(buffer, to[4]) : DRIVER(glBlendEquation)(to[4]);
        indexed ? DRIVER(glBlendEquationSeparatei)(buffer, to[4], to[5])
                : DRIVER(glBlendEquationSeparate)(to[4], to[5]);
    };
    std::array<GLint, 6> was{GL_BLEND_SRC_RGB,   GL_BLEND_DST_RGB,      GL_BLEND_SRC_ALPHA,
                             GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
    for (GLint& value : was)
        indexed ? DRIVER(glGetIntegeri_v)(value, buffer, &value) : DRIVER(glGetIntegerv)(value, &value);
    std::array<GLfloat, 4> color{};
    DRIVER(glGetFloatv)(GL_BLEND_COLOR, color.data());
    atEnd([=] {
        set(was);
        DRIVER(glBlendColor)(color[0], color[1], color[2], color[3]);
    });
    set({GL_ZERO, GL_CONSTANT_COLOR, GL_ZERO, GL_CONSTANT_COLOR, GL_FUNC_ADD, GL_FUNC_ADD});
    DRIVER(glBlendColor)(factor, factor, factor, factor);
    enable(GL_BLEND, true);
}

void StateChanges::drawEdges() {
    std::array<GLint, 2> modes{};
    GLfloat width = 1;
    DRIVER(glGetIntegerv)(GL_POLYGON_MODE, modes.data());
    DRIVER(glGetFloatv)(GL_LINE_WIDTH, &width);
    atEnd([modes, width] {
        DRIVER(glPolygonMode)(GL_FRONT_AND_BACK, modes[0]);
        if (modes[1] && modes[1] != modes[0]) DRIVER(glPolygonMode)(GL_BACK, modes[1]);
        DRIVER(glLineWidth)(width);
    });
    DRIVER(glPolygonMode)(GL_FRONT_AND_BACK, GL_LINE);
    DRIVER(glLineWidth)(1);
    enable(GL_LINE_STIPPLE, false);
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
