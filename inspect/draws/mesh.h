// The vertices of a draw, before and after its shaders.
#pragma once

#include "inspect/session/session.h"
#include "replay/protocol/mesh.h"

namespace gpuscope::inspect {

replay::Mesh meshOf(Session& session, EventId event, const replay::MeshRequest& request);

}  // namespace gpuscope::inspect
