#include "viewers/events/event_pane.h"

#include <QLineEdit>
#include <QToolButton>

#include "inspect/explore/explorer.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

struct Shown {
    std::shared_ptr<const Outline> outline;
    EventNotes notes;
    std::shared_ptr<const EventTree> tree;
};

Row eventRow(const Shown& shown, uint32_t id) {
    const Outline::Entry& entry = shown.outline->events[id];
    const auto note = shown.notes.find(EventId{id});
    const bool isMarked = note != shown.notes.end();
    const QString function = toQt(shown.outline->functions[entry.function]);
    return {.cells = {{.text = formatted("{}{} ", isMarked ? "★ " : "", id) + function,
                       .tone = isMarked ? Tone::Changed : Tone::Text,
                       .aside = isMarked ? toQt(note->second) : "",
                       .dot = toneOf(entry.kind)}},
            .tip = formatted("{}, call {}", kEventKindNames[size_t(entry.kind)], entry.call),
            .key = id};
}

Rows branchRows(const std::shared_ptr<const Shown>& shown, uint32_t branch) {
    return {shown->tree->branches[branch].items.size(), [shown, branch](size_t place) {
                constexpr size_t kMostOpened = 16;
                const EventTree::Item item = shown->tree->branches[branch].items[place];
                if (!item.isBranch) return eventRow(*shown, item.index);
                const EventTree::Branch& inner = shown->tree->branches[item.index];
                const bool isFrame = inner.group == Outline::kNone;
                const QString title = isFrame ? formatted("Frame {}", shown->outline->events[inner.firstEvent].frame)
                                              : toQt(shown->outline->groups[inner.group].name);
                return Row{
                    {{title, isFrame ? Tone::Text : Tone::Keyword, {}, counted(inner.eventCount, "event")}},
                    branchRows(shown, item.index),
                    isFrame ? shown->tree->branches[0].eventCount <= kMostOpened : inner.eventCount <= kMostOpened};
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
    view_->setIndentation(10);
    view_->onCurrent = [this](uint64_t event) { context_.follow({Link::To::Event, event}); };
    setContent(makeStack({makeBar({filter_, onlyShaderWork_, onlyBookmarks_}), slot_}));
}

void EventPane::setOutline(std::shared_ptr<const Outline> outline, EventNotes notes) {
    outline_ = std::move(outline);
    notes_ = std::move(notes);
    rebuild();
}

void EventPane::select(EventId event) {
    selected_ = event;
    if (tree_) view_->reveal(tree_->pathTo(event));
}

void EventPane::setNote(EventId event, const std::optional<std::string>& note) {
    auto work = [this, event, note](Explorer& explorer) -> Background::Delivery {
        saveNote(explorer.session(), event, note);
        return [this, notes = loadNotes(explorer.session())] { setOutline(outline_, notes); };
    };
    context_.listings.ask(&saves_[event], work,
                          [this](const std::string& reason) { setOrigin("not saved", toQt(reason), Tone::Bad); });
}

void EventPane::focusFilter() {
    filter_->setFocus();
    filter_->selectAll();
}

void EventPane::rebuild() {
    const EventFilter filter{filter_->text().toStdString(), onlyShaderWork_->isChecked(), onlyBookmarks_->isChecked()};
    auto work = [this, outline = outline_, notes = notes_, filter]() -> Background::Delivery {
        const auto shown = std::make_shared<const Shown>(
            Shown{outline, notes, std::make_shared<EventTree>(buildTree(*outline, notes, filter))});
        return [this, shown] {
            tree_ = shown->tree;
            view_->setRows(branchRows(shown, 0));
            const size_t kept = tree_->branches[0].eventCount, all = outline_->events.size();
            setOrigin("recorded", (kept < all ? QString::number(kept) + " of " : "") + counted(all, "event"));
            if (all == 0) return explain("The program made no draw, dispatch, copy or other work for the GPU.");
            showContent();
            kept ? slot_->showContent() : slot_->explain("No event passes the filter.");
            if (selected_) select(*selected_);
        };
    };
    context_.listings.background().request(this, work,
                                           [this](const std::string& reason) { explain(sentence(reason)); });
}

}  // namespace gpuscope::viewers
