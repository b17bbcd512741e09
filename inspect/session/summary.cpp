#include "inspect/session/summary.h"

#include <filesystem>

#include "storage/call_chunks.h"
#include "storage/page_checks.h"

namespace gpuscope::inspect {

Summary summarise(const Session& session) {
    const storage::CaptureFile& file = session.file();
    const storage::Database& database = file.database();
    Summary summary{
        .formatVersion = database.value<int>("PRAGMA user_version").value_or(0),
        .fileBytes = std::filesystem::file_size(file.path()),
        .hasChecksums = storage::hasPageChecksums(database),
        .command = file.meta<std::string>("command").value_or(""),
        .environment = file.meta<std::string>("environment").value_or(""),
        .ending = file.meta<std::string>("ending").value_or(""),
        .calls = storage::CallChunks(database).callCount(),
        .events = session.eventCount(),
        .frames = database
                      .value<uint64_t>("SELECT (SELECT frame + (kind = 'swap') FROM events ORDER BY id DESC LIMIT 1)"
                                       " - coalesce((SELECT value FROM meta WHERE key = 'first frame'), 0)")
                      .value_or(0),
        .runs = file.runs(),
        .noteCount = database.value<uint64_t>("SELECT count(*) FROM call_notes").value_or(0),
    };
    summary.complete = !summary.runs.empty() && summary.runs[0].complete;
    for (auto rows = database.prepare("SELECT p.id, pid, count(t.id), command FROM processes p LEFT JOIN threads t ON "
                                      "t.process = p.id GROUP BY p.id");
         rows.step();)
        summary.processes.push_back(
            {rows.get<uint32_t>(0), rows.get<int>(1), rows.get<uint32_t>(2), rows.get<std::string>(3)});
    for (auto rows = database.prepare("SELECT DISTINCT frame FROM bookmarks ORDER BY frame"); rows.step();)
        summary.bookmarks.push_back(rows.get<uint64_t>(0));
    for (auto rows = database.prepare("SELECT call, kind, text FROM call_notes ORDER BY kind, call LIMIT 10");
         rows.step();)
        summary.notes.push_back({rows.get<CallId>(0), rows.get<std::string>(1), rows.get<std::string>(2)});
    return summary;
}

}  // namespace gpuscope::inspect
