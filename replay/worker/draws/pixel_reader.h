// Reads one pixel of a draw's targets.
#pragma once

#include "replay/protocol/pixel_history.h"
#include "replay/worker/gl/gl_contexts.h"

namespace gpuscope::replay {

// Of the framebuffer that is bound for reading; `attachment` is named as in a framebuffer object.
GLint readAttachmentInteger(const api::GlFeatures& features, GLenum attachment, GLenum name);
// Formats that its colour can be copied to without loss, and that a blit of its depth and stencil accepts (0: none).
GLenum wideColorFormat(const api::GlFeatures& features, GLenum attachment);
GLenum depthStencilFormat(const api::GlFeatures& features);

// Adds to `value`, from the inspector's framebuffer that is bound for both reading and drawing. It may bind `spare`.
void readBoundPixel(Role role, GLint x, GLint y, GLuint spare, PixelValue& value);

// From that context to its inspector. Samples are resolved, and a target that does not have the pixel gives nothing.
PixelValue readPixel(GlContexts& contexts, GlContext& context, const std::vector<Binding>& targets, GLint x, GLint y);

}  // namespace gpuscope::replay
