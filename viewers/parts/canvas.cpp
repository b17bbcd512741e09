#include "viewers/parts/canvas.h"

#include <QKeyEvent>
#include <QPainter>
#include <cmath>

#include "viewers/parts/theme.h"

namespace gpuscope::viewers {
namespace {

using inspect::Rgba8Image;

constexpr double kLargestScale = 256;

Rgba8Image halved(const Rgba8Image& from) {
    Rgba8Image to{(from.width + 1) / 2, (from.height + 1) / 2};
    to.bytes.resize(size_t{to.width} * to.height * 4);
    std::byte* out = to.bytes.data();
    for (size_t y = 0; y < from.height; y += 2) {
        const std::byte* upper = &from.bytes[y * from.width * 4];
        const std::byte* lower = y + 1 < from.height ? upper + size_t{from.width} * 4 : upper;
        for (size_t x = 0; x < from.width; x += 2) {
            const size_t next = x + 1 < from.width ? 4 : 0;
            for (size_t at = 4 * x; at < 4 * x + 4; ++at)
                *out++ = std::byte(
                    (int(upper[at]) + int(upper[at + next]) + int(lower[at]) + int(lower[at + next]) + 2) / 4);
        }
    }
    return to;
}

QRgb over(const std::byte* pixel, QRgb behind) {
    const int alpha = int(pixel[3]);
    if (alpha == 255) return qRgb(int(pixel[0]), int(pixel[1]), int(pixel[2]));
    const auto mix = [&](int channel, int back) { return (int(pixel[channel]) * alpha + back * (255 - alpha)) / 255; };
    return qRgb(mix(0, qRed(behind)), mix(1, qGreen(behind)), mix(2, qBlue(behind)));
}

}  // namespace

Pyramid::Pyramid(Rgba8Image picture, bool bottomUp) : bottomUp_(bottomUp) {
    levels_.push_back(std::move(picture));
    while (std::max(levels_.back().width, levels_.back().height) > 64) levels_.push_back(halved(levels_.back()));
}

std::pair<const Rgba8Image&, int> Pyramid::levelFor(double scale) const {
    const int level = std::clamp(int(-std::log2(scale)), 0, int(levels_.size()) - 1);
    return {levels_[size_t(level)], level};
}

QImage Pyramid::thumbnail(QSize within) const {
    const QSize fitted = size().scaled(within, Qt::KeepAspectRatio).expandedTo({1, 1});
    const Rgba8Image& level = levelFor(double(fitted.width()) / size().width()).first;
    const QImage image(reinterpret_cast<const uchar*>(level.bytes.data()), int(level.width), int(level.height),
                       QImage::Format_RGBA8888);
    const auto mode = image.width() > fitted.width() ? Qt::SmoothTransformation : Qt::FastTransformation;
    return image.scaled(fitted, Qt::IgnoreAspectRatio, mode).mirrored(false, bottomUp_).copy();
}

Canvas::Canvas(const QString& name) {
    setObjectName(name);
    setAccessibleName(name);
    setMouseTracking(true);
    setCursor(Qt::CrossCursor);
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Canvas::setPicture(std::shared_ptr<const Pyramid> picture) {
    const bool isAlike = picture && picture_ && picture->size() == picture_->size();
    picture_ = std::move(picture);
    isAlike ? update() : fit();
}

void Canvas::setGrids(QSize fine, QSize coarse) {
    fine_ = fine;
    coarse_ = coarse;
    update();
}

void Canvas::setMarks(Marks marks) {
    marks_ = std::move(marks);
    update();
}

void Canvas::fit() {
    fits_ = true;
    update();
    if (!picture_) return;
    const QSizeF room = QSizeF(size() - QSize(8, 8)).expandedTo({1, 1}), pixels = picture_->size();
    scale_ = std::min({room.width() / pixels.width(), room.height() / pixels.height(), kLargestScale});
    corner_ = QPointF(width() - pixels.width() * scale_, height() - pixels.height() * scale_) / 2;
}

void Canvas::zoom(double factor, QPointF about) {
    if (!picture_) return;
    const double smallest = std::min(16.0 / std::max(picture_->size().width(), picture_->size().height()), 1.0);
    const double scale = std::clamp(scale_ * factor, smallest, kLargestScale);
    corner_ = about - (about - corner_) * (scale / scale_);
    scale_ = scale;
    fits_ = false;
    moved();
}

void Canvas::keepInStep(const std::vector<Canvas*>& canvases) {
    for (Canvas* canvas : canvases) canvas->inStep_ = canvases;
}

void Canvas::moved() {
    update();
    for (Canvas* other : inStep_) {
        other->scale_ = scale_;
        other->corner_ = corner_;
        other->fits_ = fits_;
        fits_ ? other->fit() : other->update();
    }
}

void Canvas::bringIntoSight(QPoint pixel) {
    const QPointF at = toScreen(QRect(pixel, pixel)).center();
    if (!fits_ && !QRectF(rect()).contains(at)) corner_ += rect().center() - at;
    moved();
}

QRectF Canvas::toScreen(const QRectF& pixels) const {
    const qreal top = picture_ && picture_->bottomUp() ? picture_->size().height() - pixels.bottom() : pixels.top();
    return {corner_ + QPointF(pixels.left(), top) * scale_, pixels.size() * scale_};
}

std::optional<QPoint> Canvas::pixelAt(QPointF point) const {
    if (!picture_) return std::nullopt;
    const QPointF at = (point - corner_) / scale_;
    const QSize size = picture_->size();
    if (at.x() < 0 || at.y() < 0 || at.x() >= size.width() || at.y() >= size.height()) return std::nullopt;
    return QPoint(int(at.x()), picture_->bottomUp() ? size.height() - 1 - int(at.y()) : int(at.y()));
}

// QPainter's own scaling is limited to 32,767 pixels a side, which a surface's memory can exceed.
void Canvas::sample() {
    const qreal ratio = devicePixelRatio();
    if (frame_.size() != size() * ratio) frame_ = QImage(size() * ratio, QImage::Format_RGB32);
    frame_.setDevicePixelRatio(ratio);
    frame_.fill(colourOf(Tone::Base));
    if (!picture_) return;
    const auto [level, halvings] = picture_->levelFor(scale_ * ratio);
    const QPointF inside = toScreen(QRectF({}, picture_->size())).center();
    std::vector<std::pair<int, size_t>> columns;
    for (int x = 0; x < frame_.width(); ++x)
        if (const auto pixel = pixelAt({(x + 0.5) / ratio, inside.y()}))
            columns.emplace_back(x, 4 * size_t(pixel->x() >> halvings));
    const QRgb chequer[] = {colourOf(Tone::Base).rgb(), colourOf(Tone::Window).rgb()};
    for (int y = 0; y < frame_.height(); ++y) {
        const auto pixel = pixelAt({inside.x(), (y + 0.5) / ratio});
        if (!pixel) continue;
        const std::byte* row = &level.bytes[4 * size_t(pixel->y() >> halvings) * level.width];
        auto* out = reinterpret_cast<QRgb*>(frame_.scanLine(y));
        for (const auto& [x, offset] : columns) out[x] = over(row + offset, chequer[(x ^ y) >> 3 & 1]);
    }
}

void Canvas::paintGrid(QPainter& painter, QSize cell, const QColor& colour) const {
    constexpr double kClosestLines = 7;
    if (cell.isEmpty() || std::min(cell.width(), cell.height()) * scale_ < kClosestLines) return;
    const QSize size = picture_->size();
    const QRect seen = (toScreen(QRectF({}, size)) & QRectF(rect())).toRect();
    for (int x = cell.width(); x < size.width(); x += cell.width())
        if (const int at = qRound(toScreen(QRectF(x, 0, 0, 0)).x()); at >= 0 && at < width())
            painter.fillRect(at, seen.top(), 1, seen.height(), colour);
    for (int y = cell.height(); y < size.height(); y += cell.height())
        if (const int at = qRound(toScreen(QRectF(0, y, 0, 0)).y()); at >= 0 && at < height())
            painter.fillRect(seen.left(), at, seen.width(), 1, colour);
}

void Canvas::paintMarks(QPainter& painter) const {
    for (const QRect& related : marks_.related) {
        const QRectF box = toScreen(related);
        // A dot, where there is room, leaves the colour to be seen.
        const QSizeF size = box.size().boundedTo({3, 3}).expandedTo({1, 1});
        painter.fillRect(QRectF(box.center() - QPointF(size.width(), size.height()) / 2, size),
                         QColor(255, 255, 255, 170));
    }
    if (!marks_.spot) return;
    painter.setRenderHint(QPainter::Antialiasing);
    const QRectF box = toScreen(*marks_.spot);
    for (const QPen& pen : {QPen(Qt::black, 4), QPen(Qt::white, 2)}) {
        painter.setPen(pen);
        box.width() < 8 ? painter.drawEllipse(box.center(), 8, 8) : painter.drawRect(box);
    }
}

void Canvas::paintEvent(QPaintEvent*) {
    sample();
    QPainter painter(this);
    painter.drawImage(0, 0, frame_);
    if (!picture_) return;
    // A white picture would have no edge on a light theme.
    painter.setPen(colourOf(Tone::Line));
    painter.drawRect((toScreen(QRectF({}, picture_->size())) & QRectF(rect()).adjusted(-2, -2, 2, 2))
                         .toRect()
                         .adjusted(-1, -1, 0, 0));
    paintGrid(painter, fine_, QColor(0, 0, 0, 120));
    paintGrid(painter, coarse_, QColor(255, 255, 255, 150));
    paintMarks(painter);
}

void Canvas::resizeEvent(QResizeEvent*) {
    if (fits_) fit();
}

void Canvas::wheelEvent(QWheelEvent* event) { zoom(std::exp2(event->angleDelta().y() / 240.0), event->position()); }

void Canvas::mousePressEvent(QMouseEvent* event) {
    event->setAccepted(event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton);
    grabbedAt_ = event->position();
    wasDragged_ = false;
}

void Canvas::mouseMoveEvent(QMouseEvent* event) {
    if (!event->buttons()) return onHover ? onHover(pixelAt(event->position())) : void();
    if (!wasDragged_ && (event->position() - grabbedAt_).manhattanLength() < 4) return;
    corner_ += event->position() - std::exchange(grabbedAt_, event->position());
    wasDragged_ = true;
    fits_ = false;
    moved();
}

void Canvas::mouseReleaseEvent(QMouseEvent* event) {
    if (const auto pixel = pixelAt(event->position());
        pixel && !wasDragged_ && onClick && event->button() == Qt::LeftButton)
        onClick(*pixel);
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const auto pixel = pixelAt(event->position()); pixel && onDoubleClick) return onDoubleClick(*pixel);
    wasDragged_ = true;  // The release that follows is no click on what has moved under the pointer.
    fit();
    moved();
}

void Canvas::keyPressEvent(QKeyEvent* event) {
    const auto step = [&](int right, int down) {
        if (!picture_ || !marks_.spot || !onClick) return;
        const QRect& spot = *marks_.spot;
        const QPoint next =
            spot.topLeft() + QPoint(right * spot.width(), (picture_->bottomUp() ? -down : down) * spot.height());
        if (QRect({}, picture_->size()).contains(next)) onClick(next);
    };
    switch (event->key()) {
    case Qt::Key_Left: return step(-1, 0);
    case Qt::Key_Right: return step(1, 0);
    case Qt::Key_Up: return step(0, -1);
    case Qt::Key_Down: return step(0, 1);
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(2, marks_.spot ? toScreen(*marks_.spot).center() : rect().center());
    case Qt::Key_Minus: return zoom(0.5, rect().center());
    case Qt::Key_1: return zoom(1 / (scale_ * devicePixelRatio()), rect().center());
    case Qt::Key_0: return fit(), moved();
    default: event->ignore();
    }
}

void Canvas::leaveEvent(QEvent*) {
    if (onHover) onHover(std::nullopt);
}

}  // namespace gpuscope::viewers
