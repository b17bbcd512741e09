#include "viewers/debug/value_grid.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "decode/debug/numbers.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {

constexpr int kPadding = 4;

ValueGrid::ValueGrid(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setFont(codeFont());
    setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(addAction("Copy the row"), &QAction::triggered, [this] { copyRow(); });
}

void ValueGrid::setContents(Contents contents) {
    contents_ = std::move(contents);
    if (current_ && !QRect(0, 0, contents_.columns, contents_.rows).contains(*current_)) current_.reset();
    updateRanges();
    viewport()->update();
}

void ValueGrid::setCurrent(std::optional<QPoint> cell) {
    current_ = cell;
    if (cell) bringIntoSight(cell->x(), cell->y());
    viewport()->update();
}

void ValueGrid::bringIntoSight(std::optional<int> column, std::optional<int> row) {
    const auto scroll = [](QScrollBar* bar, int wanted) {
        const int beyond = wanted - bar->value();
        if (beyond >= 0 && beyond < bar->pageStep()) return;
        bar->setValue(wanted - (beyond == -1 ? 0 : beyond == bar->pageStep() ? beyond - 1 : bar->pageStep() / 2));
    };
    if (visibleRegion().isEmpty()) {
        awaitedColumn_ = column ? column : awaitedColumn_;
        awaitedRow_ = row ? row : awaitedRow_;
        return;
    }
    if (column) scroll(horizontalScrollBar(), *column);
    if (row) scroll(verticalScrollBar(), *row);
}

int ValueGrid::widthOf(int letters) const {
    return int(letters * QFontMetricsF(font()).horizontalAdvance('0')) + 2 * kPadding + 1;
}

int ValueGrid::columnsThatFit(int headingLetters, int cellLetters) const {
    return std::max(
        (width() - verticalScrollBar()->sizeHint().width() - widthOf(headingLetters)) / widthOf(cellLetters), 1);
}

QSize ValueGrid::page() const {
    return {std::max((viewport()->width() - corner().x()) / widthOf(contents_.cellLetters), 1),
            std::max((viewport()->height() - corner().y()) / rowHeight(), 1)};
}

QRect ValueGrid::boxOf(QPoint cell) const {
    const int width = widthOf(contents_.cellLetters);
    return {cell.x() < 0 ? 0 : corner().x() + (cell.x() - horizontalScrollBar()->value()) * width,
            cell.y() < 0 ? 0 : corner().y() + (cell.y() - verticalScrollBar()->value()) * rowHeight(),
            cell.x() < 0 ? corner().x() : width, rowHeight()};
}

std::optional<QPoint> ValueGrid::cellUnder(QPoint point) const {
    point -= corner();
    const QPoint cell(point.x() < 0 ? -1 : horizontalScrollBar()->value() + point.x() / widthOf(contents_.cellLetters),
                      point.y() < 0 ? -1 : verticalScrollBar()->value() + point.y() / rowHeight());
    return cell.x() < contents_.columns && cell.y() < contents_.rows ? std::optional(cell) : std::nullopt;
}

void ValueGrid::updateRanges() {
    horizontalScrollBar()->setRange(0, std::max(contents_.columns - page().width(), 0));
    horizontalScrollBar()->setPageStep(page().width());
    verticalScrollBar()->setRange(0, std::max(contents_.rows - page().height(), 0));
    verticalScrollBar()->setPageStep(page().height());
}

void ValueGrid::resizeEvent(QResizeEvent*) {
    if (onResize) onResize();
    updateRanges();
}

