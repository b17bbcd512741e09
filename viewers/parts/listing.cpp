#include "viewers/parts/listing.h"

#include <QAction>
#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include "viewers/parts/text.h"

namespace gpuscope::viewers {
namespace {

constexpr qsizetype kMostColumns = 2000;
constexpr size_t kMostCopied = 200'000;

}  // namespace

Listing::Listing(const QString& name, std::function<void(const Link&)> follow) : follow_(std::move(follow)) {
    setObjectName(name);
    setAccessibleName(name);
    setFont(codeFont());
    viewport()->setMouseTracking(true);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    connect(addAction("Copy"), &QAction::triggered, [this] { copy(); });
}

void Listing::setContents(Contents contents) {
    contents_ = std::move(contents);
    contents_.count = std::min<size_t>(contents_.count, INT_MAX);
    if (!contents_.numberDigits) contents_.numberDigits = int(QString::number(contents_.count).size());
    current_ = awaited_ = std::nullopt;
    marked_.clear();
    widest_ = 0;
    verticalScrollBar()->setValue(0);
    updateRanges();
    viewport()->update();
}

ListedLine Listing::line(size_t index) const {
    ListedLine listed = contents_.at(index);
    listed.text = listed.text.left(kMostColumns).replace('\t', "  ").remove('\r');
    return listed;
}

void Listing::setCurrent(std::optional<size_t> line) {
    current_ = line < count() ? line : std::nullopt;
    if (current_) bringIntoSight(anchor_ = *current_);
    viewport()->update();
}

void Listing::mark(std::vector<uint32_t> lines) {
    marked_ = std::move(lines);
    std::ranges::sort(marked_);
    if (!marked_.empty()) bringIntoSight(marked_[0]);
    viewport()->update();
}

void Listing::scrollToTop(size_t line) {
    awaited_ = line;
    awaitsTop_ = true;
}

void Listing::bringIntoSight(size_t line) {
    awaited_ = visibleRegion().isEmpty() ? std::optional(line) : std::nullopt;
    awaitsTop_ = false;
    const int below = int(line) - verticalScrollBar()->value();
    const bool isNear = below == -1 || below == pageLines();
    if (below < 0 || below >= pageLines())
        verticalScrollBar()->setValue(int(line) - (isNear ? std::clamp(below, 0, pageLines() - 1) : pageLines() / 3));
}

bool Listing::find(const QString& text) {
    const size_t start = current_ ? *current_ + 1 : 0;
    for (size_t step = 0; step < count() && !text.isEmpty(); ++step) {
        const size_t index = (start + step) % count();
        const ListedLine listed = line(index);
        const qsizetype column = (listed.text + ' ' + listed.remark).indexOf(text, 0, Qt::CaseInsensitive);
        if (column >= 0) return pick(index, int(column), false), true;
    }
    return false;
}

qreal Listing::advance() const { return QFontMetricsF(font()).horizontalAdvance('0'); }

int Listing::numbersWidth() const { return int(contents_.numberDigits * advance()) + 10; }

qreal Listing::xOf(qsizetype column) const {
    return numbersWidth() + contents_.gutterWidth + 3 + qreal(column - horizontalScrollBar()->value()) * advance();
}

QPoint Listing::pointOf(size_t line, int column) const {
    return {int(xOf(column) + advance() / 2), (int(line) - verticalScrollBar()->value()) * lineHeight() + 6};
}

std::optional<size_t> Listing::lineAt(QPoint point) const {
    const auto index = size_t(std::max(verticalScrollBar()->value() + point.y() / lineHeight(), 0));
    return index < count() ? std::optional(index) : std::nullopt;
}

std::optional<Link> Listing::linkAt(QPoint point) const {
    const ListedLine listed = lineAt(point) ? line(*lineAt(point)) : ListedLine{};
    const auto isOn = [&](qsizetype begin, qsizetype length) {
        return point.x() >= xOf(begin) && point.x() < xOf(begin + length);
    };
    for (const LinkedSpan& span : listed.links)
        if (isOn(span.begin, span.length)) return span.link;
    return isOn(listed.remarkColumn(), listed.remark.size()) ? listed.link : std::nullopt;
}

void Listing::updateRanges() {
    verticalScrollBar()->setRange(0, std::max(int(count()) - pageLines(), 0));
    verticalScrollBar()->setPageStep(pageLines());
    const int columns = int((viewport()->width() - numbersWidth() - contents_.gutterWidth - 3) / advance());
    horizontalScrollBar()->setRange(0, std::max(int(widest_) - columns, 0));
    horizontalScrollBar()->setPageStep(columns);
}

void Listing::resizeEvent(QResizeEvent*) { updateRanges(); }

void Listing::paintEvent(QPaintEvent*) {
    if (awaited_) verticalScrollBar()->setValue(int(*std::exchange(awaited_, {})) - (awaitsTop_ ? 0 : pageLines() / 3));
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), colourOf(Tone::Base));
    const auto first = size_t(verticalScrollBar()->value());
    const qsizetype widest = widest_;
    for (size_t index = first; index < std::min(count(), first + size_t(pageLines()) + 1); ++index)
        paintLine(painter, index, int(index - first) * lineHeight());
    if (contents_.paintGutter)
        contents_.paintGutter(painter, {numbersWidth(), 0, contents_.gutterWidth, viewport()->height()}, first);
    if (widest != widest_) updateRanges();
}

