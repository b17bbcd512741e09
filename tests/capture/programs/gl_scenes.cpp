// Scenes of known outcome for overlays and edits, and for the draws that are hard to rehearse.
#include <string>

#include "tests/capture/programs/gl_support.h"

#define EXTENSION(name) reinterpret_cast<decltype(&name)>(eglGetProcAddress(#name))

namespace {

// A triangle that misses the middle of the window, and then two that cover all of it.
const float kCorners[] = {-1, -1, -0.9f, -1, -1, -0.9f, -1, -1, 3, -1, -1, 3, -1, -1, 3, -1, -1, 3};

bool argumentHas(const char* word) { return std::string(scenarioArgument()).find(word) != std::string::npos; }

Profile chosenProfile() {
    return argumentHas("es") ? Profile::Es2 : argumentHas("legacy") ? Profile::Legacy : Profile::Core;
}

void useCorners(GLint location = 0) {
    GLuint vertexArray = 0;
    glGenVertexArrays(1, &vertexArray);
    glBindVertexArray(vertexArray);
    newBuffer(GL_ARRAY_BUFFER);
    glBufferData(GL_ARRAY_BUFFER, sizeof kCorners, kCorners, GL_STATIC_DRAW);
    glVertexAttribPointer(location, 2, GL_FLOAT, GL_FALSE, 0, nullptr);
    glEnableVertexAttribArray(location);
}

template <class T, size_t Count>
GLuint fill(GLenum target, const T (&data)[Count]) {
    const GLuint buffer = newBuffer(target);
    glBufferData(target, sizeof data, data, GL_STATIC_DRAW);
    return buffer;
}

void showPicture() {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glDisable(GL_SCISSOR_TEST);
    glBlitFramebuffer(0, 0, kSide, kSide, 0, 0, kSide, kSide, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    printPicture();
}

}  // namespace

// Rectangles in pixels. The argument may have "legacy" or "es", "multi" for four samples, and "bare" for a shader that
// gives no colour until the last draw.
SCENARIO(overlays) {
    const Window window(chosenProfile());
    useStencilledTarget(argumentHas("multi") ? 4 : 0);
    GLuint program = 0;
    const auto useProgram = [&](bool isBare) {
        if (argumentHas("legacy")) return;
        if (!program) useCorners();
        program = buildProgram(
            "#version 300 es\nuniform vec4 box; uniform float z;\n"
            "void main() { gl_Position = vec4(box[gl_VertexID % 2 * 2], box[gl_VertexID / 2 * 2 + 1], z, 1); }",
            isBare
                ? "#version 300 es\nvoid main() {}"
                : "#version 300 es\nout lowp vec4 colour; void main() { colour = vec4(gl_FragCoord.z, 0.2, 0, 0.5); }");
    };
    const auto rectangle = [&](float left, float bottom, float right, float top, float z) {
        const float box[] = {left / 16 - 1, bottom / 16 - 1, right / 16 - 1, top / 16 - 1};
        if (program) {
            glUniform4fv(glGetUniformLocation(program, "box"), 1, box);
            glUniform1f(glGetUniformLocation(program, "z"), z);
            return glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
        }
        glBegin(GL_TRIANGLE_STRIP);
        glColor4f(z / 2 + 0.5f, 0.2f, 0, 0.5f);
        for (int i = 0; i < 4; ++i) glVertex3f(box[i % 2 * 2], box[i / 2 * 2 + 1], z);
        glEnd();
    };
    useProgram(argumentHas("bare"));
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glBlendFunc(GL_SRC_ALPHA, GL_CONSTANT_COLOR);
    glBlendColor(0.5f, 0.7f, 0.9f, 1);
    glEnable(GL_BLEND);
    for (int i = 0; i < 20; ++i) rectangle(28, 28, 32, 32, 0);
    glEnable(GL_DEPTH_TEST);
    rectangle(0, 0, 16, 32, 0);
    rectangle(0, 24, 8, 32, -0.5f);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_ALWAYS, 1, 0xff);
    glStencilOp(GL_KEEP, GL_REPLACE, GL_REPLACE);
    rectangle(0, 0, 32, 8, 0.9f);

