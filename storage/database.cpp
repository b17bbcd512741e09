#include "storage/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include <cstring>
#include <stdexcept>

#include "storage/compression.h"
#include "storage/page_checks.h"

namespace gpuscope::storage {
namespace {

constexpr int kBusyMilliseconds = 30'000;

[[noreturn]] void fail(sqlite3* connection) {
    const char* path = sqlite3_db_filename(connection, "main");
    switch (sqlite3_errcode(connection)) {
    case SQLITE_FULL: throw std::runtime_error(fmt::format("cannot write {}: the disk is full", path));
    case SQLITE_BUSY:
        throw std::runtime_error(fmt::format("another program has held {} for {} s; try again when it has finished",
                                             path, kBusyMilliseconds / 1000));
    case SQLITE_IOERR:
        if (sqlite3_extended_errcode(connection) == SQLITE_IOERR_DATA)
            throw std::runtime_error(fmt::format("{} is damaged: a page of it does not match its checksum", path));
        throw std::runtime_error(
            fmt::format("cannot read or write {}: {}", path, std::strerror(sqlite3_system_errno(connection))));
    case SQLITE_READONLY:
        if (sqlite3_extended_errcode(connection) == SQLITE_READONLY_ROLLBACK)
            throw std::runtime_error(fmt::format(
                "{0} was left in the middle of a change; copy it and {0}-journal to where you can write", path));
        throw std::runtime_error(fmt::format("cannot change {}: it or its folder is read-only", path));
    case SQLITE_CORRUPT: throw std::runtime_error(fmt::format("{} is damaged or cut short", path));
    default: throw std::runtime_error(fmt::format("{}: {}", path, sqlite3_errmsg(connection)));
    }
}

void check(sqlite3_stmt* statement, int status) {
    if (status != SQLITE_OK) fail(sqlite3_db_handle(statement));
}

}  // namespace

void Statement::Finalise::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

bool Statement::step() {
    const int status = sqlite3_step(handle());
    if (status != SQLITE_ROW && status != SQLITE_DONE) fail(sqlite3_db_handle(handle()));
    return status == SQLITE_ROW;
}

void Statement::reset() { sqlite3_reset(handle()); }

bool Statement::isNull(int column) const { return sqlite3_column_type(handle(), column) == SQLITE_NULL; }

void Statement::bindNull(int index) { check(handle(), sqlite3_bind_null(handle(), index)); }

void Statement::bindInteger(int index, int64_t value) { check(handle(), sqlite3_bind_int64(handle(), index, value)); }

void Statement::bindReal(int index, double value) { check(handle(), sqlite3_bind_double(handle(), index, value)); }

// SQLite takes a null pointer for NULL, so empty text and bytes need an address.
void Statement::bindText(int index, std::string_view value, bool copy) {
    check(handle(), sqlite3_bind_text64(handle(), index, value.empty() ? "" : value.data(), value.size(),
                                        copy ? SQLITE_TRANSIENT : SQLITE_STATIC, SQLITE_UTF8));
}

void Statement::bindBytes(int index, Bytes value, bool copy) {
    const void* data = value.empty() ? "" : static_cast<const void*>(value.data());
    check(handle(), sqlite3_bind_blob64(handle(), index, data, value.size(), copy ? SQLITE_TRANSIENT : SQLITE_STATIC));
}

int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle(), column); }

double Statement::real(int column) const { return sqlite3_column_double(handle(), column); }

std::string_view Statement::text(int column) const {
    const auto* data = reinterpret_cast<const char*>(sqlite3_column_text(handle(), column));
    return {data, size_t(sqlite3_column_bytes(handle(), column))};
}

Bytes Statement::bytes(int column) const {
    const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(handle(), column));
    return {data, size_t(sqlite3_column_bytes(handle(), column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }

Database::Database(const std::string& path) {
    sqlite3* connection = nullptr;
    // "./" keeps a name such as "file:x" or ":memory:" an ordinary file.
    const std::string plain = path.starts_with('/') ? path : "./" + path;
    const int status =
        sqlite3_open_v2(plain.c_str(), &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, checkingFileSystem());
    connection_.reset(connection);
    if (status != SQLITE_OK)
        throw std::runtime_error(
            fmt::format("cannot open {}: {}", path, std::strerror(sqlite3_system_errno(connection))));
    // More often than SQLite's own handler looks, since a recorder leaves only short gaps.
    const auto waits = [](void*, int tries) { return int(tries < kBusyMilliseconds && sqlite3_sleep(1)); };
    sqlite3_busy_handler(connection, waits, nullptr);
    // A capture may come from anyone: nothing in its schema is allowed to run.
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    const char* keptModules[] = {"json_each", "json_tree", "dbstat", nullptr};
    sqlite3_drop_modules(connection, keptModules);
    sqlite3_limit(connection, SQLITE_LIMIT_LENGTH, int(kLargestPacked) + 1024);
    sqlite3_limit(connection, SQLITE_LIMIT_SQL_LENGTH, 1 << 20);
    // secure_delete makes SQLite write every page that it adds, so that none is without a checksum.
    execute("PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON; PRAGMA secure_delete = ON");
}

void Database::execute(const std::string& sql) const {
    if (sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail(handle());
}

Statement Database::prepare(std::string_view sql) const {
    sqlite3_stmt* prepared = nullptr;
    const char* rest = nullptr;
    if (sqlite3_prepare_v2(handle(), sql.data(), int(sql.size()), &prepared, &rest) != SQLITE_OK) fail(handle());
    Statement statement(prepared);
    if (!prepared || sql.find_first_not_of("; \t\r\n", rest - sql.data()) != std::string_view::npos)
        throw std::runtime_error("expected exactly one SQL statement");
    return statement;
}

void Database::rollBack() const { sqlite3_exec(handle(), "ROLLBACK", nullptr, nullptr, nullptr); }

int64_t Database::lastInsertedId() const { return sqlite3_last_insert_rowid(handle()); }

}  // namespace gpuscope::storage
