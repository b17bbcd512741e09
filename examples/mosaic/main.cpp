// Draws a mosaic knot over a mosaic floor with OpenGL 3.3, with no window. Usage: mosaic [FRAMES]
#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>

#include "examples/example.h"
#include "examples/mosaic/artwork.h"
#include "examples/mosaic/shaders.h"

namespace {

using namespace example;

constexpr int kWidth = 640, kHeight = 480;
constexpr Vector kEye{0, 3.1f, 6.2f}, kHaze{0.1f, 0.05f, 0.16f};

// The uniform block, in std140 layout.
struct Lamps {
    float place[4][4] = {{3, 6, 5, 42}, {-4, 2.5f, 2, 12}, {3.5f, 1.5f, -2.5f, 10}, {-1, 4, -6, 16}};
    float colour[4][4] = {{1, 0.93f, 0.8f, 1}, {0.45f, 0.65f, 1, 1}, {1, 0.45f, 0.3f, 1}, {0.8f, 0.6f, 1, 1}};
    int32_t count = 4;
    int32_t padding[3] = {};
};

struct Model {
    GLuint vertexArray = 0;
    GLsizei indexCount = 0;
};

struct DebugGroup {
    explicit DebugGroup(const char* name) { glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name); }
    ~DebugGroup() { glPopDebugGroup(); }
};

EGLSurface openSurface(EGLDisplay display) {
    require(eglInitialize(display, nullptr, nullptr) && eglBindAPI(EGL_OPENGL_API), "surfaceless EGL does not start");
    // clang-format off
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                             EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    // clang-format on
    const EGLint size[] = {EGL_WIDTH, kWidth, EGL_HEIGHT, kHeight, EGL_NONE};
    EGLConfig config = nullptr;
    EGLint count = 0;
    require(eglChooseConfig(display, wanted, &config, 1, &count) && count, "EGL has no RGBA8 pbuffer with depth");
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    require(surface && context && eglMakeCurrent(display, surface, surface, context), "OpenGL 3.3 does not start");
    return surface;
}

GLuint link(const char* label, const char* vertexSource, const char* fragmentSource) {
    const GLuint program = glCreateProgram();
    for (auto [stage, source] : {std::pair{GL_VERTEX_SHADER, vertexSource}, {GL_FRAGMENT_SHADER, fragmentSource}}) {
        const GLuint shader = glCreateShader(stage);
        glShaderSource(shader, 1, &source, nullptr);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked, std::string("the program '") + label + "' does not link");
    glObjectLabel(GL_PROGRAM, program, -1, label);
    return program;
}

template <class T>
GLuint uploadBuffer(GLenum target, const std::vector<T>& contents, const std::string& label) {
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glObjectLabel(GL_BUFFER, buffer, -1, label.c_str());
    glBufferData(target, GLsizeiptr(contents.size() * sizeof(T)), contents.data(), GL_STATIC_DRAW);
    return buffer;
}

Model uploadMesh(const Mesh& mesh, const std::string& label) {
    Model model{.indexCount = GLsizei(mesh.indices.size())};
    glGenVertexArrays(1, &model.vertexArray);
    glBindVertexArray(model.vertexArray);
    uploadBuffer(GL_ARRAY_BUFFER, mesh.vertices, label + " vertices");
    uploadBuffer(GL_ELEMENT_ARRAY_BUFFER, mesh.indices, label + " indices");
    const auto attribute = [](GLuint location, GLint components, size_t offset) {
        glVertexAttribPointer(location, components, GL_FLOAT, GL_FALSE, sizeof(Vertex),
                              reinterpret_cast<void*>(offset));
        glEnableVertexAttribArray(location);
    };
    attribute(0, 3, offsetof(Vertex, position));
    attribute(1, 3, offsetof(Vertex, normal));
    attribute(2, 2, offsetof(Vertex, u));
    return model;
}

void uploadTexture(int side) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glObjectLabel(GL_TEXTURE, texture, -1, "rose mosaic");
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, paintMosaic(side).data());
    glGenerateMipmap(GL_TEXTURE_2D);
}

class Scene {
public:
    explicit Scene(int textureSide) {
        const DebugGroup group("Load");
        uploadTexture(textureSide);
        floor_ = uploadMesh(makeFloor(), "floor");
        knot_ = uploadMesh(makeKnot(), "knot");
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, uploadBuffer(GL_UNIFORM_BUFFER, std::vector<Lamps>(1), "lamps"));
        glUniformBlockBinding(glaze_, glGetUniformBlockIndex(glaze_, "Lamps"), 0);
    }

    void draw(int frame) const {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        drawSky();
        const DebugGroup group("Glazed surfaces");
        glEnable(GL_DEPTH_TEST);
        use(glaze_);
        glUniform3f(glGetUniformLocation(glaze_, "eye"), kEye.x, kEye.y, kEye.z);
        glUniformMatrix4fv(glGetUniformLocation(glaze_, "camera"), 1, GL_FALSE,
                           camera(kEye, {0, 1.55f, 0}, float(kWidth) / kHeight).data());
        drawModel("Floor", floor_, turnAndLift(0.4f, 0), 24);
        drawModel("Knot", knot_, turnAndLift(0.15f * float(frame), 1.85f), 90);
    }

private:
    static void use(GLuint program) {
        glUseProgram(program);
        glUniform3f(glGetUniformLocation(program, "haze"), kHaze.x, kHaze.y, kHaze.z);
    }

    void drawSky() const {
        const DebugGroup group("Sky");
        glDisable(GL_DEPTH_TEST);
        use(sky_);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    }

    void drawModel(const char* name, const Model& model, const Matrix& placement, float gloss) const {
        const DebugGroup group(name);
        glUniformMatrix4fv(glGetUniformLocation(glaze_, "model"), 1, GL_FALSE, placement.data());
        glUniform1f(glGetUniformLocation(glaze_, "gloss"), gloss);
        glBindVertexArray(model.vertexArray);
        glDrawElements(GL_TRIANGLES, model.indexCount, GL_UNSIGNED_SHORT, nullptr);
    }

    GLuint sky_ = link("sky", kSkyVertexShader, kSkyFragmentShader);
    GLuint glaze_ = link("glaze", kGlazeVertexShader, kGlazeFragmentShader);
    Model floor_, knot_;
};

}  // namespace

int main(int argc, char** argv) {
    const int frames = argc > 1 ? std::atoi(argv[1]) : 3;
    const int textureSide = argc > 2 ? std::atoi(argv[2]) : 512;
    require(frames > 0 && textureSide > 0 && textureSide <= 8192 && argc <= 3, "usage: mosaic [FRAMES [TEXTURE_SIDE]]");

    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr);
    EGLSurface surface = openSurface(display);
    const Scene scene(textureSide);
    std::vector<std::byte> picture(size_t{kWidth} * kHeight * 4);
    for (int frame = 0; frame < frames; ++frame) {
        scene.draw(frame);
        if (frame == frames - 1) glReadPixels(0, 0, kWidth, kHeight, GL_RGBA, GL_UNSIGNED_BYTE, picture.data());
        eglSwapBuffers(display, surface);
    }
    require(glGetError() == GL_NO_ERROR, "OpenGL reported an error");
    std::printf("mosaic: %d frames of %dx%d, checksum %08x\n", frames, kWidth, kHeight, checksum(picture));
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display);
}