    glStencilFunc(GL_NOTEQUAL, 1, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glViewport(4, 4, 24, 24);
    glScissor(0, 0, 24, 32);
    glEnable(GL_SCISSOR_TEST);
    rectangle(0, 0, 32, 32, 0.5f);

    useProgram(false);
    glViewport(0, 0, kSide, kSide);
    rectangle(4.5f, 10.5f, 28.5f, 20.5f, -0.2f);
    rectangle(0, 0, 32, 32, 0.7f);
    showPicture();
}

SCENARIO(splits) {
    const Window window(chosenProfile());
    useStencilledTarget(0);
    useCorners();
    const std::string start =
        argumentHas("es")
            ? "#version 300 es\n#define DRAW 0\nprecision highp float;\n"
            : "#version 400\n#extension GL_ARB_shader_draw_parameters : enable\n#define DRAW gl_DrawIDARB\n";
    buildProgram((start + "layout(location = 0) in vec2 corner; flat out vec3 numbers; void main() {\n"
                          "numbers = vec3(gl_InstanceID, gl_VertexID / 3 * 3, DRAW);\n"
                          "gl_Position = vec4(corner, numbers.y / 100.0 - numbers.x / 4.0, 1); }")
                     .c_str(),
                 (start + "flat in vec3 numbers; out vec4 colour; void main() { colour = vec4(numbers, 1); }").c_str());
    const auto clear = [] { glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT); };
    glEnable(GL_DEPTH_TEST);
    clear();
    glDrawArraysInstanced(GL_TRIANGLES, 0, 9, 3);

    clear();
    fill<uint8_t>(GL_ELEMENT_ARRAY_BUFFER, {0, 1, 2, 3, 255, 6, 7, 8, 3, 4, 5});
    glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
    glDrawElements(GL_TRIANGLES, 11, GL_UNSIGNED_BYTE, nullptr);

    glDisable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_GREATER, 3, 0xff);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 9, 3);
    glDisable(GL_STENCIL_TEST);
    glEnable(GL_DEPTH_TEST);

    clear();
    fill<uint32_t>(GL_DRAW_INDIRECT_BUFFER, {3, 1, 6, 0, 3, 0, 3, 0, 6, 2, 0, 0});
    if (argumentHas("es")) {
        glDrawArraysIndirect(GL_TRIANGLES, reinterpret_cast<void*>(32));
    } else {
        glMultiDrawArraysIndirect(GL_TRIANGLES, nullptr, 3, 0);
        clear();
        const GLint firsts[] = {0, 0, 3}, counts[] = {3, 9, 3};
        glMultiDrawArrays(GL_TRIANGLES, firsts, counts, 3);
    }
    showPicture();
}

// Draws that write a storage block, an image and transform feedback, under a query that a later draw depends on.
SCENARIO(sideEffects) {
    const Window window(Profile::Core);
    useCorners();
    const GLuint program = buildProgram(
        "#version 430\nlayout(location = 0) in vec4 corner; void main() { gl_Position = corner; }",
        "#version 430\nbuffer Counts { int counts[]; }; layout(r32i) uniform iimage2D marks; out vec4 colour;\n"
        "void main() { ivec2 at = ivec2(gl_FragCoord); if (at.x == 0) discard;\n"
        "colour = vec4(atomicAdd(counts[at.y * 32 + at.x], 1), imageAtomicAdd(marks, at, 2), 0, 1) + 0.01 * "
        "counts[at.y * 32 + at.x]; }");
    const char* captured = "gl_Position";
    glTransformFeedbackVaryings(program, 1, &captured, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glShaderStorageBlockBinding(program, 0, 3);
    static GLint zeros[kSide * kSide], contents[kSide * kSide];
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, fill(GL_SHADER_STORAGE_BUFFER, zeros));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, fill(GL_TRANSFORM_FEEDBACK_BUFFER, zeros));
    const GLuint marks = newTexture();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32I, kSide, kSide, 0, GL_RED_INTEGER, GL_INT, zeros);
    glBindImageTexture(0, marks, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32I);
    const auto draw = [] {
        glDrawArrays(GL_TRIANGLES, 3, 3);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
    };
    GLuint query = 0, samples = 0;
    glGenQueries(1, &query);
    glBeginTransformFeedback(GL_TRIANGLES);
    draw();
    glBeginQuery(GL_SAMPLES_PASSED, query);
    draw();
    draw();
    glEndQuery(GL_SAMPLES_PASSED);
    glBeginConditionalRender(query, GL_QUERY_WAIT);
    draw();
    glEndConditionalRender();
    glEndTransformFeedback();
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RED_INTEGER, GL_INT, contents);
    for (const GLenum target : {GL_SHADER_STORAGE_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER})
        glGetBufferSubData(target, 0, sizeof contents, contents);
    printPicture();
}

