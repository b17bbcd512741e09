#include "viewers/shaders/usage_charts.h"

#include <QMouseEvent>
#include <QPainter>

#include "inspect/explore/event_report.h"
#include "viewers/parts/text.h"
#include "viewers/parts/theme.h"

namespace gpuscope::viewers {
namespace {

using namespace decode;

constexpr int kAxisWidth = 34, kTitleHeight = 16;

void label(QPainter& painter, const QRectF& box, int alignment, const QString& text, Tone tone = Tone::Faint) {
    painter.setPen(colourOf(tone));
    painter.drawText(box, alignment | Qt::TextDontClip, text);
}

void title(QPainter& painter, const QRectF& plot, const QString& text, int side = Qt::AlignLeft,
           Tone tone = Tone::Faint) {
    label(painter, {plot.left(), plot.top() - kTitleHeight, plot.width(), kTitleHeight}, side | Qt::AlignVCenter, text,
          tone);
}

void axisLabels(QPainter& painter, const QRectF& plot, const QString& top, const QString& bottom) {
    const QRectF margin(0, plot.top(), plot.left() - 4, plot.height());
    label(painter, margin, Qt::AlignRight | Qt::AlignTop, top);
    label(painter, margin, Qt::AlignRight | Qt::AlignBottom, bottom);
}

// Steps of equal width. Where several fall on one pixel, the highest is kept.
template <class Value>
void drawSteps(QPainter& painter, const QRectF& plot, const std::vector<Value>& values, double top, Tone tone,
               int fill) {
    const size_t steps = std::min(values.size(), size_t(std::max(plot.width(), 1.0)));
    QPolygonF line;
    for (size_t step = 0; step < steps; ++step) {
        const auto first = values.begin() + ptrdiff_t(step * values.size() / steps);
        const auto end = values.begin() + ptrdiff_t((step + 1) * values.size() / steps);
        const qreal y = plot.bottom() - plot.height() * *std::max_element(first, end) / top;
        for (size_t edge : {step, step + 1})
            line += QPointF(plot.left() + plot.width() * double(edge) / double(steps), y);
    }
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(tone, fill));
    painter.drawPolygon(QPolygonF(line) << plot.bottomRight() << plot.bottomLeft());
    painter.setPen(colourOf(tone));
    painter.drawPolyline(line);
}

}  // namespace

