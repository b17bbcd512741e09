// Changes the state of the program's GL context, and puts it back at the end of the scope.
#pragma once

#include <array>
#include <functional>
#include <ranges>
#include <vector>

#include "api/gl.h"
#include "api/gl_features.h"

namespace gpuscope::replay {

class StateChanges {
public:
    explicit StateChanges(const api::GlFeatures& features) : features_(features) {}
    ~StateChanges() {
        for (const auto& undo : std::views::reverse(undos_)) undo();
        DRIVER(glGetError)();  // Asking for what the context lacks is not the program's error.
    }
    StateChanges(const StateChanges&) = delete;
    StateChanges& operator=(const StateChanges&) = delete;

    const api::GlFeatures& features() const { return features_; }
    void atEnd(std::function<void()> undo) { undos_.push_back(std::move(undo)); }
    void enable(GLenum capability, bool on);
    void scissorTo(const std::array<GLint, 4>& wanted);
    void writeColor(bool on);
    void writeDepth(bool on);
    void keepStencil();
    void disableBlending();
    // Each fragment then multiplies the colour of that draw buffer by the factor.
    void multiplyColor(GLuint buffer, float factor);
    void drawEdges();
    void unbindQueryBuffer();
    void bindFramebuffers(GLuint read, GLuint draw);

private:
    GLuint drawBuffers() const { return features_.has(30, 32) ? api::glInteger(GL_MAX_DRAW_BUFFERS) : 0; }

    const api::GlFeatures& features_;
    std::vector<std::function<void()>> undos_;
};

}  // namespace gpuscope::replay