// A program pipeline, and then assembly programs. Each first discards all, and then draws.
SCENARIO(otherPrograms) {
    const Window window;
    useCorners();
    const char* sources[] = {
        "#version 410\nlayout(location = 0) in vec2 corner; uniform float z; out vec2 twice;\n"
        "out gl_PerVertex { vec4 gl_Position; }; void main() { gl_Position = vec4(corner, z, 1); twice = 2 * corner; }",
        "#version 410\nin vec2 twice; uniform float least; out vec4 colour; subroutine vec4 Paint();\n"
        "subroutine(Paint) vec4 red() { return vec4(1, 0, 0, 1); } subroutine(Paint) vec4 green() { return vec4(0, 1, "
        "0, 1); }\n"
        "subroutine uniform Paint paint; void main() { if (twice.x < least) discard; colour = paint(); }"};
    GLuint pipeline = 0;
    const GLuint vertex = glCreateShaderProgramv(GL_VERTEX_SHADER, 1, sources),
                 fragment = glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, sources + 1);
    glGenProgramPipelines(1, &pipeline);
    glBindProgramPipeline(pipeline);
    glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, vertex);
    glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, fragment);
    glProgramUniform1f(vertex, glGetUniformLocation(vertex, "z"), 0.5f);
    const GLuint green = glGetSubroutineIndex(fragment, GL_FRAGMENT_SHADER, "green");
    glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, &green);
    for (const float least : {9, -9}) {
        glProgramUniform1f(fragment, glGetUniformLocation(fragment, "least"), least);
        glDrawArrays(GL_TRIANGLES, 3, 3);
    }
    printPicture();
    glBindProgramPipeline(0);

    for (const auto& [target, text] :
         {std::pair{
              GL_VERTEX_PROGRAM_ARB,
              std::string("!!ARBvp1.0 # result.fogcoord\nOUTPUT place = result.position; MOV place, vertex.attrib[0];\n"
                          "MOV result.color.front.primary, program.local[1];\n"
                          "MUL result.texcoord[1].y, vertex.attrib[6].x, 1.0e0; END")},
          {GL_FRAGMENT_PROGRAM_ARB, "!!ARBfp1.0 KIL program.local[0]; MOV result.color, fragment.color; END"}}) {
        EXTENSION(glBindProgramARB)(target, target);
        EXTENSION(glProgramStringARB)(target, GL_PROGRAM_FORMAT_ASCII_ARB, GLsizei(text.size()), text.data());
        glEnable(target);
    }
    glVertexAttribPointer(6, 1, GL_FLOAT, GL_FALSE, 8, nullptr);
    glEnableVertexAttribArray(6);
    EXTENSION(glProgramLocalParameter4fARB)(GL_VERTEX_PROGRAM_ARB, 1, 7, 0, 1, 1);
    for (const float sign : {-1, 1}) {
        EXTENSION(glProgramLocalParameter4fARB)(GL_FRAGMENT_PROGRAM_ARB, 0, sign, 0, 0, 0);
        glDrawArrays(GL_TRIANGLES, 3, 3);
    }
    printPicture();
}

