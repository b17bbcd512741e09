#include "inspect/draws/mesh.h"

#include <fmt/core.h>

#include <stdexcept>

#include "inspect/draws/fresh_worker.h"

namespace gpuscope::inspect {

replay::Mesh meshOf(Session& session, EventId id, const replay::MeshRequest& request) {
    const Event event = session.event(id);
    if (event.kind != "draw")
        throw std::runtime_error(
            fmt::format("event {} ({}) is no draw, and has no mesh", uint64_t(id), event.function));
    const auto call = uint64_t(event.call);
    return askAfresh(session, {.task = replay::Task::Mesh, .end = call + 1, .eventCall = call, .mesh = request}).mesh;
}

}  // namespace gpuscope::inspect
