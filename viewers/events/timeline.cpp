#include "viewers/events/timeline.h"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include "inspect/explore/explorer.h"
#include "viewers/events/event_pane.h"

namespace gpuscope::viewers {

Timeline::Timeline(Context& context) : context_(context) {
    setObjectName("Timeline");
    setFixedHeight(18);
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    legend_->setObjectName("Uses");
    legend_->setFont(smallFont());
    legend_->setFixedWidth(260);
    legend_->onClick = [this] { findUses(); };
}

void Timeline::setOutline(std::shared_ptr<const inspect::Outline> outline) {
    if (!std::exchange(outline_, std::move(outline))) setResource({});
}

void Timeline::setTimes(std::shared_ptr<const EventTimes> times) {
    times_ = std::move(times);
    setFixedHeight(times_ ? 40 : 18);
    update();
}

void Timeline::select(inspect::EventId event) {
    selected_ = uint64_t(event);
    update();
}

void Timeline::setResource(const std::string& resource) {
    // Finding uses replays the whole capture once, which only a short one does unasked.
    constexpr size_t kMostEventsUnasked = 500;
    if (!outline_ || (resource == resource_ && !resource.empty())) return;
    resource_ = resource;
    uses_.clear();
    update();
    thread_.background().drop(this);
    legend_->show(
        {{"Timeline", Tone::Text}, {resource.empty() ? "" : "find the uses of " + toQt(resource), Tone::Accent}});
    if (hasReplayedAll_ || outline_->events.size() <= kMostEventsUnasked) findUses();
}

void Timeline::findUses() {
    if (resource_.empty()) return;
    auto work = [this, resource = resource_](inspect::Explorer& explorer) -> Background::Delivery {
        return [this, uses = explorer.session().uses(resource)] {
            uses_ = uses;
            hasReplayedAll_ = true;
            legend_->show({{toQt(resource_), Tone::Text},
                           {counted(uint64_t(std::ranges::count(uses, true, &replay::ResourceUse::reads)), "read"),
                            Tone::Accent, true},
                           {counted(uint64_t(std::ranges::count(uses, true, &replay::ResourceUse::writes)), "write"),
                            Tone::Bad, true}});
            update();
        };
    };
    thread_.ask(this, work, [this](const std::string& reason) {
        legend_->show({{"try again", Tone::Accent}, {toQt(reason), Tone::Bad}});
    });
}

QRectF Timeline::cellOf(uint64_t event) const {
    const double step = (width() - 2.0) / double(outline_->events.size());
    return {1 + double(event) * step, 6, std::max(step - (step > 3), 1.0), height() - 12.0};
}

uint64_t Timeline::eventAt(qreal x) const {
    const auto count = double(outline_->events.size());
    return uint64_t(std::clamp((x - 1) / (width() - 2) * count, 0.0, count - 1));
}

void Timeline::paintEvents(QPainter& painter) const {
    const size_t count = outline_->events.size(), cells = std::min(count, size_t(width()));
    for (size_t cell = 0; cell < cells; ++cell) {
        const size_t event = cell * count / cells;
        painter.fillRect(cellOf(event), colourOf(toneOf(outline_->events[event].kind), times_ ? 30 : 130));
    }
    if (!times_) return;
    std::vector<std::pair<uint64_t, uint64_t>> slowest(cells);  // Each cell's time and event.
    for (const auto& [event, time] : *times_)
        if (event < count) slowest[event * cells / count] = std::max(slowest[event * cells / count], {time, event});
    const auto longest = double(std::ranges::max(slowest).first);
    for (const auto& [time, event] : slowest) {
        if (!time) continue;
        QRectF bar = cellOf(event);
        bar.setTop(bar.bottom() - std::max(bar.height() * double(time) / longest, 1.0));
        painter.fillRect(bar, colourOf(toneOf(outline_->events[event].kind)));
    }
}

void Timeline::paintEvent(QPaintEvent*) {
    if (!outline_ || outline_->events.empty()) return;
    QPainter painter(this);
    paintEvents(painter);
    int drawn[] = {-1, -1};
    for (const replay::ResourceUse& use : uses_) {
        const QRectF cell = cellOf(use.event);
        const int x = int(cell.left());
        if (use.reads && std::exchange(drawn[0], x) != x)
            painter.fillRect(QRectF(cell.left(), 1, cell.width(), 3), colourOf(Tone::Accent));
        if (use.writes && std::exchange(drawn[1], x) != x)
            painter.fillRect(QRectF(cell.left(), height() - 4, cell.width(), 3), colourOf(Tone::Bad));
    }
    painter.setPen(colourOf(Tone::Text));
    painter.drawRect(cellOf(selected_).toRect().adjusted(-1, -6, 0, 5));
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (!outline_ || outline_->events.empty()) return;
    context_.follow({Link::To::Event, eventAt(event->position().x())});
}

bool Timeline::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip || !outline_ || outline_->events.empty()) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const uint64_t id = eventAt(help->x());
    const inspect::Outline::Entry& entry = outline_->events[id];
    QString tip = formatted("Event {}, frame {}: {}", id, entry.frame,
                            outline_->functions[entry.function] + " " + outline_->briefs[entry.brief])
                      .trimmed();
    if (times_)
        if (const auto found = std::ranges::lower_bound(*times_, std::pair(id, uint64_t{0}));
            found != times_->end() && found->first == id)
            tip += ", " + durationText(found->second);
    QToolTip::showText(help->globalPos(), plainTip(tip), this);
    return true;
}

}  // namespace gpuscope::viewers
