#include "capture/guest/overlay/renderer.h"

#include <algorithm>
#include <span>
#include <utility>

namespace gpuscope::capture {
namespace {

constexpr const char* kVertexShader = R"(
attribute vec2 position, uv;
attribute vec4 colour;
uniform vec2 size;
varying vec2 where;
varying vec4 tint;
void main() {
    where = uv;
    tint = colour;
    gl_Position = vec4(vec2(2.0, -2.0) * position / size + vec2(-1.0, 1.0), 0.0, 1.0);
})";

constexpr const char* kFragmentShader = R"(
#ifdef GL_ES
precision mediump float;
#endif
uniform sampler2D picture;
varying vec2 where;
varying vec4 tint;
void main() { gl_FragColor = tint * texture2D(picture, where); })";

GLuint newTexture() {
    GLuint texture = 0;
    DRIVER(glGenTextures)(1, &texture);
    DRIVER(glBindTexture)(GL_TEXTURE_2D, texture);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        DRIVER(glTexParameteri)(GL_TEXTURE_2D, filter, GL_NEAREST);
    for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
        DRIVER(glTexParameteri)(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
    return texture;
}

}  // namespace

OverlayRenderer::OverlayRenderer() : program_(DRIVER(glCreateProgram)()), font_(newTexture()) {
    unsigned char* pixels = nullptr;
    int width = 0, height = 0;
    ImGui::GetIO().Fonts->GetTexDataAsRGBA32(&pixels, &width, &height);
    DRIVER(glTexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    saved_ = newTexture();
    for (const auto& [type, text] : {std::pair{GL_VERTEX_SHADER, kVertexShader}, {GL_FRAGMENT_SHADER, kFragmentShader}})
        api::glAddShader(program_, type, text);
    for (GLuint location = 0; const char* name : {"position", "uv", "colour"}) {
        DRIVER(glBindAttribLocation)(program_, location, name);
        DRIVER(glEnableVertexAttribArray)(location++);
    }
    DRIVER(glLinkProgram)(program_);
    DRIVER(glUseProgram)(program_);
    DRIVER(glBlendFunc)(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    DRIVER(glColorMask)(GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE);
    DRIVER(glDisable)(GL_DITHER);
}

void OverlayRenderer::drawTriangles(GLuint texture, const ImDrawVert* vertices, const ImDrawIdx* indices,
                                    unsigned count) const {
    DRIVER(glBindTexture)(GL_TEXTURE_2D, texture);
    DRIVER(glVertexAttribPointer)(0, 2, GL_FLOAT, GL_FALSE, sizeof *vertices, &vertices->pos);
    DRIVER(glVertexAttribPointer)(1, 2, GL_FLOAT, GL_FALSE, sizeof *vertices, &vertices->uv);
    DRIVER(glVertexAttribPointer)(2, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof *vertices, &vertices->col);
    DRIVER(glDrawElements)(GL_TRIANGLES, GLsizei(count), sizeof *indices == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                           indices);
}

void OverlayRenderer::draw(const ImDrawData& data, int savedWidth, int savedHeight) {
    const auto width = int(data.DisplaySize.x), height = int(data.DisplaySize.y);
    savedWidth = std::min(savedWidth, width);
    savedHeight = std::min(savedHeight, height);
    savedSize_ = {float(savedWidth), float(savedHeight)};
    DRIVER(glBindTexture)(GL_TEXTURE_2D, saved_);
    DRIVER(glCopyTexImage2D)(GL_TEXTURE_2D, 0, GL_RGB, 0, height - savedHeight, savedWidth, savedHeight, 0);
    // OpenGL ES cannot copy from a multisampled window.
    if (DRIVER(glGetError)() != GL_NO_ERROR) savedSize_ = {};

    DRIVER(glViewport)(0, 0, width, height);
    DRIVER(glUniform2f)(DRIVER(glGetUniformLocation)(program_, "size"), data.DisplaySize.x, data.DisplaySize.y);
    DRIVER(glEnable)(GL_BLEND);
    DRIVER(glEnable)(GL_SCISSOR_TEST);
    DRIVER(glScissor)(0, height - savedHeight, savedWidth, savedHeight);
    for (int i = 0; i < data.CmdListsCount; ++i) {
        const ImDrawList& list = *data.CmdLists[i];
        for (const ImDrawCmd& command : list.CmdBuffer)
            drawTriangles(font_, list.VtxBuffer.Data, list.IdxBuffer.Data + command.IdxOffset, command.ElemCount);
    }
    DRIVER(glFinish)();
}

void OverlayRenderer::restore() {
    const auto [width, height] = savedSize_;
    const ImDrawVert corners[] = {{{0, 0}, {0, 1}, IM_COL32_WHITE},
                                  {{width, 0}, {1, 1}, IM_COL32_WHITE},
                                  {{0, height}, {0, 0}, IM_COL32_WHITE},
                                  {{width, height}, {1, 0}, IM_COL32_WHITE}};
    const ImDrawIdx indices[] = {0, 1, 2, 2, 1, 3};
    DRIVER(glDisable)(GL_BLEND);
    drawTriangles(saved_, corners, indices, std::size(indices));
    DRIVER(glFinish)();
}

}  // namespace gpuscope::capture
