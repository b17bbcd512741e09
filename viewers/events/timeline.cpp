#include "viewers/events/timeline.h"

#include <QMouseEvent>
#include <QPainter>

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
    outline_ = std::move(outline);
    setResource({});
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
    context_.replays.background().drop(this);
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
    context_.replays.ask(this, work, [this](const std::string& reason) {
        legend_->show({{"try again", Tone::Accent}, {toQt(reason), Tone::Bad}});
    });
}

QRectF Timeline::cellOf(uint64_t event) const {
    const double step = (width() - 2.0) / double(outline_->events.size());
    return {1 + double(event) * step, 6, std::max(step - (step > 3), 1.0), 6};
}

void Timeline::paintEvent(QPaintEvent*) {
    if (!outline_ || outline_->events.empty()) return;
    QPainter painter(this);
    const size_t count = outline_->events.size(), cells = std::min(count, size_t(width()));
    for (size_t cell = 0; cell < cells; ++cell) {
        const size_t event = cell * count / cells;
        painter.fillRect(cellOf(event), colourOf(toneOf(outline_->events[event].kind), 130));
    }
    int drawn[] = {-1, -1};
    for (const replay::ResourceUse& use : uses_) {
        const QRectF cell = cellOf(use.event);
        const int x = int(cell.left());
        if (use.reads && std::exchange(drawn[0], x) != x)
            painter.fillRect(cell.adjusted(0, -5, 0, -8), colourOf(Tone::Accent));
        if (use.writes && std::exchange(drawn[1], x) != x)
            painter.fillRect(cell.adjusted(0, 8, 0, 5), colourOf(Tone::Bad));
    }
    painter.setPen(colourOf(Tone::Text));
    painter.drawRect(cellOf(selected_).toRect().adjusted(-1, -6, 0, 5));
}

void Timeline::mousePressEvent(QMouseEvent* event) {
    if (!outline_ || outline_->events.empty()) return;
    const auto count = double(outline_->events.size());
    context_.follow(
        {Link::To::Event, uint64_t(std::clamp((event->position().x() - 1) / (width() - 2) * count, 0.0, count - 1))});
}

}  // namespace gpuscope::viewers
