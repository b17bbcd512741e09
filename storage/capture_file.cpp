#include "storage/capture_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <stdexcept>

namespace gpuscope::storage {
namespace {

constexpr std::string_view kSqliteMagic{"SQLite format 3\0", 16};
constexpr std::string_view kApplicationId = "GSCP";
constexpr size_t kApplicationIdOffset = 68;  // "Database File Format", section 1.3.
// Large pages take a third less time to write. Each table costs a page, so a small capture is given smaller ones.
constexpr int kPageSize = 65536, kSmallPageSize = 8192;
constexpr int kSmallCapturePages = 128;

constexpr const char* kSchema =
#include "storage/schema.inc"
    ;

// Checked before SQLite sees the file, which might otherwise change it by recovering a journal.
void requireCapture(const std::string& path) {
    std::array<char, 100> header{};
    const int fd = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t got = fd < 0 ? -1 : read(fd, header.data(), header.size());
    const int error = errno;
    if (fd >= 0) close(fd);
    if (got < 0) throw std::runtime_error(fmt::format("cannot open {}: {}", path, std::strerror(error)));
    const std::string_view text(header.data(), header.size());
    if (!text.starts_with(kSqliteMagic) || text.substr(kApplicationIdOffset, 4) != kApplicationId)
        throw std::runtime_error(fmt::format("{} is not a gpuscope capture", path));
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
        uint32_t id = 0;
        for (const char letter : kApplicationId) id = id << 8 | uint8_t(letter);
        // The journal alone survives the death of any process. Syncs would only add safety from a power cut, to a
        // file that did not exist before.
        database.execute(
            fmt::format("PRAGMA page_size = {}; PRAGMA synchronous = OFF; BEGIN; PRAGMA application_id = {};"
                        "PRAGMA user_version = {}; {}; COMMIT",
                        kPageSize, id, formatVersion(), kSchema));
        return std::unique_ptr<CaptureFile>(new CaptureFile(path, std::move(database)));
    } catch (...) {
        unlink(path.c_str());
        throw;
    }
}

std::unique_ptr<CaptureFile> CaptureFile::open(const std::string& path, Migrations migrations) {
    requireCapture(path);
    Database database(path);
    const int version = database.value<int>("PRAGMA user_version").value_or(0);
    if (version < 1) throw std::runtime_error(fmt::format("{} is damaged: it has no format version", path));
    if (version > formatVersion(migrations))
        throw std::runtime_error(fmt::format("{} has format {}, from a newer gpuscope; this one reads up to format {}",
                                             path, version, formatVersion(migrations)));
    if (version < formatVersion(migrations)) migrate(database, version, migrations);
    return std::unique_ptr<CaptureFile>(new CaptureFile(path, std::move(database)));
}

void CaptureFile::shrinkIfSmall() {
    if (database_.value<int>("PRAGMA page_count") < kSmallCapturePages)
        database_.execute(fmt::format("PRAGMA temp_store = MEMORY; PRAGMA page_size = {}; VACUUM", kSmallPageSize));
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
