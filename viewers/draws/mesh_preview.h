// A mesh to turn, zoom and pick from. Its frames are drawn on another thread, with no GPU.
#pragma once

#include <QWidget>
#include <memory>

#include "inspect/draws/mesh_picture.h"
#include "viewers/parts/background.h"

namespace gpuscope::viewers {

class MeshPreview : public QWidget {
public:
    using Pick = inspect::MeshPicture::Pick;

    explicit MeshPreview(Background& thread);

    // It keeps the camera, and drops the selection.
    void setScene(std::shared_ptr<const inspect::MeshScene> scene);
    const std::shared_ptr<const inspect::MeshScene>& scene() const { return scene_; }
    void setCamera(const inspect::MeshCamera& camera);
    void setSolid(bool isSolid);
    // A row may be in no primitive.
    void select(std::optional<size_t> row, std::optional<size_t> primitive);
    // Where the frame that is shown has a row, if it is in front of the camera.
    std::optional<QPointF> placeOf(size_t row) const;

    std::function<void(std::optional<Pick>)> onPick;
    std::function<void()> onReset;

protected:
    void paintEvent(QPaintEvent*) override;
    void resizeEvent(QResizeEvent*) override { redraw(); }
    void changeEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent*) override { onReset(); }
    void keyPressEvent(QKeyEvent* event) override;

private:
    void redraw();
    void zoom(float factor, QPointF about);
    void turn(QPointF by);
    void paintLine(QPainter& painter, const inspect::Point3& from, const inspect::Point3& to) const;

    Background& thread_;
    std::shared_ptr<const inspect::MeshScene> scene_;
    std::shared_ptr<const inspect::MeshPicture> frame_;  // Of that scene, in the screen's own pixels.
    inspect::MeshCamera camera_;
    bool isSolid_ = true;
    bool isDrawing_ = false, isStale_ = false;
    std::optional<size_t> row_, primitive_;
    QPointF grabbedAt_;
    bool wasDragged_ = false;
};

}  // namespace gpuscope::viewers
