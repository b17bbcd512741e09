// Draws Dear ImGui with what OpenGL 2.0 and OpenGL ES 2.0 share. Its own back ends need a loader and a newer GL.
#pragma once

#include <imgui.h>

#include "api/gl.h"

namespace gpuscope::capture {

class OverlayRenderer {
public:
    OverlayRenderer();

    // First saves the top left corner, of the given size.
    void draw(const ImDrawData& data, int savedWidth, int savedHeight);
    void restore();

private:
    void drawTriangles(GLuint texture, const ImDrawVert* vertices, const ImDrawIdx* indices, unsigned count) const;

    GLuint program_ = 0, font_ = 0, saved_ = 0;
    ImVec2 savedSize_;
};

}  // namespace gpuscope::capture
