#include "viewers/events/event_pane.h"

#include <QLineEdit>
#include <QToolButton>
#include <numeric>

#include "inspect/explore/explorer.h"
#include "viewers/parts/dialogs.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {

using namespace inspect;

struct ShownEvents {
    std::shared_ptr<const Outline> outline;
    EventNotes notes;
    EventTree tree;
    // The sum for the events before each id that pass the filter. Empty with no times.
    std::vector<uint64_t> timeBefore;
    std::optional<std::vector<uint32_t>> slowestFirst;  // In place of the tree.

    Cell timeOf(uint32_t first, uint32_t last) const {
        const uint64_t time = timeBefore.empty() ? 0 : timeBefore[last + 1] - timeBefore[first];
        return {time ? durationText(time).rightJustified(7) : "", first == last ? Tone::Number : Tone::Faint};
    }
};

namespace {

using Shown = ShownEvents;

void addTimes(Shown& shown, const EventTimes& times, bool sorts) {
    std::vector<uint32_t> kept;
    for (const EventTree::Branch& branch : shown.tree.branches)
        for (const EventTree::Item& item : branch.items)
            if (!item.isBranch) kept.push_back(item.index);
    std::ranges::sort(kept);
    std::vector<uint64_t>& sums = shown.timeBefore;
    sums.resize(shown.outline->events.size() + 1);
    for (const auto& [event, time] : times)
        if (std::ranges::binary_search(kept, event)) sums[event + 1] = time;
    if (sorts) {
        std::ranges::stable_sort(kept, std::greater(), [&](uint32_t id) { return sums[id + 1]; });
        shown.slowestFirst = std::move(kept);
    }
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
}

uint32_t lastEventOf(const EventTree& tree, EventTree::Item item) {
    return item.isBranch ? lastEventOf(tree, tree.branches[item.index].items.back()) : item.index;
}

Row eventRow(const Shown& shown, uint32_t id) {
    const Outline::Entry& entry = shown.outline->events[id];
    const auto note = shown.notes.find(EventId{id});
    const bool isMarked = note != shown.notes.end();
    const QString function = toQt(shown.outline->functions[entry.function]),
                  brief = toQt(shown.outline->briefs[entry.brief]);
    // A launch is known by its kernel.
    const bool isLaunch = entry.kind == EventKind::Dispatch && !brief.isEmpty() && !brief[0].isDigit();
    return {.cells = {{.text = formatted("{}{} ", isMarked ? "★ " : "", id) +
                               (isLaunch ? brief.section(' ', 0, 0) : function),
                       .tone = isMarked ? Tone::Changed : Tone::Text,
                       .aside = isMarked && !note->second.empty() ? toQt(note->second) : brief.section(' ', isLaunch),
                       .dot = toneOf(entry.kind)},
                      shown.timeOf(id, id)},
            .tip = formatted("{}: {}, call {}", kEventKindNames[size_t(entry.kind)],
                             shown.outline->functions[entry.function], entry.call),
            .key = id};
}

Rows branchRows(const std::shared_ptr<const Shown>& shown, uint32_t branch) {
    return {shown->tree.branches[branch].items.size(), [shown, branch](size_t place) {
                constexpr size_t kMostOpened = 16;
                const EventTree::Item item = shown->tree.branches[branch].items[place];
                if (!item.isBranch) return eventRow(*shown, item.index);
                const EventTree::Branch& inner = shown->tree.branches[item.index];
                const bool isFrame = inner.group == Outline::kNone;
                const QString title = isFrame ? formatted("Frame {}", shown->outline->events[inner.firstEvent].frame)
                                              : toQt(shown->outline->groups[inner.group].name);
                return Row{
                    {{title, isFrame ? Tone::Text : Tone::Keyword, {}, counted(inner.eventCount, "event")},
                     shown->timeOf(inner.firstEvent, lastEventOf(shown->tree, item))},
                    branchRows(shown, item.index),
                    isFrame ? shown->tree.branches[0].eventCount <= kMostOpened : inner.eventCount <= kMostOpened};
            }};
}

}  // namespace

