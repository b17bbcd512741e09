// Builds a variant of a linked program that can be drawn with in its place.
#pragma once

#include "replay/worker/gl/gl_programs.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {

// With the original's attribute locations, and `captured` as its transform feedback varyings. 0 when it does not link.
GLuint linkTwin(GLuint original, const std::vector<ShaderSource>& sources,
                const std::vector<std::string>& captured = {});
// Puts the twin in the original's place, in a pipeline too, with its uniforms, block bindings and subroutines.
void useTwin(StateChanges& changes, GLuint original, GLuint twin);

}  // namespace gpuscope::replay
