// The events that touched a pixel. It stays as it is while the user visits them.
#include <QLineEdit>
#include <QPainter>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QToolButton>

#include "inspect/draws/pixel_history.h"
#include "inspect/explore/explorer.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using replay::Verdict;

constexpr int kSwatchColumn = 2;

// Paints the colour that a cell names.
class Swatches : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex&) const override { return {}; }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        if (option.state & QStyle::State_Selected) painter->fillRect(option.rect, option.palette.highlight());
        const QColor colour(index.data().toString());
        if (!colour.isValid()) return;
        painter->fillRect(option.rect.adjusted(2, 2, -2, -2), colourOf(Tone::Faint));
        painter->fillRect(option.rect.adjusted(3, 3, -3, -3), colour);
    }
};

Cell swatchOf(const replay::PixelValue& value) {
    const auto level = [&](size_t channel) {
        return value.color[channel] > 0 ? float(std::min(value.color[channel], 1.0)) : 0;
    };
    return {value.color.empty() ? QString() : QColor::fromRgbF(level(0), level(1), level(2)).name()};
}

Cell cellOf(Verdict verdict) { return {toQt(textOf(verdict)), verdict == Verdict::Passed ? Tone::Good : Tone::Bad}; }

Row rowOf(const PixelHistory::Entry& entry) {
    const auto& [event, change] = entry;
    const bool isChanged = change.before != change.after;
    Row row{.cells = {{QString::number(uint64_t(event.id)), Tone::Text, Link{Link::To::Event, uint64_t(event.id)},
                       toQt(event.function)},
                      change.fragments.empty()
                          ? Cell{"changed", Tone::Changed}
                          : cellOf(std::ranges::max(change.fragments, {}, &replay::Fragment::verdict).verdict),
                      swatchOf(change.after),
                      {toQt(textOf(change.after)), isChanged ? Tone::Text : Tone::Faint}},
            .isOpen = change.fragments.size() <= 12,
            .tip = formatted("Before: {}\nAfter: {}", textOf(change.before), textOf(change.after))};
    std::vector<Row> parts;
    for (const auto& [place, verdict, output] :
         event.kind == "draw" ? change.fragments : std::vector<replay::Fragment>()) {
        const auto number = [](int64_t value) { return uint64_t(std::max<int64_t>(value, 0)); };
        const Link toMesh{Link::To::Vertex,
                          uint64_t(place.primitive),
                          number(place.draw) << 32 | number(place.instance),
                          {},
                          uint64_t(event.id)};
        const std::string part = textOf(place), value = textOf(output);
        parts.push_back({{{part.empty() ? "the whole draw" : toQt(part), Tone::Text, toMesh},
                          cellOf(verdict),
                          swatchOf(output),
                          {toQt(value), Tone::Number, {}, value.empty() ? "" : "from the shader"}}});
    }
    if (!change.note.empty()) parts.push_back({{{sentence(change.note), Tone::Changed}}});
    row.children = Rows::of(std::move(parts));
    return row;
}

class HistoryPane : public Pane {
public:
    explicit HistoryPane(Context& context) : Pane(context, "History") {
        pixel_->setPlaceholderText("x, y");
        pixel_->setMaximumWidth(110);
        rows_->setItemDelegateForColumn(kSwatchColumn, new Swatches(rows_));
        slot_->setObjectName("History list");
        slot_->explain(
            "Double-click a pixel of a target in the Texture pane, or type one above. Row 0 is the bottom one.");
        setContent(makeStack({makeBar({new Caption({{"Pixel"}}), pixel_, allFrames_, nullptr}), slot_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::History || !refresh() || link.index >= report_->textures.size()) return false;
        const std::optional<replay::Binding>& binding = report_->textures[link.index].binding;
        ask({report_->selection.event, uint32_t(link.part), uint32_t(link.part >> 32),
             binding ? binding->resource.id : ""});
        return true;
    }

private:
    void present() override { showContent(); }

    void askForTyped() {
        const QRegularExpressionMatch typed =
            QRegularExpression(R"(^\s*(\d{1,9})[\s,]+(\d{1,9})\s*$)").match(pixel_->text());
        if (!typed.hasMatch()) return slot_->explain("A pixel is two numbers, such as 120, 45.");
        const EventId event = report_->selection.event;
        ask({event, typed.captured(1).toUInt(), typed.captured(2).toUInt(),
             asked_ && asked_->event == event ? asked_->target : ""});
    }

    void ask(PixelQuestion question) {
        question.from = allFrames_->isChecked() ? std::optional(EventId{0}) : std::nullopt;
        asked_ = question;
        pixel_->setText(formatted("{}, {}", question.x, question.y));
        origin()->show({});
        slot_->explain("Following the pixel…");
        auto work = [this, question](Explorer& explorer) -> Background::Delivery {
            return [this, question,
                    history = std::make_shared<const PixelHistory>(pixelHistory(explorer.session(), question))] {
                show(question, history);
            };
        };
        thread_.ask(this, work, slot_->offerRetry([this] { ask(*asked_); }));
    }

    void show(const PixelQuestion& question, const std::shared_ptr<const PixelHistory>& history) {
        setOrigin("replayed", formatted("pixel {}, {} of {}, up to event {}", question.x, question.y,
                                        history->targets[0].resource.id, uint64_t(question.event)));
        if (history->entries.empty())
            return slot_->explain(question.from ? "No event touched it." : "No event of this frame touched it.");
        rows_->setRows({history->entries.size() + 1, [history](size_t index) {
                            const replay::PixelValue& first = history->entries[0].change.before;
                            return index ? rowOf(history->entries[index - 1])
                                         : Row{{{"at first", Tone::Faint}, {}, swatchOf(first), {toQt(textOf(first))}}};
                        }});
        slot_->showContent();
    }

    CaptureThread& thread_ = context_.addThread("Following the pixel", Needs::OnlyState);
    QLineEdit* pixel_ = makeEntry("The pixel to follow", [this] { askForTyped(); });
    QToolButton* allFrames_ = makeToggle("Earlier frames too", "Follow the pixel from the first event", false, [this] {
        if (asked_) ask(*asked_);
    });
    RowTree* rows_ =
        new RowTree("Pixel history", {{"Event", 190}, {"Result", 130}, {"", 26}, {"Value after it"}}, context_.follow);
    Slot* slot_ = new Slot(rows_);
    std::optional<PixelQuestion> asked_;
};

const Docked<HistoryPane> kDocked{{FileKind::Capture, Quarter::Hardware, 6}};

}  // namespace
}  // namespace gpuscope::viewers
