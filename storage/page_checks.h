// A checksum at the end of each page of a capture, so that a damaged row is an error and not a wrong answer.
//
// SQLite has none of its own, but can leave room for one, and other programs read such a file as usual. Those that
// write it leave the checksums stale; they are known by the version number that every SQLite puts in the header.
#pragma once

#include "storage/database.h"

namespace gpuscope::storage {

// The name of the SQLite file system that writes and checks them. A bad page is SQLITE_IOERR_DATA.
const char* checkingFileSystem();

// For a database that is still empty.
void reserveRoomForChecksums(const Database& database);

// False for a capture from before checksums, and for one that another program has changed.
bool hasPageChecksums(const Database& database);

}  // namespace gpuscope::storage
