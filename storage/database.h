// SQLite with RAII, typed columns and errors as exceptions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

struct sqlite3;
struct sqlite3_stmt;

namespace gpuscope::storage {

using Bytes = std::span<const std::byte>;

class Statement {
public:
    // Starts over with these parameters: integers, enums, doubles, text, Bytes, nullptr or optionals of them.
    template <class... Values>
    Statement& with(const Values&... values) {
        reset();
        [[maybe_unused]] int index = 0;
        (bind(++index, values, true), ...);
        return *this;
    }

    // Runs a statement that returns no rows, without copying its parameters.
    template <class... Values>
    void run(const Values&... values) {
        reset();
        [[maybe_unused]] int index = 0;
        (bind(++index, values, false), ...);
        step();
    }

    // False after the last row. A statement that is left part-way keeps writers out of the file until reset().
    bool step();
    void reset();

    // Text and Bytes are valid until the next step.
    template <class T>
    T get(int column) const {
        if constexpr (requires { T{}.has_value(); })
            return isNull(column) ? T{} : T{get<typename T::value_type>(column)};
        else if constexpr (std::is_same_v<T, Bytes>)
            return bytes(column);
        else if constexpr (std::is_floating_point_v<T>)
            return real(column);
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            return static_cast<T>(integer(column));
        else
            return T(text(column));
    }
    bool isNull(int column) const;

    // `copy` may be false when the value outlives the statement's run.
    template <class T>
    void bind(int index, const T& value, bool copy) {
        if constexpr (std::is_null_pointer_v<T>)
            bindNull(index);
        else if constexpr (requires { value.has_value(); })
            value ? bind(index, *value, copy) : bindNull(index);
        else if constexpr (std::is_floating_point_v<T>)
            bindReal(index, value);
        else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
            bindInteger(index, static_cast<int64_t>(value));
        else if constexpr (std::is_convertible_v<T, Bytes>)
            bindBytes(index, value, copy);
        else
            bindText(index, value, copy);
    }

    sqlite3_stmt* handle() const { return statement_.get(); }

private:
    friend class Database;
    struct Finalise {
        void operator()(sqlite3_stmt* statement) const;
    };

    explicit Statement(sqlite3_stmt* statement) : statement_(statement) {}

    void bindNull(int index);
    void bindInteger(int index, int64_t value);
    void bindReal(int index, double value);
    void bindText(int index, std::string_view value, bool copy);
    void bindBytes(int index, Bytes value, bool copy);
    int64_t integer(int column) const;
    double real(int column) const;
    std::string_view text(int column) const;
    Bytes bytes(int column) const;

    std::unique_ptr<sqlite3_stmt, Finalise> statement_;
};

// One connection, for one thread at a time.
class Database {
public:
    // The file must exist. It is opened for writing where that is allowed, which lets SQLite finish a recovery.
    explicit Database(const std::string& path);

    void execute(const std::string& sql) const;
    Statement prepare(std::string_view sql) const;

    template <class... Values>
    Statement query(std::string_view sql, const Values&... values) const {
        Statement statement = prepare(sql);
        statement.with(values...);
        return statement;
    }

    // The first column of the first row; nothing when there is no row or it is NULL.
    template <class T, class... Values>
    std::optional<T> value(std::string_view sql, const Values&... values) const {
        Statement statement = query(sql, values...);
        return statement.step() ? statement.get<std::optional<T>>(0) : std::nullopt;
    }

    // Abandons the open transaction, if an error has not done so already.
    void rollBack() const;
    int64_t lastInsertedId() const;
    sqlite3* handle() const { return connection_.get(); }

private:
    struct Close {
        void operator()(sqlite3* connection) const;
    };
    std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace gpuscope::storage
