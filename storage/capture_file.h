// A .gscope file: creating it, recognising it, and the facts about it as a whole.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/blobs.h"
#include "storage/database.h"
#include "storage/migrations.h"

namespace gpuscope::storage {

struct Run {
    RunId id{};
    std::string name;
    std::optional<std::string> chip;
    std::string device;
    std::string driver;
    bool serialised = false;
    bool complete = false;
};

class CaptureFile {
public:
    // Never replaces a file.
    static std::unique_ptr<CaptureFile> create(const std::string& path);
    // "Missing", "not a capture" and "too new" are different errors. An older format is upgraded.
    static std::unique_ptr<CaptureFile> open(const std::string& path, Migrations migrations = releasedMigrations());

    const std::string& path() const { return path_; }
    const Database& database() const { return database_; }
    Blobs& blobs() { return blobs_; }

    template <class T>
    std::optional<T> meta(std::string_view key) const {
        return database_.value<T>("SELECT value FROM meta WHERE key = ?", key);
    }
    template <class T>
    void setMeta(std::string_view key, const T& value) {
        database_.prepare("INSERT OR REPLACE INTO meta VALUES (?, ?)").run(key, value);
    }

    // For a new capture, once it is written.
    void shrinkIfSmall();

    std::vector<Run> runs() const;
    // Gives the run the next id.
    RunId addRun(const Run& run);
    void markComplete(RunId run);

private:
    CaptureFile(std::string path, Database database);

    std::string path_;
    Database database_;
    Blobs blobs_;
};

}  // namespace gpuscope::storage
