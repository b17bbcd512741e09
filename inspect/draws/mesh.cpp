#include "inspect/draws/mesh.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "inspect/draws/fresh_worker.h"

namespace gpuscope::inspect {

replay::Mesh meshOf(Session& session, EventId id, const replay::MeshRequest& request) {
    const Event event = session.event(id);
    if (event.kind != "draw")
        throw std::runtime_error(
            fmt::format("event {} ({}) is no draw, and has no mesh", uint64_t(id), event.function));
    const auto ask = [&](uint64_t call, const replay::MeshRequest& wanted) {
        return askAfresh(session, {.task = replay::Task::Mesh, .end = call + 1, .eventCall = call, .mesh = wanted})
            .mesh;
    };
    replay::Mesh mesh = ask(uint64_t(event.call), request);
    if (!mesh.compiledBy) return mesh;
    replay::Mesh compiled = ask(mesh.compiledBy, {.limit = request.limit});
    mesh.indices = std::move(compiled.indices);
    mesh.inputs = std::move(compiled.inputs);
    if (mesh.inputs.note.empty())
        mesh.inputs.note = fmt::format("as call {} copied them into the display list", mesh.compiledBy);
    return mesh;
}

size_t rowsOf(const replay::MeshTable& table) {
    return table.columns.empty() ? 0 : table.columns[0].values.size() / table.columns[0].components;
}

std::span<const double> cellOf(const replay::MeshColumn& column, size_t row) {
    return std::span(column.values).subspan(row * column.components, column.components);
}

std::string cellText(const replay::MeshColumn& column, size_t row) {
    std::string text;
    for (const double value : cellOf(column, row))
        text += value == std::floor(value) ? fmt::format(" {}", value) : fmt::format(" {:.6g}", value);
    return text.erase(0, 1);
}

}  // namespace gpuscope::inspect