void Listing::paintLine(QPainter& painter, size_t index, int top) {
    const ListedLine listed = line(index);
    widest_ = std::max(widest_, listed.remarkColumn() + listed.remark.size());
    const QRect whole(0, top, viewport()->width(), lineHeight());
    if (listed.wash) painter.fillRect(whole, colourOf(*listed.wash, 36));
    if (current_ && std::min(*current_, anchor_) <= index && index <= std::max(*current_, anchor_)) {
        painter.fillRect(whole, palette().highlight());
    } else if (std::ranges::binary_search(marked_, index)) {
        painter.fillRect(whole, colourOf(Tone::Accent, 40));
        painter.fillRect(0, top, 2, lineHeight(), colourOf(Tone::Accent));
    }
    painter.setPen(colourOf(Tone::Faint, 190));
    painter.drawText(QRect(0, top, numbersWidth() - 5, lineHeight()), Qt::AlignRight | Qt::AlignVCenter, listed.number);

    painter.setClipRect(whole.adjusted(numbersWidth() + contents_.gutterWidth, 0, 0, 0));
    for (const Span& box : listed.boxes) {
        const QRectF frame(xOf(box.begin) - 1, top, box.length * advance() + 1, lineHeight() - 1);
        painter.fillRect(frame, colourOf(box.tone, 50));
        painter.setPen(colourOf(box.tone, 170));
        painter.drawRect(frame);
    }
    const auto write = [&](qsizetype column, const QString& text, Tone tone) {
        painter.setPen(colourOf(tone));
        if (xOf(column) < whole.right()) painter.drawText(QPointF(xOf(column), top + 1 + fontMetrics().ascent()), text);
    };
    const qsizetype closing = listed.text.indexOf("*/");
    const qsizetype start = !listed.isInComment ? 0 : closing < 0 ? listed.text.size() : closing + 2;
    write(0, listed.text.left(start), Tone::Faint);
    // The links are written in their own tone, over blanks.
    QString plain = listed.text.leftJustified(listed.remarkColumn()) + listed.remark;
    for (const LinkedSpan& span : listed.links) {
        write(span.begin, plain.mid(span.begin, span.length), Tone::Accent);
        plain.replace(span.begin, span.length, QString(span.length, ' '));
    }
    for (const Span& span : listed.tones.empty() ? highlight(listed.text.mid(start), contents_.syntax) : listed.tones)
        write(start + span.begin, plain.mid(start + span.begin, span.length), span.tone);
    write(listed.remarkColumn(), plain.mid(listed.remarkColumn()), listed.link ? Tone::Accent : Tone::Faint);
    painter.setClipping(false);
}

void Listing::pick(size_t line, int column, bool extends) {
    const size_t anchor = extends && current_ ? anchor_ : line;
    setCurrent(line);
    anchor_ = anchor;
    if (onPick && !extends) onPick(line, column);
}

void Listing::mousePressEvent(QMouseEvent* event) {
    const std::optional<size_t> index = lineAt(event->pos());
    if (!index || event->button() != Qt::LeftButton) return event->ignore();
    if (onMargin && event->pos().x() < numbersWidth() + contents_.gutterWidth) return onMargin(*index);
    const std::optional<Link> link = linkAt(event->pos());
    pick(*index, int(std::floor((event->position().x() - xOf(0)) / advance())), event->modifiers() & Qt::ShiftModifier);
    if (link) follow_(*link);
}

void Listing::mouseMoveEvent(QMouseEvent* event) {
    viewport()->setCursor(linkAt(event->pos()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    if (event->buttons() & Qt::LeftButton && lineAt(event->pos())) pick(*lineAt(event->pos()), -1, true);
}

void Listing::mouseDoubleClickEvent(QMouseEvent* event) {
    if (onActivate && lineAt(event->pos())) onActivate(*lineAt(event->pos()));
}

void Listing::keyPressEvent(QKeyEvent* event) {
    if (count() == 0) return;
    const auto move = [&](int64_t by) {
        const int64_t from = current_ ? int64_t(*current_) : verticalScrollBar()->value();
        pick(size_t(std::clamp<int64_t>(from + by, 0, int64_t(count()) - 1)), -1,
             event->modifiers() & Qt::ShiftModifier);
    };
    if (event->matches(QKeySequence::Copy)) return copy();
    if (event->matches(QKeySequence::SelectAll)) {
        anchor_ = 0;
        current_ = count() - 1;
        return viewport()->update();
    }
    switch (event->key()) {
    case Qt::Key_Up: return move(-1);
    case Qt::Key_Down: return move(1);
    case Qt::Key_PageUp: return move(-pageLines());
    case Qt::Key_PageDown: return move(pageLines());
    case Qt::Key_Home: return move(-int64_t(count()));
    case Qt::Key_End: return move(int64_t(count()));
    case Qt::Key_Enter:
    case Qt::Key_Return:
        if (!current_) return;
        if (const ListedLine listed = line(*current_); listed.link || !listed.links.empty())
            return follow_(listed.link ? *listed.link : listed.links[0].link);
        return onActivate ? onActivate(*current_) : void();
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

bool Listing::viewportEvent(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !contents_.tipAt) return QAbstractScrollArea::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::optional<size_t> index = lineAt(help->pos());
    QToolTip::showText(help->globalPos(), index ? plainTip(contents_.tipAt(*index)) : QString(), this);
    return true;
}

void Listing::copy() const {
    if (!current_) return;
    const auto [first, last] = std::minmax(*current_, anchor_);
    const size_t copied = std::min(last - first + 1, kMostCopied);
    if (contents_.copy) return contents_.copy(first, copied);
    QString text;
    for (size_t index = first; index < first + copied; ++index) text += contents_.at(index).text + '\n';
    QGuiApplication::clipboard()->setText(text);
}

}  // namespace gpuscope::viewers