SCENARIO(lists) {
    const Window window;
    std::vector<float> corners(kCorners, kCorners + 12);
    glVertexPointer(2, GL_FLOAT, 0, corners.data());
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glRectf(-1, -1, 1, 1);
    glEndList();
    glNewList(2, GL_COMPILE);
    glColor3f(1, 0, 0);
    glBegin(GL_TRIANGLES);
    for (size_t i = 0; i < 12; i += 2) glVertex2fv(&corners[i]);
    glEnd();
    glEnable(GL_CULL_FACE);
    glScalef(-1, 1, 1);
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawArrays(GL_TRIANGLES, 3, 3);
    glDisable(GL_CULL_FACE);
    glColor3f(0, 0, 1);
    glTranslatef(0.5f, 0, 0);
    glCallList(1);
    glEndList();
    corners.assign(12, 0);
    glCallList(2);
    glListBase(GLuint(-256));
    const uint8_t names[] = {1, 1, 1, 1};
    glCallLists(2, GL_2_BYTES, names);
    printPicture();
}

// A uniform gives red, a uniform block green, and the second texture unit blue. The picture then goes to the window.
// With the argument "binary", the program that draws is made from a binary.
SCENARIO(editable) {
    const Window window(chosenProfile());
    useStencilledTarget(0);
    GLuint program = buildProgram(
        "#version 300 es\nin vec2 corner;\nin float weight;\nout float part;\n"
        "void main() { gl_Position = vec4(corner, 0, 1); part = weight; }\n",
        "#version 300 es\n#line 100\nprecision highp float;\nuniform float dim, reds[2];\nuniform sampler2D blues;\n"
        "layout(std140) uniform Greens { float green; };\nin float part;\nout vec4 colour;\nvoid main() {\n"
        "    colour = vec4(reds[1], green, texture(blues, vec2(0)).r, part * dim);\n}\n");
    if (argumentHas("binary")) {
        std::vector<char> binary(1 << 20);
        GLsizei size = 0;
        GLenum format = 0;
        glGetProgramBinary(program, GLsizei(binary.size()), &size, &format, binary.data());
        glProgramBinary(program = glCreateProgram(), format, binary.data(), size);
        glUseProgram(program);
    }
    useCorners(glGetAttribLocation(program, "corner"));
    glVertexAttrib1f(glGetAttribLocation(program, "weight"), 0.8f);
    glUniform1f(glGetUniformLocation(program, "dim"), 1);
    glUniform1f(glGetUniformLocation(program, "reds[1]"), 0.2f);
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "Greens"), 2);
    glBindBufferBase(GL_UNIFORM_BUFFER, 2, fill<float>(GL_UNIFORM_BUFFER, {0.4f, 0, 0, 0}));
    glUniform1i(glGetUniformLocation(program, "blues"), 1);
    glActiveTexture(GL_TEXTURE1);
    newTexture();
    const uint8_t blue = 153;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, 1, 1, 0, GL_RED, GL_UNSIGNED_BYTE, &blue);
    glDrawArrays(GL_TRIANGLES, 3, 3);
    showPicture();
    window.swap();
}

// A wavy sheet of twice as many triangles as the square of the argument, seen in perspective.
SCENARIO(sheet) {
    const Window window;
    const int side = std::atoi(scenarioArgument());
    std::vector<float> points;
    std::vector<GLuint> indices;
    for (int y = 0; y <= side; ++y)
        for (int x = 0; x <= side; ++x) {
            const float u = 2.0f * float(x) / float(side) - 1, v = 2.0f * float(y) / float(side) - 1;
            points.insert(points.end(), {u, v, (u * u - v * v) / 3});
            for (const int corner : {0, 1, side + 1, 1, side + 2, side + 1})
                if (x < side && y < side) indices.push_back(y * (side + 1) + x + corner);
        }
    glFrustum(-1, 1, -1, 1, 2, 9);
    glTranslatef(0, 0, -3);
    glVertexPointer(3, GL_FLOAT, 0, points.data());
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawElements(GL_TRIANGLES, GLsizei(indices.size()), GL_UNSIGNED_INT, indices.data());
    window.swap();
}
