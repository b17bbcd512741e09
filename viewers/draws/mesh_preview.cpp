#include "viewers/draws/mesh_preview.h"

#include <QKeyEvent>
#include <QPainter>
#include <cmath>

#include "viewers/parts/theme.h"

namespace gpuscope::viewers {

using namespace inspect;

MeshPreview::MeshPreview(Background& thread) : thread_(thread) {
    setObjectName("Mesh preview");
    setAccessibleName(objectName());
    setToolTip("Click to pick, drag to turn, and drag with Shift or the right button to move. The wheel zooms.");
    setFocusPolicy(Qt::StrongFocus);
    setContextMenuPolicy(Qt::PreventContextMenu);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void MeshPreview::setScene(std::shared_ptr<const MeshScene> scene) {
    scene_ = std::move(scene);
    frame_.reset();
    thread_.drop(this);
    isDrawing_ = false;
    select({}, {});
    redraw();
}

void MeshPreview::setCamera(const MeshCamera& camera) {
    camera_ = camera;
    redraw();
}

void MeshPreview::setSolid(bool isSolid) {
    isSolid_ = isSolid;
    redraw();
}

void MeshPreview::select(std::optional<size_t> row, std::optional<size_t> primitive) {
    row_ = row;
    primitive_ = primitive;
    update();
}

// A frame that is being drawn is not given up for a newer one, or a drag would never show any.
void MeshPreview::redraw() {
    if ((isStale_ = isDrawing_) || !scene_) return;
    isDrawing_ = true;
    const QSize pixels = (size() * devicePixelRatioF()).expandedTo({1, 1});
    const bool isDark = colourOf(Tone::Base).lightness() < 128;
    const MeshStyle style{isSolid_ && scene_->corners > 2 ? 0xffb9cbe6 : colourOf(Tone::Text).rgb(),
                          isDark ? 0xff2c3645 : 0xff46546a, isSolid_};
    const MeshProjection projection(*scene_, camera_, uint32_t(pixels.width()), uint32_t(pixels.height()));
    auto work = [this, scene = scene_, projection, style]() -> Background::Delivery {
        return [this, frame = std::make_shared<const MeshPicture>(drawMesh(*scene, projection, style))] {
            frame_ = frame;
            isDrawing_ = false;
            update();
            if (isStale_) redraw();
        };
    };
    thread_.request(this, work, [this](const std::string&) { isDrawing_ = false; });
}

std::optional<QPointF> MeshPreview::placeOf(size_t row) const {
    if (!frame_ || row >= scene_->points.size()) return std::nullopt;
    const Point3 eye = frame_->projection.toEye(scene_->points[row]);
    const ScreenPoint at = frame_->projection.toScreen(eye);
    if (!frame_->projection.isInFront(eye) || !(std::abs(at.x) + std::abs(at.y) < 1e6f)) return std::nullopt;
    return QPointF(at.x, at.y) / devicePixelRatioF();
}

void MeshPreview::paintLine(QPainter& painter, const Point3& from, const Point3& to) const {
    if (const auto ends = frame_->projection.lineBetween(from, to))
        painter.drawLine(QPointF((*ends)[0].x, (*ends)[0].y) / devicePixelRatioF(),
                         QPointF((*ends)[1].x, (*ends)[1].y) / devicePixelRatioF());
}

void MeshPreview::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.fillRect(rect(), colourOf(Tone::Base));
    if (!frame_) return;
    painter.setRenderHint(QPainter::Antialiasing);
    const bool areAxes = scene_->guides.size() == 3;
    for (size_t i = 0; i < scene_->guides.size(); ++i) {
        painter.setPen(areAxes ? colourOf(std::array{Tone::Bad, Tone::Good, Tone::Accent}[i])
                               : colourOf(Tone::Faint, 150));
        paintLine(painter, scene_->guides[i][0], scene_->guides[i][1]);
    }
    QImage image(reinterpret_cast<const uchar*>(frame_->colours.data()), int(frame_->projection.width),
                 int(frame_->projection.height), QImage::Format_ARGB32_Premultiplied);
    painter.drawImage(QRectF({}, QSizeF(image.size()) / devicePixelRatioF()), image);

    const QColor chosen(255, 130, 20);
    painter.setPen(QPen(chosen, 2));
    const auto rows = primitive_ ? scene_->rowsOf(*primitive_) : std::span<const uint32_t>();
    for (size_t i = 0; i < rows.size(); ++i)
        paintLine(painter, scene_->points[rows[i]], scene_->points[rows[(i + 1) % rows.size()]]);
    painter.setPen(QPen(Qt::black, 1));
    painter.setBrush(chosen);
    if (const auto place = row_ ? placeOf(*row_) : std::nullopt) painter.drawEllipse(*place, 4, 4);
}

void MeshPreview::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) redraw();
}

void MeshPreview::zoom(float factor, QPointF about) {
    factor = std::clamp(camera_.zoom * factor, 0.02f, 20000.0f) / camera_.zoom;
    const QPointF offset = (about - QRectF(rect()).center()) * devicePixelRatioF();
    camera_.panX = std::lerp(float(offset.x()), camera_.panX, factor);
    camera_.panY = std::lerp(float(offset.y()), camera_.panY, factor);
    camera_.zoom *= factor;
    redraw();
}

void MeshPreview::turn(QPointF by) {
    camera_.yaw += float(by.x()) / 120;
    camera_.pitch = std::clamp(camera_.pitch + float(by.y()) / 120, -1.57f, 1.57f);
    redraw();
}

void MeshPreview::wheelEvent(QWheelEvent* event) {
    zoom(std::pow(1.25f, float(event->angleDelta().y()) / 120), event->position());
}

void MeshPreview::mousePressEvent(QMouseEvent* event) {
    grabbedAt_ = event->position();
    wasDragged_ = false;
    if (event->button() > Qt::MiddleButton) event->ignore();
}

void MeshPreview::mouseMoveEvent(QMouseEvent* event) {
    const QPointF moved = event->position() - grabbedAt_;
    if (!(wasDragged_ |= moved.manhattanLength() > 4)) return;
    grabbedAt_ = event->position();
    if (event->buttons() == Qt::LeftButton && !event->modifiers()) return turn(moved);
    camera_.panX += float(moved.x() * devicePixelRatioF());
    camera_.panY += float(moved.y() * devicePixelRatioF());
    redraw();
}

void MeshPreview::mouseReleaseEvent(QMouseEvent* event) {
    const QPoint at = (event->position() * devicePixelRatioF()).toPoint();
    if (frame_ && !wasDragged_ && event->button() == Qt::LeftButton) onPick(frame_->pick(*scene_, at.x(), at.y()));
}

void MeshPreview::keyPressEvent(QKeyEvent* event) {
    switch (event->key()) {
    case Qt::Key_Left: return turn({-12, 0});
    case Qt::Key_Right: return turn({12, 0});
    case Qt::Key_Up: return turn({0, -12});
    case Qt::Key_Down: return turn({0, 12});
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(1.25f, QRectF(rect()).center());
    case Qt::Key_Minus: return zoom(0.8f, QRectF(rect()).center());
    case Qt::Key_0: return onReset();
    default: QWidget::keyPressEvent(event);
    }
}

}  // namespace gpuscope::viewers