void ValueGrid::paintEvent(QPaintEvent*) {
    bringIntoSight(std::exchange(awaitedColumn_, {}), std::exchange(awaitedRow_, {}));
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colourOf(Tone::Base));
    const auto paint = [&](QPoint place, const GridCell& cell) {
        const QRect box = boxOf(place);
        const bool isHeading = place.x() < 0 || place.y() < 0;
        if (cell.isPickedOut) painter.fillRect(box, colourOf(Tone::Accent, 36));
        if (cell.hasChanged && !isHeading) painter.fillRect(box.adjusted(1, 1, -1, -1), colourOf(Tone::Changed, 44));
        painter.setPen(cell.hasChanged                 ? colourOf(Tone::Changed)
                       : cell.isFaint                  ? colourOf(Tone::Faint, 130)
                       : isHeading && cell.isPickedOut ? colourOf(Tone::Accent)
                                                       : colourOf(isHeading ? Tone::Faint : Tone::Text));
        painter.drawText(box.adjusted(kPadding, 0, -kPadding, 0),
                         Qt::AlignVCenter | (place.x() < 0 ? Qt::AlignLeft : Qt::AlignRight),
                         fontMetrics().elidedText(cell.text, Qt::ElideMiddle, box.width() - kPadding));
        painter.setPen(colourOf(Tone::Accent));
        if (place == current_) painter.drawRect(box.adjusted(0, 0, -1, -1));
    };
    const QPoint first(horizontalScrollBar()->value(), verticalScrollBar()->value());
    const int endColumn = std::min(first.x() + page().width() + 1, contents_.columns);
    for (int column = first.x(); column < endColumn && contents_.columnHeading; ++column)
        paint({column, -1}, contents_.columnHeading(column));
    for (int row = first.y(); row - first.y() <= page().height() && row < contents_.rows; ++row) {
        paint({-1, row}, contents_.rowHeading(row));
        for (int column = first.x(); column < endColumn; ++column) paint({column, row}, contents_.at({column, row}));
    }
    painter.setPen(colourOf(Tone::Line));
    if (contents_.rows) painter.drawLine(corner().x() - 1, 0, corner().x() - 1, height());
    painter.drawLine(0, corner().y() - 1, width(), corner().y() - 1);
}

// A heading leaves the other half of the choice as it was.
void ValueGrid::pick(QPoint cell) {
    if (cell.x() >= 0 && cell.y() >= 0) setCurrent(cell);
    if (onPick) onPick(cell);
}

void ValueGrid::mousePressEvent(QMouseEvent* event) {
    if (const std::optional<QPoint> cell = cellUnder(event->pos())) pick(*cell);
}

void ValueGrid::mouseDoubleClickEvent(QMouseEvent* event) {
    if (onActivate && current_ && cellUnder(event->pos()) == current_) onActivate(*current_);
}

void ValueGrid::keyPressEvent(QKeyEvent* event) {
    const auto move = [&](int across, int down) {
        const QPoint to = current_ ? *current_ + QPoint(across, down) : QPoint();
        if (contents_.rows)
            pick({std::clamp(to.x(), 0, contents_.columns - 1), std::clamp(to.y(), 0, contents_.rows - 1)});
    };
    if (event->matches(QKeySequence::Copy)) return copyRow();
    switch (event->key()) {
    case Qt::Key_Left: return move(-1, 0);
    case Qt::Key_Right: return move(1, 0);
    case Qt::Key_Up: return move(0, -1);
    case Qt::Key_Down: return move(0, 1);
    case Qt::Key_Return: return onActivate && current_ ? onActivate(*current_) : void();
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

bool ValueGrid::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !contents_.tipAt) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QPoint cell = cellUnder(help->pos()).value_or(QPoint(-1, -1));
    QToolTip::showText(help->globalPos(), cell.x() < 0 || cell.y() < 0 ? QString() : plainTip(contents_.tipAt(cell)),
                       this);
    return true;
}

void ValueGrid::copyRow() const {
    if (!current_) return;
    QStringList texts{contents_.rowHeading(current_->y()).text};
    for (int column = 0; column < contents_.columns; ++column) texts += contents_.at({column, current_->y()}).text;
    QGuiApplication::clipboard()->setText(texts.join('\t'));
}

QComboBox* makeFormatChoice(const QString& name, std::function<void()> act) {
    QStringList names;
    for (const decode::debug::NumberFormat& format : decode::debug::numberFormats()) names += toQt(format.name);
    return makeChoice(names, name, std::move(act));
}

}  // namespace gpuscope::viewers
