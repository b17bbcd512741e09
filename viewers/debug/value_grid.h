// Values in rows and columns under headings that stay in sight. Only the cells in sight are ever asked for.
#pragma once

#include <QAbstractScrollArea>
#include <functional>
#include <optional>

class QComboBox;

namespace gpuscope::viewers {

struct GridCell {
    QString text;
    bool hasChanged = false;
    bool isFaint = false;
    bool isPickedOut = false;
};

// A point is a column and a row.
class ValueGrid : public QAbstractScrollArea {
public:
    struct Contents {
        int rows = 0, columns = 0;
        int headingLetters = 4, cellLetters = 8;
        std::function<GridCell(QPoint cell)> at;
        std::function<GridCell(int row)> rowHeading;
        std::function<GridCell(int column)> columnHeading;  // May be unset.
        std::function<QString(QPoint cell)> tipAt;
    };

    explicit ValueGrid(const QString& name);

    // It stays where it was scrolled to.
    void setContents(Contents contents);
    GridCell cellAt(QPoint cell) const { return contents_.at(cell); }
    std::optional<QPoint> current() const { return current_; }
    void setCurrent(std::optional<QPoint> cell);
    void bringIntoSight(std::optional<int> column, std::optional<int> row);
    // How many cells of that many letters fit beside a heading.
    int columnsThatFit(int headingLetters, int cellLetters) const;
    // In the viewport. Column -1 and row -1 are the headings.
    QRect boxOf(QPoint cell) const;

    std::function<void(QPoint cell)> onPick;
    std::function<void(QPoint cell)> onActivate;
    std::function<void()> onResize;

protected:
    void paintEvent(QPaintEvent*) override;
    void resizeEvent(QResizeEvent*) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    int widthOf(int letters) const;
    int rowHeight() const { return fontMetrics().height() + 2; }
    QPoint corner() const { return {widthOf(contents_.headingLetters), contents_.columnHeading ? rowHeight() : 0}; }
    QSize page() const;
    std::optional<QPoint> cellUnder(QPoint point) const;
    void updateRanges();
    void pick(QPoint cell);
    void copyRow() const;

    Contents contents_;
    std::optional<QPoint> current_;
    std::optional<int> awaitedColumn_, awaitedRow_;  // To bring into sight once the size is settled.
};

// Of decode::debug::numberFormats(), by their index.
QComboBox* makeFormatChoice(const QString& name, std::function<void()> act);

}  // namespace gpuscope::viewers
