// Collects the resources that are bound in the current context, under the program's own names.
#pragma once

#include "replay/reader/call_reader.h"
#include "replay/worker/gl/gl_contexts.h"

namespace gpuscope::replay {

class GlBindings {
public:
    GlBindings(GlContext& context, std::vector<Binding>& bindings) : context_(context), bindings_(bindings) {}

    // `actual` is the replay's name. Null for name 0, except that of a texture. Valid until the next one is added.
    Binding* add(Role role, api::Meaning kind, GLuint actual, std::string name = {}, uint32_t slot = 0);
    Binding* addIndexedBuffer(Role role, GLenum bindingQuery, GLenum startQuery, GLenum sizeQuery, GLuint index,
                              std::string name);
    Binding* addTexture(GLenum target, GLuint unit, std::string name);
    Binding* addImage(GLuint unit, std::string name);

    void addDrawTargets(GLbitfield which, bool cleared);
    void addReadSource(GLbitfield which);
    void addWindow(Role role);
    void addVertexInputs(const RecordedCall& call, GLuint vertexProgram);
    void addFixedFunctionTextures();
    // For a copy, upload, clear or read-back: whatever its arguments name.
    void addOperands(const RecordedCall& call);

private:
    Binding* addAttachment(Role role, GLenum target, GLenum attachment, uint32_t slot);

    GlContext& context_;
    std::vector<Binding>& bindings_;
};

}  // namespace gpuscope::replay
