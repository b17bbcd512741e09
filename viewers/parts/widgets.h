// Small widgets that many views are put together from.
#pragma once

#include <QWidget>
#include <functional>

#include "viewers/parts/link.h"
#include "viewers/parts/text.h"
#include "viewers/parts/theme.h"

class QBoxLayout;
class QComboBox;
class QLineEdit;
class QSplitter;
class QTabWidget;
class QToolButton;

namespace gpuscope::viewers {

// One line of plain text in several tones. What does not fit is cut short, and left to the tooltip.
class Caption : public QWidget {
public:
    struct Part {
        QString text;
        Tone tone = Tone::Faint;
        bool isBadge = false;
        std::optional<Link> link;
        std::optional<QColor> swatch;  // A square before the text.
    };

    explicit Caption(std::vector<Part> parts = {});

    void show(std::vector<Part> parts);
    QString text() const;
    // Of the first part that starts with the text; empty where none is in sight.
    QRect boxOf(const QString& text) const;

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

    Follow follow;
    std::function<void()> onClick;  // Anywhere but on a link.

protected:
    void paintEvent(QPaintEvent*) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    std::vector<QRect> boxes() const;
    std::optional<Link> linkAt(QPoint point) const;

    std::vector<Part> parts_;
};

// A widget that is nothing but a drawing.
class Drawing : public QWidget {
public:
    explicit Drawing(std::function<void(QPainter&, const QRect&)> paint) : paint_(std::move(paint)) {}

protected:
    void paintEvent(QPaintEvent*) override;

private:
    std::function<void(QPainter&, const QRect&)> paint_;
};

// The makers give each control its `name` as tooltip, accessible name and object name. Only the user's own changes
// call `act`.
QToolButton* makeButton(const QString& caption, const QString& name, std::function<void()> act);
QToolButton* makeToggle(const QString& caption, const QString& name, bool on, std::function<void()> act);
QComboBox* makeChoice(const QStringList& choices, const QString& name, std::function<void()> act);
// Return calls `act`.
QLineEdit* makeEntry(const QString& name, std::function<void()> act);

// A strip of controls; a null one is a gap that takes the spare room.
QWidget* makeBar(std::initializer_list<QWidget*> controls);
// One above the other. Those that can expand take the spare room.
QWidget* makeStack(std::initializer_list<QWidget*> widgets);
QTabWidget* makeTabs(const QString& name, std::initializer_list<std::pair<QWidget*, const char*>> pages);
QSplitter* makeSplit(Qt::Orientation orientation, std::initializer_list<std::pair<QWidget*, int>> shares);

}  // namespace gpuscope::viewers
