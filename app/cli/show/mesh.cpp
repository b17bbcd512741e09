// `gpuscope show FILE EVENT mesh`.
#include <fmt/core.h>

#include <span>

#include "app/cli/json.h"
#include "app/cli/show/show.h"
#include "app/cli/table.h"
#include "inspect/draws/mesh.h"

namespace gpuscope::cli {
namespace {

Json jsonOf(const replay::MeshTable& table) {
    Json json = {{"mode", table.mode}, {"vertices", table.vertices}, {"attributes", Json::array()}};
    for (const replay::MeshColumn& column : table.columns) {
        Json values = Json::array();
        for (size_t row = 0; row < inspect::rowsOf(table); ++row) values.push_back(inspect::cellOf(column, row));
        json["attributes"].push_back({{"name", column.name}, {"type", column.type}, {"values", std::move(values)}});
    }
    if (!table.note.empty()) json["note"] = table.note;
    return json;
}

void print(const char* title, const replay::MeshTable& table, std::span<const int64_t> indices) {
    const size_t rows = std::max(indices.size(), inspect::rowsOf(table));
    fmt::print("{}: {}{}{}{}\n", title,
               table.mode.empty() ? "" : fmt::format("{} vertices as {}", table.vertices, table.mode),
               rows < table.vertices ? fmt::format(" (the first {}; --rows shows more)", rows) : "",
               table.mode.empty() || table.note.empty() ? "" : "; ", table.note);
    std::vector<std::string> headings{">Row", ">Index"};
    for (const replay::MeshColumn& column : table.columns) headings.push_back(column.type + " " + column.name);
    Table text(headings);
    for (size_t row = 0; row < rows; ++row) {
        std::vector<std::string> cells{std::to_string(row), indices.empty()      ? ""
                                                            : indices[row] == -1 ? "restart"
                                                                                 : std::to_string(indices[row])};
        for (const replay::MeshColumn& column : table.columns) cells.push_back(inspect::cellText(column, row));
        text.add(std::move(cells));
    }
    text.print("  ");
}

}  // namespace

void showMesh(const ShowRequest& request) {
    const replay::MeshRequest wanted{request.instance, request.draw.value_or(0), request.rows};
    const replay::Mesh mesh = inspect::meshOf(request.session, request.event.id, wanted);
    if (request.json)
        return printJson({{"event", request.event.id},
                          {"draw", wanted.subDraw},
                          {"draws", mesh.subDraws},
                          {"instance", wanted.instance},
                          {"instances", mesh.instances},
                          {"indices", mesh.indices},
                          {"inputs", jsonOf(mesh.inputs)},
                          {"outputs", jsonOf(mesh.outputs)}});
    if (mesh.subDraws > 1) fmt::print("Draw {} of {}; --draw chooses another.\n", wanted.subDraw, mesh.subDraws);
    if (mesh.instances > 1)
        fmt::print("Instance {} of {}; --instance chooses another.\n", wanted.instance, mesh.instances);
    print("Inputs", mesh.inputs, mesh.indices);
    print("Outputs", mesh.outputs, {});
}

}  // namespace gpuscope::cli
