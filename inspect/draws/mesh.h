// The vertices of a draw, before and after its shaders.
#pragma once

#include <span>

#include "inspect/session/session.h"
#include "replay/protocol/mesh.h"

namespace gpuscope::inspect {

replay::Mesh meshOf(Session& session, EventId event, const replay::MeshRequest& request);

// Those that it holds, which may be fewer than its vertices.
size_t rowsOf(const replay::MeshTable& table);
std::span<const double> cellOf(const replay::MeshColumn& column, size_t row);
std::string cellText(const replay::MeshColumn& column, size_t row);

}  // namespace gpuscope::inspect
