// Scenes whose every fragment and vertex is known.
#include <cstring>

#include "tests/capture/programs/gl_support.h"

namespace {

// A triangle that misses the middle of the window, and then one that covers all of it.
const float kTriangles[] = {-1, -1, -0.9f, -1, -1, -0.9f, -1, -1, 3, -1, -1, 3};

GLuint useFlatProgram() {
    const GLuint program = buildProgram(
        "#version 100\nattribute vec2 corner; uniform float z[2];\n"
        "void main() { gl_Position = vec4(corner, z[1], 1); }",
        "#version 100\nuniform highp vec4 tint; void main() { if (tint.a < 0.1) discard; gl_FragColor = tint; }");
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
    newBuffer(GL_ARRAY_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, sizeof kTriangles, kTriangles, GL_STATIC_DRAW);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(0);
    return program;
}

void quad(float z) {
    for (const int corner : {0, 1, 3, 2}) glVertex3f(float(corner & 1) * 2 - 1, float(corner & 2) - 1, z);
}

}  // namespace

// One draw for each test that can reject a fragment. The argument is "es", "multisampled" or nothing.
SCENARIO(rejections) {
    const Window window(std::strcmp(scenarioArgument(), "es") ? Profile::Core : Profile::Es2);
    useStencilledTarget(std::strcmp(scenarioArgument(), "multisampled") ? 0 : 4);
    const GLuint program = useFlatProgram();
    const auto draw = [&](float z, float red, float alpha, GLenum with = GL_DEPTH_TEST) {
        glUniform1f(glGetUniformLocation(program, "z[1]"), z);
        glUniform4f(glGetUniformLocation(program, "tint"), red, 0, 0, alpha);
        glEnable(GL_DEPTH_TEST);
        glEnable(with);
        glDrawArrays(GL_TRIANGLES, 0, 6);
        glDisable(with);
    };
    glDeleteProgram(program);  // It lives on while it is current.
    glClearColor(0, 0, 1, 1);
    glClearStencil(7);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glCullFace(GL_FRONT);
    glScissor(0, 0, 4, 4);
    glStencilFunc(GL_EQUAL, 1, 0xff);
    glStencilOp(GL_INCR, GL_KEEP, GL_KEEP);
    glBlendFunc(GL_ONE, GL_ONE);
    draw(0, 0.2f, 1);
    draw(-0.5f, 1, 1, GL_CULL_FACE);
    draw(-0.5f, 1, 1, GL_SCISSOR_TEST);
    draw(-0.5f, 1, 0);
    draw(-0.5f, 1, 1, GL_STENCIL_TEST);
    draw(0.5f, 2.5f, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    draw(-0.5f, 0.4f, 1, GL_BLEND);
    require(glGetError() == GL_NO_ERROR, "no GL error");
}

SCENARIO(legacyDraws) {
    const Window window;
    glEnable(GL_DEPTH_TEST);
    glColor3f(1, 0, 0);
    glBegin(GL_QUADS);
    quad(0.5f);
    glColor3f(0, 1, 0);
    quad(0);
    glColor3f(0, 0, 1);
    quad(0.25f);
    glEnd();
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_LESS, 0.5f);
    glRectf(-1, -1, 1, 1);
    glDisable(GL_ALPHA_TEST);
    for (const GLuint list : {1, 2}) {
        glNewList(list, GL_COMPILE);
        if (list == 2) glTranslatef(0, 0, -0.5f);
        glBegin(GL_QUADS);
        quad(0.25f);
        glEnd();
        glEndList();
        glCallList(list);
    }
    printPicture();
    window.swap();
}

