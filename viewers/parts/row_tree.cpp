#include "viewers/parts/row_tree.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

namespace gpuscope::viewers {
namespace {

constexpr size_t kFold = 1000, kMostCopied = 200'000;
constexpr int kPadding = 4, kDotWidth = 12;

// The rows in each range of a list that long; 1 when it needs no ranges.
size_t foldOf(size_t count) { return count <= 2 * kFold ? 1 : kFold * foldOf((count + kFold - 1) / kFold); }

Row rangeRow(const Rows& all, size_t first, size_t count) {
    const QString from = all.at(first).cells.at(0).text, to = all.at(first + count - 1).cells.at(0).text;
    // A plain table would otherwise open with no value in sight.
    const bool isOpen = first == 0 && all.at(0).children.count == 0;
    return {{{from.trimmed() + " to " + to.trimmed(), Tone::Faint}},
            {count, [all, first](size_t index) { return all.at(first + index); }},
            isOpen};
}

struct Node {
    Row row;
    Node* parent = nullptr;
    int place = 0;
    std::vector<std::unique_ptr<Node>> made;

    size_t fold() const { return foldOf(row.children.count); }
    size_t childCount() const { return (row.children.count + fold() - 1) / fold(); }

    Node* child(size_t index) {
        made.resize(childCount());
        if (made[index]) return made[index].get();
        const Rows& rows = row.children;
        const size_t first = index * fold();
        made[index] = std::make_unique<Node>(
            Node{fold() == 1 ? rows.at(index) : rangeRow(rows, first, std::min(fold(), rows.count - first)), this,
                 int(index)});
        return made[index].get();
    }
};

QString textOf(const Cell& cell) { return (cell.text + ' ' + cell.aside).trimmed(); }

// A line with tabs between the cells.
QString textOf(const Row& row) {
    QStringList cells;
    for (const Cell& cell : row.cells) cells += textOf(cell).replace('\n', ' ').replace('\t', ' ');
    while (!cells.isEmpty() && cells.back().isEmpty()) cells.pop_back();
    return cells.join('\t') + '\n';
}

const Row& rowOf(const QModelIndex& index) { return static_cast<Node*>(index.internalPointer())->row; }

const Cell& cellOf(const QModelIndex& index) {
    static const Cell empty;
    const std::vector<Cell>& cells = rowOf(index).cells;
    return size_t(index.column()) < cells.size() ? cells[size_t(index.column())] : empty;
}

void paintBits(QPainter& painter, const QRect& box, Bits bits) {
    const int step = std::clamp(box.width() / 32, 2, 6);
    for (int bit = 0; bit < 32; ++bit) {
        const bool isSet = bits.word >> bit & 1;
        const QColor colour =
            bits.mask >> bit & 1 ? colourOf(Tone::Accent, isSet ? 255 : 70) : colourOf(Tone::Line, 110);
        painter.fillRect(box.left() + (31 - bit) * step, box.top() + 4, step - (step > 2), box.height() - 8, colour);
    }
}

}  // namespace

Rows Rows::of(std::vector<Row> rows) {
    const auto kept = std::make_shared<std::vector<Row>>(std::move(rows));
    return {kept->size(), [kept](size_t index) { return (*kept)[index]; }};
}

class RowTree::Model : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    void reset(Rows rows) {
        beginResetModel();
        root_ = std::make_unique<Node>(Node{{.children = std::move(rows)}});
        endResetModel();
    }

    Node* nodeOf(const QModelIndex& index) const {
        return index.isValid() ? static_cast<Node*>(index.internalPointer()) : root_.get();
    }

    QModelIndex index(int row, int column, const QModelIndex& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, nodeOf(parent)->child(size_t(row)))
                                             : QModelIndex();
    }
    QModelIndex parent(const QModelIndex& index) const override {
        const Node* node = nodeOf(index)->parent;
        return node && node->parent ? createIndex(node->place, 0, node) : QModelIndex();
    }
    int rowCount(const QModelIndex& parent) const override {
        return parent.column() > 0 ? 0 : int(nodeOf(parent)->childCount());
    }
    int columnCount(const QModelIndex&) const override { return int(titles.size()); }
    QVariant headerData(int column, Qt::Orientation, int role) const override {
        return role == Qt::DisplayRole ? titles.value(column) : QVariant();
    }
    QVariant data(const QModelIndex& index, int role) const override {
        const QString text = textOf(cellOf(index));
        if (role == Qt::ToolTipRole) return plainTip((text + '\n' + rowOf(index).tip).trimmed());
        return role == Qt::DisplayRole ? text : QVariant();
    }

    QStringList titles;

