// A tree or table whose rows are made only when they are looked at, with links, bit diagrams and copying.
#pragma once

#include <QTreeView>
#include <functional>
#include <optional>

#include "viewers/parts/link.h"
#include "viewers/parts/text.h"
#include "viewers/parts/theme.h"

namespace gpuscope::viewers {

// Draws a word's 32 bits, with those of `mask` picked out.
struct Bits {
    uint32_t word = 0;
    uint32_t mask = 0;
};

struct Cell {
    QString text;
    Tone tone = Tone::Text;
    std::optional<Link> link;
    QString aside;  // Follows the text, faintly.
    std::optional<Tone> dot;
    Bits bits;
};

struct Row;

struct Rows {
    size_t count = 0;
    std::function<Row(size_t index)> at;

    static Rows of(std::vector<Row> rows);
};

struct Row {
    std::vector<Cell> cells;  // One alone spans all columns.
    Rows children;
    bool isOpen = false;  // At first.
    QString tip;
    std::optional<uint64_t> key;  // What onCurrent is told.
};

class RowTree : public QTreeView {
public:
    struct Column {
        QString title;
        int width = 0;  // 0 takes the room that is left.
    };

    RowTree(const QString& name, const std::vector<Column>& columns, std::function<void(const Link&)> follow);

    void setColumns(const std::vector<Column>& columns);
    // Long lists are folded into ranges of a thousand, so that no step costs more than that.
    void setRows(Rows rows);
    // As setRows, but rows of the same name stay open or shut, and the view stays where it was scrolled to.
    void replaceRows(Rows rows);
    // Widens or narrows a column to the rows in sight, up to a limit.
    void fitColumn(int column, int widest);
    // Selects the row at this path, without telling onCurrent. An empty path selects none.
    void reveal(const std::vector<size_t>& path);

    std::function<void(uint64_t key)> onCurrent;
    std::function<void(int column)> onHeaderClick;

protected:
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void updateGeometries() override;
    void keyPressEvent(QKeyEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;

private:
    class Model;
    class Delegate;

    void arrange(const QModelIndex& parent);
    std::optional<Link> linkAt(QPoint point) const;
    void copy() const;
    QString pathOf(const QModelIndex& index) const;

    Model* model_;
    std::function<void(const Link&)> follow_;
    bool isQuiet_ = false;
    QHash<QString, bool> opened_;  // What the user opened or shut, by pathOf().
    int awaitedScroll_ = 0;
};

}  // namespace gpuscope::viewers
