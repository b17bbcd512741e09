// Lines of code in a fixed-width font. Only those in sight are ever asked for, so their number does not matter.
#pragma once

#include <QAbstractScrollArea>
#include <functional>
#include <optional>

#include "viewers/parts/link.h"
#include "viewers/parts/syntax.h"

namespace gpuscope::viewers {

struct LinkedSpan {
    int begin = 0;  // Columns of the remark count from the start of the text too: see ListedLine::remarkColumn().
    int length = 0;
    Link link;
};

struct ListedLine {
    QString number;  // In the margin.
    QString text;
    QString remark;            // After the text.
    std::optional<Link> link;  // Of the remark.
    std::optional<Tone> wash;  // Behind the whole line.
    std::vector<Span> boxes;   // Parts of the text to frame.
    bool isInComment = false;  // One that an earlier line opened.
    std::vector<Span> tones;   // In place of the syntax's.
    std::vector<LinkedSpan> links;

    int remarkColumn() const { return int(text.size()) + 2; }
};

class Listing : public QAbstractScrollArea {
public:
    struct Contents {
        size_t count = 0;
        std::function<ListedLine(size_t line)> at;
        Syntax syntax = Syntax::Plain;
        int numberDigits = 0;  // 0: as many as `count` has.
        // Between the numbers and the text, for the lines from `first` on.
        int gutterWidth = 0;
        std::function<void(QPainter& painter, const QRect& gutter, size_t first)> paintGutter;
        std::function<QString(size_t line)> tipAt;
        // Puts lines on the clipboard, where `at` cannot give them all at once.
        std::function<void(size_t first, size_t count)> copy;
    };

    Listing(const QString& name, std::function<void(const Link&)> follow);

    void setContents(Contents contents);
    size_t count() const { return contents_.count; }
    ListedLine line(size_t index) const;

    std::optional<size_t> current() const { return current_; }
    // Neither tells onPick. Both bring the first line into sight.
    void setCurrent(std::optional<size_t> line);
    void mark(std::vector<uint32_t> lines);
    void scrollToTop(size_t line);
    const std::vector<uint32_t>& marked() const { return marked_; }

    // Picks the next line that has the text, going round at the end. False when none has.
    bool find(const QString& text);

    int lineHeight() const { return fontMetrics().height() + 2; }
    // In the viewport.
    QPoint pointOf(size_t line, int column) const;

    // The user chose a line; the column is negative when no character was meant.
    std::function<void(size_t line, int column)> onPick;
    std::function<void(size_t line)> onActivate;
    std::function<void(size_t line)> onMargin;  // A click on its number or in its gutter.

protected:
    void paintEvent(QPaintEvent*) override;
    void resizeEvent(QResizeEvent*) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    qreal advance() const;
    int numbersWidth() const;
    qreal xOf(qsizetype column) const;
    int pageLines() const { return std::max(viewport()->height() / lineHeight(), 1); }
    std::optional<size_t> lineAt(QPoint point) const;
    std::optional<Link> linkAt(QPoint point) const;
    void paintLine(QPainter& painter, size_t index, int top);
    void updateRanges();
    void bringIntoSight(size_t line);
    void pick(size_t line, int column, bool extends);
    void copy() const;

    Contents contents_;
    std::function<void(const Link&)> follow_;
    std::optional<size_t> current_;
    size_t anchor_ = 0;
    std::vector<uint32_t> marked_;   // Sorted.
    std::optional<size_t> awaited_;  // To bring into sight once there is a size.
    bool awaitsTop_ = false;
    qsizetype widest_ = 0;  // Of the lines seen so far, in columns.
};

}  // namespace gpuscope::viewers