private:
    std::unique_ptr<Node> root_ = std::make_unique<Node>();
};

class RowTree::Delegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex&) const override {
        return {60, option.fontMetrics.height() + 4};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const Cell& cell = cellOf(index);
        if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, option.palette.highlight());
        QRect box = option.rect.adjusted(kPadding, 0, -1, 0);
        if (cell.bits.mask) return paintBits(*painter, box, cell.bits);
        painter->save();
        painter->setFont(option.font);
        if (cell.dot) {
            painter->setRenderHint(QPainter::Antialiasing);
            painter->setPen(Qt::NoPen);
            painter->setBrush(colourOf(*cell.dot));
            painter->drawEllipse(QPointF(box.left() + 3, box.center().y() + 1), 3, 3);
            box.setLeft(box.left() + kDotWidth);
        }
        const auto write = [&](const QString& text, Tone tone) {
            if (text.isEmpty() || box.width() <= 0) return;
            // The end of a name often holds its index.
            const bool isName = index.column() == 0 && !text.contains(' ');
            const QString shown =
                option.fontMetrics.elidedText(text.left(400), isName ? Qt::ElideMiddle : Qt::ElideRight, box.width());
            painter->setPen(colourOf(tone));
            painter->drawText(box, Qt::AlignVCenter | Qt::TextSingleLine, shown);
            box.setLeft(box.left() + option.fontMetrics.horizontalAdvance(shown + ' '));
        };
        write(cell.text, cell.link && cell.tone == Tone::Text ? Tone::Accent : cell.tone);
        write(cell.aside, Tone::Faint);
        painter->restore();
    }
};

RowTree::RowTree(const QString& name, const std::vector<Column>& columns, std::function<void(const Link&)> follow)
    : model_(new Model(this)), follow_(std::move(follow)) {
    setObjectName(name);
    setAccessibleName(name);
    setModel(model_);
    setItemDelegate(new Delegate(this));
    setFont(codeFont());
    header()->setFont(smallFont());
    header()->setStretchLastSection(false);
    setUniformRowHeights(true);
    setIndentation(12);
    setMouseTracking(true);
    setSelectionMode(ExtendedSelection);
    setColumns(columns);
    connect(this, &QTreeView::expanded, [this](const QModelIndex& index) {
        if (!isQuiet_) opened_[pathOf(index)] = true;
        arrange(index);
    });
    connect(this, &QTreeView::collapsed, [this](const QModelIndex& index) { opened_[pathOf(index)] = false; });
    header()->setSectionsClickable(true);
    connect(header(), &QHeaderView::sectionClicked, [this](int column) {
        if (onHeaderClick) onHeaderClick(column);
    });
    setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(addAction("Copy"), &QAction::triggered, [this] { copy(); });
    connect(addAction("Select all"), &QAction::triggered, [this] { selectAll(); });
}

void RowTree::setColumns(const std::vector<Column>& columns) {
    model_->titles.clear();
    for (const Column& column : columns) model_->titles += column.title;
    model_->reset({});
    setHeaderHidden(model_->titles.join("").isEmpty());
    for (int i = 0; i < int(columns.size()); ++i) {
        const int width = columns[size_t(i)].width;
        header()->setSectionResizeMode(i, width ? QHeaderView::Interactive : QHeaderView::Stretch);
        if (width) setColumnWidth(i, width);
    }
}

void RowTree::setRows(Rows rows) {
    opened_.clear();
    replaceRows(std::move(rows));
    awaitedScroll_ = 0;
    verticalScrollBar()->setValue(0);
}

void RowTree::replaceRows(Rows rows) {
    const QScopedValueRollback quiet(isQuiet_, true);
    if (model_->rowCount({})) awaitedScroll_ = verticalScrollBar()->value();
    model_->reset(std::move(rows));
    arrange({});
}

void RowTree::updateGeometries() {
    QTreeView::updateGeometries();
    if (awaitedScroll_ && verticalScrollBar()->maximum())
        verticalScrollBar()->setValue(std::exchange(awaitedScroll_, 0));
}

