// The linked programs of one share group: where this driver put their uniforms, and what they were built from.
#pragma once

#include <map>
#include <unordered_map>

#include "api/gl.h"
#include "api/gl_program.h"
#include "api/record.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

// All program names here are the replay's.
class GlPrograms {
public:
    // Call it before the link: the shaders may be detached straight afterwards.
    void noteSources(uint32_t program);
    void noteSource(uint32_t program, uint32_t shaderType, std::string text);
    const std::vector<ShaderSource>& sources(uint32_t program) { return programs_[program].sources; }

    void noteBinary(uint32_t program, api::Bytes binary);
    // After a glProgramBinary that failed or `isStale`: if this capture saw the binary made, builds from that source.
    void loadedBinary(uint32_t program, api::Bytes binary, bool isStale);

    // Makes the program agree with the recorded layout, or learns how it differs. Throws when it cannot.
    void adoptLayout(const api::GlFeatures& features, uint32_t program,
                     const std::vector<api::GlLayoutEntry>& recorded);
    bool anyLayoutDiffers() const { return anyLayoutDiffers_; }
    int translate(uint32_t program, api::GlLayoutEntry::Kind kind, int recorded) const;

private:
    struct Program {
        std::vector<ShaderSource> sources;
        std::map<std::pair<api::GlLayoutEntry::Kind, int>, int> moved;
    };

    void relink(uint32_t program);

    std::unordered_map<uint32_t, Program> programs_;
    std::unordered_map<std::string, std::vector<ShaderSource>> sourcesOfBinaries_;
    bool anyLayoutDiffers_ = false;
};

// The current program, or else the one that the pipeline has for the stage.
GLuint programOf(const api::GlFeatures& features, Stage stage);
// The program whose uniforms glUniform sets.
uint32_t activeProgram(const api::GlFeatures& features);

constexpr GLenum kShaderTypes[] = {GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
                                   GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER};  // By Stage.

}  // namespace gpuscope::replay
