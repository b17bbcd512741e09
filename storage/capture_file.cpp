#include "storage/capture_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <stdexcept>

#include "storage/page_checks.h"

namespace gpuscope::storage {
namespace {

constexpr int kApplicationId = 0x47534350;  // "GSCP"
// Large pages take a third less time to write. Each table costs a page, so a small capture is given smaller ones.
constexpr int kPageSize = 65536, kSmallPageSize = 8192;
constexpr int kSmallCapturePages = 128;

constexpr const char* kSchema =
#include "storage/schema.inc"
    ;

// Only SQLite may open the file: closing any other descriptor of it would drop the locks of the whole process.
Database openCapture(const std::string& path) {
    std::error_code error;
    const std::filesystem::file_status status = std::filesystem::status(path, error);
    if (error) throw std::runtime_error(fmt::format("cannot open {}: {}", path, error.message()));
    if (std::filesystem::is_regular_file(status)) {
        Database database(path);
        try {
            if (database.value<int>("PRAGMA application_id") == kApplicationId) return database;
        } catch (const std::runtime_error&) {
            if (sqlite3_errcode(database.handle()) != SQLITE_NOTADB) throw;
        }
    }
    throw std::runtime_error(fmt::format("{} is not a gpuscope capture", path));
}

void requireSound(const Database& database, const std::string& path) {
    // In one transaction, so that a writer cannot change the size between the two looks at it.
    database.execute("BEGIN");
    const uint64_t stated = database.value<uint64_t>("PRAGMA page_count").value_or(0) *
                            database.value<uint64_t>("PRAGMA page_size").value_or(0);
    const uint64_t size = std::filesystem::file_size(path);
    if (size < stated && database.value<std::string>("PRAGMA journal_mode") != "wal")
        throw std::runtime_error(fmt::format("{} is cut short: it has {} of its {} bytes", path, size, stated));
    // To read one of these would be to run the file's own expressions.
    if (database.value<int>("SELECT 1 FROM pragma_table_list t WHERE schema = 'main' AND type != 'view' AND"
                            " (type = 'virtual' OR EXISTS (SELECT 1 FROM pragma_table_xinfo(t.name) WHERE hidden))"))
        throw std::runtime_error(
            fmt::format("{} has a virtual table or a generated column, which no capture has; it is not read", path));
    // Readers count up to the last event.
    if (database.value<int>("SELECT (SELECT min(id) FROM events) != 0 OR (SELECT max(id) FROM events) > ?", size) == 1)
        throw std::runtime_error(fmt::format("{} is damaged: its events are not numbered from 0 in turn", path));
    database.execute("COMMIT");
}

bool canChange(const Database& database, const std::string& path) {
    return !sqlite3_db_readonly(database.handle(), "main") &&
           eaccess(std::filesystem::canonical(path).parent_path().c_str(), W_OK) == 0;
}

// It has no name once it is open, and refuses changes as the original would.
Database upgradedCopy(const Database& original, Migrations migrations) {
    std::string path = std::filesystem::temp_directory_path() / "gpuscope-upgraded-XXXXXX";
    const int fd = mkostemp(path.data(), O_CLOEXEC);
    if (fd < 0) throw std::runtime_error(fmt::format("cannot create {}: {}", path, std::strerror(errno)));
    close(fd);
    const std::unique_ptr<const char, int (*)(const char*)> name(path.c_str(), unlink);
    original.prepare("VACUUM INTO ?").run(path);
    Database copy(path);
    migrate(copy, migrations);
    copy.execute("PRAGMA query_only = ON");
    return copy;
}

}  // namespace

CaptureFile::CaptureFile(std::string path, Database database)
    : path_(std::move(path)), database_(std::move(database)), blobs_(database_) {}

std::unique_ptr<CaptureFile> CaptureFile::create(const std::string& path) {
    const int fd = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0 && errno == EEXIST)
        throw std::runtime_error(fmt::format("{} exists already; remove it or choose another name", path));
    if (fd < 0) throw std::runtime_error(fmt::format("cannot create {}: {}", path, std::strerror(errno)));
    close(fd);
    try {
        Database database(path);
        database.execute(fmt::format("PRAGMA page_size = {}", kPageSize));
        reserveRoomForChecksums(database);
        // The journal alone survives the death of any process. Syncs would only add safety from a power cut, to a
        // file that did not exist before.
        database.execute(
            fmt::format("PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = {};"
                        "PRAGMA user_version = {}; {}; COMMIT",
                        kApplicationId, formatVersion(), kSchema));
        return std::unique_ptr<CaptureFile>(new CaptureFile(path, std::move(database)));
    } catch (...) {
        unlink(path.c_str());
        throw;
    }
}

std::unique_ptr<CaptureFile> CaptureFile::open(const std::string& path, Migrations migrations) {
    Database database = openCapture(path);
    const int version = database.value<int>("PRAGMA user_version").value_or(0);
    if (version < 1) throw std::runtime_error(fmt::format("{} is damaged: it has no format version", path));
    if (version > formatVersion(migrations))
        throw std::runtime_error(fmt::format("{} has format {}, from a newer gpuscope; this one reads up to format {}",
                                             path, version, formatVersion(migrations)));
    requireSound(database, path);
    if (version < formatVersion(migrations)) {
        if (canChange(database, path))
            migrate(database, migrations);
        else
            database = upgradedCopy(database, migrations);
    }
    return std::unique_ptr<CaptureFile>(new CaptureFile(path, std::move(database)));
}

void CaptureFile::shrinkIfSmall() {
    if (database_.value<int>("PRAGMA page_count") >= kSmallCapturePages) return;
    // Without spills the header is written first, and tells the checksums of the new size.
    database_.execute(
        fmt::format("PRAGMA temp_store = MEMORY; PRAGMA cache_spill = OFF; PRAGMA page_size = {}; VACUUM;"
                    "PRAGMA cache_spill = ON",
                    kSmallPageSize));
}

std::vector<Run> CaptureFile::runs() const {
    std::vector<Run> runs;
    Statement rows = database_.prepare("SELECT id, name, chip, device, driver, serialised, complete FROM runs");
    while (rows.step())
        runs.push_back({rows.get<RunId>(0), rows.get<std::string>(1), rows.get<std::optional<std::string>>(2),
                        rows.get<std::string>(3), rows.get<std::string>(4), rows.get<bool>(5), rows.get<bool>(6)});
    return runs;
}

RunId CaptureFile::addRun(const Run& run) {
    database_
        .prepare(
            "INSERT INTO runs (id, name, chip, device, driver, serialised, complete)"
            " VALUES ((SELECT coalesce(max(id) + 1, 0) FROM runs), ?, ?, ?, ?, ?, ?)")
        .run(run.name, run.chip, run.device, run.driver, run.serialised, run.complete);
    return RunId{database_.lastInsertedId()};
}

void CaptureFile::markComplete(RunId run) { database_.prepare("UPDATE runs SET complete = 1 WHERE id = ?").run(run); }

}  // namespace gpuscope::storage
