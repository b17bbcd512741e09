// Queries on the capture's own tables.
#include <QComboBox>
#include <QLineEdit>

#include "inspect/session/sql.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

constexpr size_t kMostCells = 200'000;
constexpr size_t kLongestText = 1000;

constexpr std::pair<const char*, const char*> kExamples[] = {
    {"Events",
     "SELECT e.id AS event, call, kind, name, frame FROM events e JOIN functions f ON f.id = function LIMIT 100"},
    {"Draws in each frame",
     "SELECT frame, count(*) AS draws, min(id) AS event FROM events WHERE kind = 'draw' GROUP BY frame"},
    {"Objects", "SELECT kind, name, label, call FROM resources"},
    {"The tables", "SELECT name, sql FROM sqlite_schema WHERE type = 'table'"},
};

Cell cellOf(const inspect::SqlValue& value, const std::string& column) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
        if (column == "event" || column == "call")
            return {QString::number(*number), Tone::Text,
                    Link{column == "event" ? Link::To::Event : Link::To::Call, uint64_t(*number)}};
        return {QString::number(*number), Tone::Number};
    }
    if (const auto* number = std::get_if<double>(&value)) return {formatted("{}", *number), Tone::Number};
    if (const auto* text = std::get_if<std::string_view>(&value)) return {toQt(text->substr(0, kLongestText))};
    const auto* bytes = std::get_if<storage::Bytes>(&value);
    return {bytes ? sizeText(bytes->size()) : "NULL", Tone::Faint};
}

class SqlPane : public Pane {
public:
    explicit SqlPane(Context& context) : Pane(context, "SQL") {
        query_->setFont(codeFont());
        query_->setText(kExamples[0].second);
        for (const auto& example : kExamples) examples_->addItem(example.first, example.second);
        slot_->setObjectName("Answer");
        table_->setRootIsDecorated(false);
        slot_->explain("Press Return to run the query. Columns named event and call become links.");
        setContent(makeStack({makeBar({query_, examples_}), slot_}));
        setOrigin("recorded", "the capture's tables, which a query cannot change");
        showContent();
    }

    void showNothing(const QString&) override {}

private:
    void run() {
        auto work = [this, sql = query_->text().toStdString()]() -> Background::Delivery {
            inspect::SqlQuery query(context_.path, sql, [this] { return queries_.keepsGoing(); });
            const std::vector<std::string>& names = query.columns();
            std::vector<RowTree::Column> columns;
            for (const std::string& name : names)
                columns.push_back({toQt(name), &name == &names.back() && names.size() < 7 ? 0 : 150});
            std::vector<Row> rows;
            bool hasMore = true;
            for (std::vector<inspect::SqlValue> values;
                 (hasMore = query.next(values)) && rows.size() * names.size() < kMostCells;) {
                Row& row = rows.emplace_back();
                for (size_t i = 0; i < values.size(); ++i) row.cells.push_back(cellOf(values[i], names[i]));
            }
            return [this, columns, found = Rows::of(std::move(rows)), hasMore] {
                table_->setColumns(columns);
                table_->setRows(found);
                table_->setRootIsDecorated(size_t(table_->model()->rowCount()) < found.count);
                for (int column = 0; column + 1 < int(columns.size()); ++column) table_->fitColumn(column, 400);
                setOrigin("recorded", (hasMore ? "only the first " : "") + counted(found.count, "row"));
                slot_->showContent();
            };
        };
        queries_.request(this, work, [this](const std::string& reason) { slot_->explain(sentence(reason)); });
    }

    Background& queries_ = context_.addThread("Querying").background();
    QComboBox* examples_ = makeChoice({}, "Example queries", [this] {
        query_->setText(examples_->currentData().toString());
        run();
    });
    QLineEdit* query_ = makeEntry("Query", [this] { run(); });
    RowTree* table_ = new RowTree("Result", {}, context_.follow);
    Slot* slot_ = new Slot(table_);
};

const Docked<SqlPane> kDocked{{FileKind::Capture, Quarter::Code, 6}};

}  // namespace
}  // namespace gpuscope::viewers