Tone toneOf(EventKind kind) {
    constexpr Tone kTones[] = {Tone::Good,   Tone::Vector, Tone::Changed, Tone::Number,
                               Tone::Memory, Tone::Scalar, Tone::Faint,   Tone::Faint};
    return kTones[size_t(kind)];
}

EventPane::EventPane(Context& context)
    : Pane(context, "Events"),
      filter_(makeEntry("Filter events", {})),
      onlyShaderWork_(makeToggle("Draws", "Only draws and dispatches", false, [this] { rebuild(); })),
      onlyBookmarks_(makeToggle("★", "Only bookmarks", false, [this] { rebuild(); })),
      view_(new RowTree("Event tree", {{}}, context.follow)),
      slot_(new Slot(view_)) {
    connect(filter_, &QLineEdit::textEdited, [this] { rebuild(); });
    focusOnFind(filter_);
    filter_->setPlaceholderText("Filter");
    view_->setIndentation(10);
    view_->onCurrent = [this](uint64_t event) { context_.follow({Link::To::Event, event}); };
    view_->onHeaderClick = [this](int column) {
        sortsByTime_ = column == 1 && !sortsByTime_;
        rebuild();
    };
    QToolButton* measure =
        makeButton("µs", "Measure each event's time on the GPU", [this] { context_.measureTimings(); });
    setContent(makeStack({makeBar({filter_, onlyShaderWork_, onlyBookmarks_, measure}), slot_}));
}

void EventPane::setOutline(std::shared_ptr<const Outline> outline, EventNotes notes) {
    outline_ = std::move(outline);
    notes_ = std::move(notes);
    rebuild();
}

void EventPane::setTimes(std::shared_ptr<const EventTimes> times) {
    times_ = std::move(times);
    if (outline_) rebuild();
}

void EventPane::select(EventId event) {
    selected_ = event;
    if (!shown_) return;
    if (!shown_->slowestFirst) return view_->reveal(shown_->tree.pathTo(event));
    const std::vector<uint32_t>& order = *shown_->slowestFirst;
    view_->reveal({size_t(std::ranges::find(order, uint32_t(event)) - order.begin())});
}

void EventPane::setNote(EventId event, const std::optional<std::string>& note) {
    auto work = [this, event, note](Explorer& explorer) -> Background::Delivery {
        saveNote(explorer.session(), event, note);
        return [this, notes = loadNotes(explorer.session())] { setOutline(outline_, notes); };
    };
    context_.listings.ask(&saves_[event], work, [this, note](const std::string& reason) {
        showError(this, fmt::format("the {} was not saved: {}",
                                    note && !note->empty() ? "note '" + *note + "'" : "bookmark", reason));
    });
}

void EventPane::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void EventPane::rebuild() {
    const EventFilter filter{filter_->text().toStdString(), onlyShaderWork_->isChecked(), onlyBookmarks_->isChecked()};
    auto work = [this, outline = outline_, notes = notes_, filter, times = times_,
                 sorts = sortsByTime_]() -> Background::Delivery {
        const auto shown = std::make_shared<Shown>(Shown{outline, notes, buildTree(*outline, notes, filter)});
        if (times) addTimes(*shown, *times, sorts);
        return [this, shown] {
            shown_ = shown;
            if (!shown->timeBefore.empty())
                view_->setColumns({{"Event"}, {shown->slowestFirst ? "GPU time ▾" : "GPU time", 66}});
            const auto sortedRow = [shown](size_t place) { return eventRow(*shown, (*shown->slowestFirst)[place]); };
            view_->replaceRows(shown->slowestFirst ? Rows{shown->slowestFirst->size(), sortedRow}
                                                   : branchRows(shown, 0));
            const size_t kept = shown->tree.branches[0].eventCount, all = outline_->events.size();
            setOrigin("recorded", (kept < all ? QString::number(kept) + " of " : "") + counted(all, "event"));
            if (all == 0) return explain("The program made no draw, dispatch, copy or other work for the GPU.");
            showContent();
            kept ? slot_->showContent() : slot_->explain("No event passes the filter.");
            shown->slowestFirst ? view_->scrollToTop() : selected_ ? select(*selected_) : void();
        };
    };
    context_.listings.background().request(this, work, offerRetry([this] { rebuild(); }));
}

}  // namespace gpuscope::viewers
