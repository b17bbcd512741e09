// A program's uniforms with their values, and the textures and buffers that they lead to.
#pragma once

#include "replay/worker/gl/gl_bindings.h"

namespace gpuscope::replay {

// `variables` is null when only the bindings are wanted.
void addProgramInterface(const api::GlFeatures& features, GLuint program, GlBindings& bindings,
                         std::vector<Variable>* variables);

// Fills in the value of a block's member, given the bytes of the block.
void takeValueFromBlock(Variable& member, api::Bytes block);

}  // namespace gpuscope::replay
