// All events in a strip, with those that read and write the selected resource marked.
#pragma once

#include "inspect/explore/outline.h"
#include "viewers/parts/context.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {

class Timeline : public QWidget {
public:
    explicit Timeline(Context& context);

    // It says what the marks mean, and belongs beside the strip.
    Caption* legend() const { return legend_; }

    void setOutline(std::shared_ptr<const inspect::Outline> outline);
    // Each cell is then as tall as its slowest event.
    void setTimes(std::shared_ptr<const EventTimes> times);
    void select(inspect::EventId event);
    void setResource(const std::string& resource);

protected:
    void paintEvent(QPaintEvent*) override;
    void mousePressEvent(QMouseEvent* event) override;
    bool event(QEvent* event) override;

private:
    void findUses();
    QRectF cellOf(uint64_t event) const;
    uint64_t eventAt(qreal x) const;
    void paintEvents(QPainter& painter) const;

    Context& context_;
    CaptureThread& thread_ = context_.addThread("Finding the uses");  // No picture waits for the whole replay.
    Caption* legend_ = new Caption;
    std::shared_ptr<const inspect::Outline> outline_;
    std::shared_ptr<const EventTimes> times_;
    uint64_t selected_ = 0;
    std::string resource_;
    std::vector<replay::ResourceUse> uses_;
    bool hasReplayedAll_ = false;
};

}  // namespace gpuscope::viewers
