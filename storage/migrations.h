// The format's versions, and the steps that bring an older capture up to date.
#pragma once

#include <span>

#include "storage/database.h"

namespace gpuscope::storage {

// Step i is the SQL that turns version i + 1 into version i + 2.
using Migrations = std::span<const char* const>;

Migrations releasedMigrations();

inline int formatVersion(Migrations migrations = releasedMigrations()) { return int(migrations.size()) + 1; }

// All steps or none: on failure the file is as it was.
void migrate(const Database& database, Migrations migrations);

}  // namespace gpuscope::storage
