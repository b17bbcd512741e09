#include "api/gl_window.h"

#include <utility>

#include "api/gl.h"

namespace gpuscope::api {

std::vector<std::byte> readWindowPixels(const GlFeatures& features, int width, int height) {
    const GLenum target = features.splitFramebuffers ? GL_READ_FRAMEBUFFER : GL_FRAMEBUFFER;
    const GLenum binding = features.splitFramebuffers ? GL_READ_FRAMEBUFFER_BINDING : GL_FRAMEBUFFER_BINDING;
    const GLint framebuffer = features.framebuffers ? glInteger(binding) : 0;
    if (framebuffer) DRIVER(glBindFramebuffer)(target, 0);
    const GLint readBuffer = features.has(10, 30) ? glInteger(GL_READ_BUFFER) : GL_BACK;
    const bool redirect = readBuffer != GL_BACK && (features.es || glInteger(GL_DOUBLEBUFFER) || readBuffer == GL_NONE);
    if (redirect) DRIVER(glReadBuffer)(features.es || glInteger(GL_DOUBLEBUFFER) ? GL_BACK : GL_FRONT);
    const GLint packBuffer = features.pixelBuffers ? glInteger(GL_PIXEL_PACK_BUFFER_BINDING) : 0;
    if (packBuffer) DRIVER(glBindBuffer)(GL_PIXEL_PACK_BUFFER, 0);
    std::vector<std::pair<GLenum, GLint>> packing = {{GL_PACK_ALIGNMENT, 4}};
    if (features.packRowLength)
        packing.insert(packing.end(), {{GL_PACK_ROW_LENGTH, 0}, {GL_PACK_SKIP_ROWS, 0}, {GL_PACK_SKIP_PIXELS, 0}});
    const auto swapPacking = [&] {
        for (auto& [name, value] : packing) DRIVER(glPixelStorei)(name, std::exchange(value, glInteger(name)));
    };

    std::vector<std::byte> pixels(size_t(width) * height * 4);
    swapPacking();
    DRIVER(glReadPixels)(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data());
    swapPacking();

    if (packBuffer) DRIVER(glBindBuffer)(GL_PIXEL_PACK_BUFFER, packBuffer);
    if (redirect) DRIVER(glReadBuffer)(readBuffer);
    if (framebuffer) DRIVER(glBindFramebuffer)(target, framebuffer);
    return pixels;
}

}  // namespace gpuscope::api