PressureChart::PressureChart() {
    setObjectName("Pressure");
    setFont(smallFont());
    setMouseTracking(true);
    setCursor(Qt::PointingHandCursor);
    setMinimumHeight(150);
    setMaximumHeight(420);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void PressureChart::setShader(const inspect::AnalysedShader* shader) {
    shader_ = shader;
    drawn_ = {};
    hovered_.reset();
    setMarked({});
}

void PressureChart::setMarked(std::optional<uint32_t> instruction) {
    marked_ = instruction < count() ? instruction : std::nullopt;
    update();
}

size_t PressureChart::count() const { return shader_ ? shader_->shader.program.instructions.size() : 0; }

QRectF PressureChart::countsBox() const {
    return {kAxisWidth, kTitleHeight, width() - kAxisWidth - 10.0, std::floor((height() - 2 * kTitleHeight) * 0.52)};
}

QRectF PressureChart::rangesBox() const {
    return {countsBox().bottomLeft() + QPointF(0, kTitleHeight), QPointF(countsBox().right(), height() - 2)};
}

qreal PressureChart::xOf(double instruction) const {
    return countsBox().left() + countsBox().width() * instruction / double(count());
}

uint32_t PressureChart::instructionAt(qreal x) const {
    return uint32_t(
        std::clamp((x - countsBox().left()) / countsBox().width() * double(count()), 0.0, double(count() - 1)));
}

void PressureChart::drawCounts(QPainter& painter) const {
    const inspect::ShaderUsage& usage = shader_->usage;
    const QRectF plot = countsBox();
    const uint32_t top = std::max({usage.allocation.vgprs, usage.live.vector.peak, usage.live.scalar.peak, 1U});
    painter.fillRect(plot, colourOf(Tone::Window, 130));
    bool hasLoops = false;
    for (const BasicBlock& block : usage.flow.blocks) {
        if (block.loop == kNoLoop) continue;
        painter.fillRect(QRectF(QPointF(xOf(block.begin), plot.bottom() - 3), QPointF(xOf(block.end), plot.bottom())),
                         colourOf(Tone::Keyword));
        hasLoops = true;
    }
    drawSteps(painter, plot, usage.live.vector.counts, top, Tone::Vector, 70);
    if (!shader_->shader.program.isVliw()) drawSteps(painter, plot, usage.live.scalar.counts, top, Tone::Scalar, 0);
    const qreal allocated = plot.bottom() - plot.height() * usage.allocation.vgprs / top;
    painter.setPen(QPen(colourOf(Tone::Vector, 160), 1, Qt::DashLine));
    painter.drawLine(QPointF(plot.left(), allocated), QPointF(plot.right(), allocated));
    title(painter, plot, "Live registers along the code");
    if (hasLoops) title(painter, rangesBox(), "in a loop", Qt::AlignRight, Tone::Keyword);
    axisLabels(painter, plot, QString::number(top), "0");
}

void PressureChart::drawRanges(QPainter& painter) const {
    const std::vector<std::vector<LiveRange>>& ranges = shader_->usage.live.vector.ranges;
    const QRectF plot = rangesBox();
    painter.fillRect(plot, colourOf(Tone::Window, 130));
    title(painter, plot, "Live ranges");
    if (ranges.empty()) return;
    const qreal row = plot.height() / double(ranges.size());
    for (size_t index = 0; index < ranges.size(); ++index) {
        qreal covered = 0;
        for (const LiveRange& range : ranges[index]) {
            const qreal left = xOf(range.first), width = std::max(xOf(range.last + 1) - left - 1, 1.0);
            if (left + width < covered + 0.5) continue;
            covered = left + width;
            painter.fillRect(
                QRectF(left, plot.bottom() - double(index + 1) * row, width, std::max(row - (row > 2.5), 1.0)),
                colourOf(Tone::Vector, index % 2 ? 140 : 190));
        }
    }
    axisLabels(painter, plot, toQt(vectorRegisterName(shader_->shader, uint16_t(ranges.size() - 1))),
               toQt(vectorRegisterName(shader_->shader, 0)));
}

void PressureChart::paintEvent(QPaintEvent*) {
    if (count() == 0) return;
    if (drawn_.size() != size() * devicePixelRatio()) {
        drawn_ = QPixmap(size() * devicePixelRatio());
        drawn_.setDevicePixelRatio(devicePixelRatio());
        drawn_.fill(colourOf(Tone::Base));
        QPainter painter(&drawn_);
        painter.setFont(font());
        drawCounts(painter);
        drawRanges(painter);
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, drawn_);
    const std::optional<uint32_t> at = hovered_ ? hovered_ : marked_;
    if (!at) return;
    for (const QRectF& plot : {countsBox(), rangesBox()})
        painter.fillRect(QRectF(xOf(*at + 0.5), plot.top(), 1, plot.height()), colourOf(Tone::Text));
    const Program& program = shader_->shader.program;
    const LiveRegisters& live = shader_->usage.live;
    title(painter, countsBox(),
          formatted("at {:04x}: {} {}", program.instructions[*at].offset, live.vector.counts[*at],
                    nameOf(Resource::Vgprs, program.generation)) +
              (program.isVliw() ? "" : formatted(", {} SGPRs", live.scalar.counts[*at])),
          Qt::AlignRight, Tone::Text);
}

void PressureChart::mousePressEvent(QMouseEvent* event) {
    if (count() && onPick) onPick(instructionAt(event->position().x()));
}

void PressureChart::mouseMoveEvent(QMouseEvent* event) {
    if (count()) hovered_ = instructionAt(event->position().x());
    update();
}

void PressureChart::leaveEvent(QEvent*) {
    hovered_.reset();
    update();
}

void paintOccupancy(QPainter& painter, const QRect& box, const inspect::AnalysedShader& shader) {
    const QRectF plot = box.adjusted(kAxisWidth, kTitleHeight, -10, -14);
    const std::vector<uint32_t>& waves = shader.wavesByVgprs;
    const Occupancy& occupancy = shader.usage.occupancy;
    const double top = std::max(occupancy.mostWaves, 1U);
    const auto xOf = [&](size_t vgprs) {
        return plot.left() + plot.width() * (double(vgprs) + 0.5) / double(waves.size());
    };
    painter.fillRect(plot, colourOf(Tone::Window, 130));
    drawSteps(painter, plot, waves, top, Tone::Accent, 50);
    title(painter, plot,
          formatted("Waves on a SIMD, by {} allocated", nameOf(Resource::Vgprs, shader.shader.chip.generation)));
    axisLabels(painter, plot, QString::number(occupancy.mostWaves), "0");
    for (size_t vgprs = 32; vgprs + 1 < waves.size(); vgprs += 32)
        label(painter, {xOf(vgprs), plot.bottom(), 0, 14}, Qt::AlignCenter, QString::number(vgprs));
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(colourOf(Tone::Base), 1.5));
    painter.setBrush(colourOf(Tone::Text));
    painter.drawEllipse(
        QPointF(xOf(shader.usage.allocation.vgprs), plot.bottom() - plot.height() * occupancy.waves / top), 4, 4);
}

}  // namespace gpuscope::viewers
