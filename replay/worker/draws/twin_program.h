// Builds a variant of a linked program that can be drawn with in its place.
#pragma once

#include "replay/worker/gl/gl_programs.h"

namespace gpuscope::replay {

// With the original's attribute locations, and `captured` as its transform feedback varyings. 0 when it does not link.
GLuint linkTwin(GLuint original, const std::vector<ShaderSource>& sources,
                const std::vector<std::string>& captured = {});
// A deleted program lives only while it is current, so a replay that may use a twin leaves such calls out.
inline bool deletesProgram(const api::Arguments& call) { return call.canonical() == api::Fn::glDeleteProgram; }
// Makes the twin current, with the original's uniform values and block bindings.
void useTwin(const api::GlFeatures& features, GLuint original, GLuint twin);

}  // namespace gpuscope::replay
