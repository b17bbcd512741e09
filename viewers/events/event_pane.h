// A capture's events as a tree by frame and debug group, with a filter and bookmarks.
#pragma once

#include "inspect/explore/outline.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

class RowTree;
struct ShownEvents;

class EventPane : public Pane {
public:
    explicit EventPane(Context& context);

    void setOutline(std::shared_ptr<const inspect::Outline> outline, inspect::EventNotes notes);
    // Adds a column of them, by which the events can be sorted.
    void setTimes(std::shared_ptr<const EventTimes> times);
    void select(inspect::EventId event);

    const inspect::EventNotes& notes() const { return notes_; }
    // No note removes the bookmark. It is saved in the capture.
    void setNote(inspect::EventId event, const std::optional<std::string>& note);
    void focusFilter();
    void showNothing(const QString&) override {}

private:
    void rebuild();

    QLineEdit* filter_;
    QToolButton *onlyShaderWork_, *onlyBookmarks_;
    RowTree* view_;
    Slot* slot_;
    std::shared_ptr<const inspect::Outline> outline_;
    std::shared_ptr<const EventTimes> times_;
    bool sortsByTime_ = false;
    std::shared_ptr<const ShownEvents> shown_;
    inspect::EventNotes notes_;
    std::map<inspect::EventId, bool> saves_;  // Each entry's address is the topic of that event's save.
    std::optional<inspect::EventId> selected_;
};

Tone toneOf(inspect::EventKind kind);

}  // namespace gpuscope::viewers