// The argument is the number of draws, and perhaps "es" after it. All of them cover the middle.
SCENARIO(layers) {
    const Window window(std::strstr(scenarioArgument(), "es") ? Profile::Es2 : Profile::Core);
    const GLuint program = useFlatProgram();
    glEnable(GL_DEPTH_TEST);
    for (int i = 0, count = std::atoi(scenarioArgument()); i < count; ++i) {
        glUniform1f(glGetUniformLocation(program, "z[1]"), float(i % 2 ? i : -i) / float(count));
        glUniform4f(glGetUniformLocation(program, "tint"), float(i % 256) / 255, 1, 0, 1);
        glDrawArrays(GL_TRIANGLES, 0, 6);
    }
    window.swap();
}

SCENARIO(mistakes) {
    const Window window(Profile::Core);
    glEnable(0x1234);
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, 1, GL_DEBUG_SEVERITY_LOW, -1, "a marker");
    buildProgram("#version 400\nvoid main() {}", "#version 400\nvoid main() { undeclared = 1; }");
}

SCENARIO(meshes) {
    const Window window;
    glTranslatef(1, 0, 0);
    glBegin(GL_TRIANGLES);
    for (const int i : {0, 1, 2}) {
        glColor3ub(255, 0, i == 2 ? 255 : 0);
        glVertex2i(i, -i);
    }
    glEnd();
    const uint8_t indices[] = {5, 3, 4};
    glVertexPointer(2, GL_FLOAT, 0, kTriangles);
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, indices);

    const GLuint program = buildProgram(
        "#version 330\nlayout(location = 0) in vec2 corner; layout(location = 1) in float shift; uniform mat2 turn;\n"
        "flat out int id; void main() { gl_Position = vec4(turn * corner, shift, 1); id = gl_VertexID; }",
        "#version 330\nflat in int id; out vec4 colour; void main() { colour = vec4(id); }");
    const float turn[] = {0, 1, -1, 0};
    glUniformMatrix2fv(glGetUniformLocation(program, "turn"), 1, GL_FALSE, turn);
    glDeleteProgram(program);
    const uint8_t shifts[] = {0, 51, 255};
    for (const int i : {0, 1}) {
        newBuffer(GL_ARRAY_BUFFER);
        glBufferData(GL_ARRAY_BUFFER, i ? sizeof shifts : sizeof kTriangles, i ? (const void*)shifts : kTriangles,
                     GL_STATIC_DRAW);
        glVertexAttribPointer(i, 2 - i, i ? GL_UNSIGNED_BYTE : GL_FLOAT, i, 0, nullptr);
        glVertexAttribDivisor(i, i);
        glEnableVertexAttribArray(i);
    }
    glDrawArraysInstanced(GL_TRIANGLES, 3, 3, 2);
    const uint16_t elements[] = {9, 2, 1, 0};
    const uint32_t commands[] = {3, 1, 0, 0, 0, 3, 1, 1, 3, 2};
    newBuffer(GL_ELEMENT_ARRAY_BUFFER);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof elements, elements, GL_STATIC_DRAW);
    newBuffer(GL_DRAW_INDIRECT_BUFFER);
    glBufferData(GL_DRAW_INDIRECT_BUFFER, sizeof commands, commands, GL_STATIC_DRAW);
    glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_SHORT, nullptr, 2, 0);
    require(glGetError() == GL_NO_ERROR, "no GL error");
}

// A short draw, one whose shader loops 20,000 times for each pixel, and the short one again.
SCENARIO(slowDraw) {
    const Window window(Profile::Core);
    useFlatProgram();
    const GLuint program =
        buildProgram("#version 100\nattribute vec4 corner; void main() { gl_Position = corner; }",
                     "#version 100\nprecision highp float; uniform int turns; void main() { float x = gl_FragCoord.x;\n"
                     "for (int i = 0; i < turns; ++i) x = sin(x) + 1.0; gl_FragColor = vec4(x); }");
    for (const int turns : {1, 20000, 1}) {
        glUniform1i(glGetUniformLocation(program, "turns"), turns);
        glDrawArrays(GL_TRIANGLES, 3, 3);
    }
}
