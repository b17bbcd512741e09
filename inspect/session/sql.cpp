#include "inspect/session/sql.h"

#include <sqlite3.h>

#include <stdexcept>

#include "inspect/session/call_text.h"

namespace gpuscope::inspect {
namespace {

constexpr const char* kColumns =
    "CREATE TABLE x (id INTEGER, process INTEGER, thread INTEGER, context INTEGER, function TEXT, text TEXT)";

struct CallsTable : sqlite3_vtab {
    std::string path;
};

// With a connection of its own, so that reading chunks cannot disturb the query.
struct Cursor : sqlite3_vtab_cursor {
    explicit Cursor(const std::string& path)
        : sqlite3_vtab_cursor{}, file(storage::CaptureFile::open(path)), printer(*file) {}

    std::unique_ptr<storage::CaptureFile> file;
    CallPrinter printer;
    const replay::RecordedCall* call = nullptr;
    int64_t last = 0;
};

// Exceptions must not cross SQLite.
template <class Body>
int guarded(sqlite3_vtab* table, Body body) {
    try {
        body();
        return SQLITE_OK;
    } catch (const std::exception& error) {
        sqlite3_free(table->zErrMsg);
        table->zErrMsg = sqlite3_mprintf("%s", error.what());
        return SQLITE_ERROR;
    }
}

// Bounds on id become a seek. Each takes two bits of the plan: 1 for a lower bound, 2 for an upper. SQLite checks them
// again.
int planSearch(sqlite3_vtab*, sqlite3_index_info* plan) {
    plan->estimatedCost = 1e7;
    for (int i = 0, used = 0; i < plan->nConstraint && used < 8; ++i) {
        const auto& constraint = plan->aConstraint[i];
        const int op = constraint.op;
        const bool equal = op == SQLITE_INDEX_CONSTRAINT_EQ;
        const int bounds = (equal || op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_GT) |
                           (equal || op == SQLITE_INDEX_CONSTRAINT_LE || op == SQLITE_INDEX_CONSTRAINT_LT) << 1;
        if (!constraint.usable || constraint.iColumn > 0 || !bounds) continue;
        plan->idxNum |= bounds << 2 * used;
        plan->aConstraintUsage[i].argvIndex = ++used;
        plan->estimatedCost /= equal ? 1e6 : 4;
    }
    plan->orderByConsumed = plan->nOrderBy == 1 && plan->aOrderBy[0].iColumn <= 0 && !plan->aOrderBy[0].desc;
    return SQLITE_OK;
}

int advance(sqlite3_vtab_cursor* base) {
    auto& cursor = static_cast<Cursor&>(*base);
    return guarded(base->pVtab, [&] {
        replay::CallReader& reader = cursor.printer.reader();
        cursor.call = int64_t(reader.position()) <= cursor.last ? reader.next() : nullptr;
    });
}

int startSearch(sqlite3_vtab_cursor* base, int plan, const char*, int count, sqlite3_value** bounds) {
    auto& cursor = static_cast<Cursor&>(*base);
    int64_t first = 0;
    cursor.last = INT64_MAX;
    for (int i = 0; i < count; ++i) {
        if (sqlite3_value_numeric_type(bounds[i]) != SQLITE_INTEGER) continue;
        if (plan >> 2 * i & 1) first = std::max<int64_t>(first, sqlite3_value_int64(bounds[i]));
        if (plan >> 2 * i & 2) cursor.last = std::min<int64_t>(cursor.last, sqlite3_value_int64(bounds[i]));
    }
    const int status = guarded(base->pVtab, [&] { cursor.printer.reader().seek(first); });
    return status == SQLITE_OK ? advance(base) : status;
}

int readColumn(sqlite3_vtab_cursor* base, sqlite3_context* result, int column) {
    auto& cursor = static_cast<Cursor&>(*base);
    return guarded(base->pVtab, [&] {
        const replay::RecordedCall& call = *cursor.call;
        const uint64_t numbers[] = {call.number, cursor.printer.reader().processOf(call), call.record.header().thread,
                                    call.record.header().context};
        if (column < int(std::size(numbers))) return sqlite3_result_int64(result, int64_t(numbers[column]));
        std::string text;
        column == int(std::size(numbers)) ? void(text = cursor.printer.reader().functionName(call))
                                          : cursor.printer.append(text, call);
        sqlite3_result_text(result, text.data(), int(text.size()), SQLITE_TRANSIENT);
    });
}

constexpr sqlite3_module kCallsModule{
    .xConnect =
        [](sqlite3* database, void* file, int, const char* const*, sqlite3_vtab** table, char**) {
            *table = new CallsTable{{}, static_cast<storage::CaptureFile*>(file)->path()};
            return sqlite3_declare_vtab(database, kColumns);
        },
    .xBestIndex = planSearch,
    .xDisconnect = [](sqlite3_vtab* table) { return delete static_cast<CallsTable*>(table), SQLITE_OK; },
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
            return guarded(table, [&] { *cursor = new Cursor(static_cast<CallsTable*>(table)->path); });
        },
    .xClose = [](sqlite3_vtab_cursor* cursor) { return delete static_cast<Cursor*>(cursor), SQLITE_OK; },
    .xFilter = startSearch,
    .xNext = advance,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return int(!static_cast<Cursor*>(cursor)->call); },
    .xColumn = readColumn,
    .xRowid =
        [](sqlite3_vtab_cursor* cursor, sqlite3_int64* id) {
            return *id = sqlite3_int64(static_cast<Cursor*>(cursor)->call->number), SQLITE_OK;
        },
};

storage::Statement prepareReadOnly(storage::CaptureFile& file, const std::string& sql) {
    const storage::Database& database = file.database();
    sqlite3_create_module(database.handle(), "calls", &kCallsModule, &file);
    database.execute("PRAGMA query_only = ON");
    storage::Statement statement = database.prepare(sql);
    if (!sqlite3_stmt_readonly(statement.handle()))
        throw std::runtime_error("only queries are allowed: this statement would change the capture");
    return statement;
}

}  // namespace

SqlQuery::SqlQuery(const std::string& path, const std::string& sql, std::function<bool()> keepsGoing)
    : keepsGoing_(std::move(keepsGoing)),
      file_(storage::CaptureFile::open(path)),
      statement_(prepareReadOnly(*file_, sql)) {
    const auto stops = [](void* query) { return int(!static_cast<SqlQuery*>(query)->keepsGoing_()); };
    if (keepsGoing_) sqlite3_progress_handler(file_->database().handle(), 10000, stops, this);
    for (int i = 0; i < sqlite3_column_count(statement_.handle()); ++i)
        columns_.emplace_back(sqlite3_column_name(statement_.handle(), i));
}

bool SqlQuery::next(std::vector<SqlValue>& row) {
    row.clear();
    if (!statement_.step()) return false;
    for (int i = 0; i < int(columns_.size()); ++i) {
        switch (sqlite3_column_type(statement_.handle(), i)) {
        case SQLITE_INTEGER: row.emplace_back(statement_.get<int64_t>(i)); break;
        case SQLITE_FLOAT: row.emplace_back(statement_.get<double>(i)); break;
        case SQLITE_TEXT: row.emplace_back(statement_.get<std::string_view>(i)); break;
        case SQLITE_BLOB: row.emplace_back(statement_.get<storage::Bytes>(i)); break;
        default: row.emplace_back(nullptr);
        }
    }
    return true;
}

}  // namespace gpuscope::inspect
