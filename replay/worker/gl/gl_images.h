// Reads a level of any texture without loss. It changes the state of the current context, which must be an inspector.
#pragma once

#include "api/gl.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct GlTexture {
    GLuint name = 0;
    GLenum target = 0;

    // Binds it.
    GLint levelInteger(GLint level, GLenum query) const;
};

// A texture that is deleted with its scope.
struct ScratchTexture : GlTexture {
    ScratchTexture(GLenum internalFormat, GLsizei width, GLsizei height, GLsizei layers, GLsizei samples);
    ~ScratchTexture() { DRIVER(glDeleteTextures)(1, &name); }
    ScratchTexture(const ScratchTexture&) = delete;
    ScratchTexture& operator=(const ScratchTexture&) = delete;
};

// Sets everything in `contents` but its resource.
void readGlImage(const GlTexture& texture, GLint level, int sample, Contents& contents);

}  // namespace gpuscope::replay
