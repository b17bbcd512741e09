// A picture to zoom and pan, with grids and marks. A frame costs its own pixels, whatever the picture's size.
#pragma once

#include <QImage>
#include <QWidget>
#include <functional>
#include <memory>
#include <optional>

#include "inspect/image/image_file.h"

namespace gpuscope::viewers {

// A picture and its halvings. Making one takes time, and belongs on a background thread.
class Pyramid {
public:
    Pyramid(inspect::Rgba8Image picture, bool bottomUp);

    QSize size() const { return {int(levels_[0].width), int(levels_[0].height)}; }
    bool bottomUp() const { return bottomUp_; }
    // The smallest that still has a pixel for each of the screen's, and how often it was halved.
    std::pair<const inspect::Rgba8Image&, int> levelFor(double scale) const;
    QImage thumbnail(QSize within) const;

private:
    std::vector<inspect::Rgba8Image> levels_;
    bool bottomUp_;
};

// All points and rectangles are in the picture's own pixels, where row 0 is its first.
class Canvas : public QWidget {
public:
    struct Marks {
        std::optional<QRect> spot;
        std::vector<QRect> related;
    };

    explicit Canvas(const QString& name);

    // Keeps the zoom if the size is the same.
    void setPicture(std::shared_ptr<const Pyramid> picture);
    const std::shared_ptr<const Pyramid>& picture() const { return picture_; }
    // An empty size draws none.
    void setGrids(QSize fine, QSize coarse);
    void setMarks(Marks marks);
    const Marks& marks() const { return marks_; }

    void fit();
    void zoom(double factor, QPointF about);
    double scale() const { return scale_; }
    void bringIntoSight(QPoint pixel);
    // They then zoom and pan as one.
    static void keepInStep(const std::vector<Canvas*>& canvases);
    QRectF toScreen(const QRectF& pixels) const;

    std::function<void(std::optional<QPoint> pixel)> onHover;
    std::function<void(QPoint pixel)> onClick;
    std::function<void(QPoint pixel)> onDoubleClick;  // With none, a double click fits the picture.

protected:
    void paintEvent(QPaintEvent*) override;
    void resizeEvent(QResizeEvent*) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent*) override;

private:
    std::optional<QPoint> pixelAt(QPointF point) const;
    void moved();
    void sample();
    void paintGrid(QPainter& painter, QSize cell, const QColor& colour) const;
    void paintMarks(QPainter& painter) const;

    std::shared_ptr<const Pyramid> picture_;
    QSize fine_, coarse_;
    Marks marks_;
    double scale_ = 1;
    QPointF corner_;  // Of the picture, on the screen.
    bool fits_ = true;
    QPointF grabbedAt_;
    bool wasDragged_ = false;
    QImage frame_;
    std::vector<Canvas*> inStep_;
};

}  // namespace gpuscope::viewers
