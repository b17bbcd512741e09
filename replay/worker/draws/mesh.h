// Lists the vertices of the request's draw. It leaves the context's state changed, so the worker cannot go on.
#pragma once

#include "replay/worker/draws/rehearsal.h"
#include "replay/worker/draws/vertex_data.h"

namespace gpuscope::replay {

// These two leave the inspector current.
void listArrayInputs(GlPlayer& player, const HeldEvent& event, const DirectDraw& draw, const MeshRequest& request,
                     Mesh& mesh);
void listImmediateInputs(GlPlayer& player, const HeldEvent& event, const MeshRequest& request, Mesh& mesh);

struct OutputRequest {
    GLenum mode = 0;
    std::function<void()> issue;
    std::function<void()> issueSkipped;  // If set: the part at the start of that which is not wanted.
    uint32_t limit = 0;
    bool isPositionAlone = false;
};

// These two change nothing.
MeshTable captureOutputs(Rehearsal& rehearsal, const OutputRequest& request);
// Of the ARB_vertex_program that is in use.
MeshTable captureAssemblyOutputs(Rehearsal& rehearsal, const OutputRequest& request);

constexpr const char* kOutputModes[] = {"GL_POINTS", "GL_LINES", "GL_TRIANGLES"};  // By their corners, less one.

Mesh meshOf(Player& player, const Request& request);

}  // namespace gpuscope::replay