void RowTree::fitColumn(int column, int widest) {
    constexpr int kMostMeasured = 200;
    int width = header()->fontMetrics().horizontalAdvance(model_->titles.value(column)), measured = 0;
    for (QModelIndex row = model_->index(0, 0, {}); row.isValid() && measured++ < kMostMeasured;
         row = indexBelow(row)) {
        if (rowOf(row).cells.size() == 1 && model_->titles.size() > 1) continue;
        const QModelIndex cell = row.siblingAtColumn(column);
        const int indent = column == 0 ? visualRect(cell).left() + (cellOf(cell).dot ? kDotWidth : 0) : 0;
        width = std::max(width, indent + fontMetrics().horizontalAdvance(cell.data().toString().left(200)));
    }
    setColumnWidth(column, std::min(width + 3 * kPadding, widest));
}

QString RowTree::pathOf(const QModelIndex& index) const {
    return index.isValid() ? pathOf(index.parent()) + '\n' + cellOf(index).text : QString();
}

void RowTree::arrange(const QModelIndex& parent) {
    const QScopedValueRollback quiet(isQuiet_, true);
    for (int place = 0; place < model_->rowCount(parent); ++place) {
        const QModelIndex index = model_->index(place, 0, parent);
        if (rowOf(index).cells.size() == 1 && model_->titles.size() > 1) setFirstColumnSpanned(place, parent, true);
        if (opened_.isEmpty() ? rowOf(index).isOpen : opened_.value(pathOf(index), rowOf(index).isOpen)) expand(index);
    }
}

void RowTree::reveal(const std::vector<size_t>& path) {
    const QScopedValueRollback quiet(isQuiet_, true);
    executeDelayedItemsLayout();
    QModelIndex index;
    for (size_t place : path) {
        for (size_t fold = 0; fold != 1; place %= fold) {
            fold = model_->nodeOf(index)->fold();
            if (index.isValid()) expand(index);
            index = model_->index(int(place / fold), 0, index);
            if (!index.isValid()) return;
        }
    }
    if (index == currentIndex().siblingAtColumn(0)) return;
    if (!viewport()->rect().contains(visualRect(index).center())) scrollTo(index, PositionAtCenter);
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void RowTree::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTreeView::currentChanged(current, previous);
    if (!isQuiet_ && onCurrent && current.isValid() && rowOf(current).key) onCurrent(*rowOf(current).key);
}

std::optional<Link> RowTree::linkAt(QPoint point) const {
    const QModelIndex index = indexAt(point);
    if (!index.isValid()) return std::nullopt;
    const int x = point.x() - visualRect(index).left();
    const bool isOnText = x >= 0 && x <= kPadding + kDotWidth + fontMetrics().horizontalAdvance(cellOf(index).text);
    return isOnText ? cellOf(index).link : std::nullopt;
}

void RowTree::mouseMoveEvent(QMouseEvent* event) {
    QTreeView::mouseMoveEvent(event);
    viewport()->setCursor(linkAt(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void RowTree::mouseReleaseEvent(QMouseEvent* event) {
    QTreeView::mouseReleaseEvent(event);
    const std::optional<Link> link = linkAt(event->pos());
    if (link && event->button() == Qt::LeftButton && !event->modifiers()) follow_(*link);
}

void RowTree::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) return copy();
    if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && currentIndex().isValid()) {
        for (const Cell& cell : rowOf(currentIndex()).cells)
            if (cell.link) return follow_(Link(*cell.link));
    }
    QTreeView::keyPressEvent(event);
}

// A range of a long list stands for its rows.
void RowTree::copy() const {
    QString text;
    size_t copied = 0;
    for (QModelIndex index = model_->index(0, 0, {}); index.isValid(); index = indexBelow(index)) {
        if (!selectionModel()->isSelected(index)) continue;
        const Row& row = rowOf(index);
        if (model_->nodeOf(index)->parent->fold() == 1) {
            text += textOf(row);
        } else if (!isExpanded(index)) {
            for (size_t i = 0; i < row.children.count && copied++ < kMostCopied; ++i)
                text += textOf(row.children.at(i));
        }
    }
    QGuiApplication::clipboard()->setText(text);
}

}  // namespace gpuscope::viewers
