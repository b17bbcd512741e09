// Lists the vertices of the request's draw. It leaves the context's state changed, so the worker cannot go on.
#pragma once

#include "replay/worker/draws/held_event.h"
#include "replay/worker/player.h"

namespace gpuscope::replay {

// One draw of a multi-draw, or an indirect one, as the arguments of a direct draw.
struct DirectDraw {
    GLenum mode = 0, indexType = 0;
    GLint count = 0, instances = 1;
    GLint first = 0;  // Or the base vertex.
    GLuint baseInstance = 0;
    uint64_t indices = 0;  // An offset or an address.
};

// From a buffer, which needs the inspector, or from the program's memory for buffer 0. False when it cannot be read.
bool readVertexData(GLuint buffer, uint64_t at, std::span<std::byte> out);

void listArrayInputs(GlPlayer& player, GlContext& context, const DirectDraw& draw, const MeshRequest& request,
                     Mesh& mesh);
void listImmediateInputs(GlPlayer& player, const HeldEvent& block, const MeshRequest& request, Mesh& mesh);
// `issue` draws that many instances.
MeshTable captureOutputs(GlContext& context, GLenum mode, const std::function<void(uint32_t)>& issue,
                         const MeshRequest& request);

Mesh meshOf(Player& player, const Request& request);

}  // namespace gpuscope::replay
