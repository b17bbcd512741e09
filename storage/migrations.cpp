#include "storage/migrations.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace gpuscope::storage {

Migrations releasedMigrations() {
    static constexpr std::array<const char*, 0> kSteps{};
    return kSteps;
}

void migrate(const Database& database, Migrations migrations) {
    database.execute("BEGIN IMMEDIATE");
    // Only now, as another window may have just upgraded it.
    const int fromVersion =
        std::clamp(database.value<int>("PRAGMA user_version").value_or(0), 1, formatVersion(migrations));
    try {
        for (const char* step : migrations.subspan(fromVersion - 1)) database.execute(step);
        database.execute(fmt::format("PRAGMA user_version = {}; COMMIT", formatVersion(migrations)));
    } catch (const std::runtime_error& error) {
        database.rollBack();
        throw std::runtime_error(
            fmt::format("cannot upgrade the capture from format {}: {}", fromVersion, error.what()));
    }
}

}  // namespace gpuscope::storage
