// The bytes of an event's buffers, of its textures' memory, or at an address: as hex, as numbers, or through a layout.
#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>
#include <QToolButton>
#include <cstring>

#include "decode/constants/typed_layout.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/session/state_text.h"
#include "viewers/buffers/byte_listing.h"
#include "viewers/hardware/address_links.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"
#include "viewers/parts/dialogs.h"
#include "viewers/texture/texel_details.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;
using Words = std::vector<decode::ConstantWord>;

enum class Moment : uint8_t { After, Before, Changes };

Words labelled(const ShownBytes& shown, size_t first, const std::string& layout) {
    const std::vector<decode::Member> members = decode::parseLayout(layout);
    uint64_t end = 0;
    for (const decode::Member& member : members) end = std::max(end, member.end());
    const size_t room = shown.bytes.size() - std::min(first, shown.bytes.size());
    std::vector<std::optional<uint32_t>> words(std::min({room / 4, size_t(end + 3) / 4, kMaxShownWords}));
    for (size_t i = 0; i < words.size(); ++i)
        if (const size_t at = first + 4 * i; shown.knows(at) && shown.knows(at + 3))
            std::memcpy(&words[i].emplace(), &shown.bytes[at], 4);
    return decode::labelWords(words, members);
}

// `source` leads to any of its bytes.
ShownBytes bytesFor(Explorer* explorer, const EventReport& report, const Link& source, Moment moment) {
    if (source.to == Link::To::Address) return runBytes(*explorer, report, decode::GpuAddress{source.index});
    const auto at = [&](When when) {
        return source.to == Link::To::TextureByte ? textureBytes(textureMemory(explorer, report, source.index, when))
                                                  : bufferBytes(explorer->session(), report.selection.event,
                                                                report.state->bindings[source.index].resource.id, when);
    };
    if (moment == Moment::After) return at(When::After);
    const ShownBytes before = at(When::Before);
    if (moment == Moment::Before) return before;
    ShownBytes after = at(When::After);
    after.compareWith(before);
    return after;
}

class BufferPane : public Pane {
public:
    explicit BufferPane(Context& context) : Pane(context, "Buffer") {
        layout_->setPlaceholderText("Layout, such as: scalar; struct V { vec3 at; vec2 uv; }; V v[100]");
        offset_->setPlaceholderText("Go to 0x…");
        offset_->setFixedWidth(96);
        focusOnFind(offset_);
        sources_->setMaximumWidth(210);
        typed_->hide();
        chosen_->setObjectName("Chosen byte");
        chosen_->setFont(codeFont());
        chosen_->follow = context.follow;
        listing_->onChoose = [this] { describeByte(); };
        listing_->onActivate = [this](size_t) {
            if (const std::vector<Caption::Part> parts = linksOfByte(); !parts.empty()) context_.follow(*parts[0].link);
        };
        slot_->setObjectName("Bytes slot");
        setContent(makeStack({makeBar({sources_, form_, moment_, offset_, layout_,
                                       makeButton("Export", "Save the bytes", [this] { exportShown(); })}),
                              slot_}));
    }

    bool reveal(const Link& link) override {
        using enum Link::To;
        const bool isMine = link.to == Buffer || link.to == BufferByte || link.to == TextureByte || link.to == Address;
        if (!isMine || !refresh()) return false;
        Link wanted = link;
        if (link.to == Buffer && report_->state)
            wanted = {BufferByte, link.index, report_->state->bindings.at(link.index).offset};
        if (link.to == Address) {
            if (!list_.empty() && list_.back().to == Address) {
                list_.pop_back();
                sources_->removeItem(int(list_.size()));
            }
            addSource(formatted("GPU memory at {:#x}", link.index), {Address, link.index});
        }
        const auto found = std::ranges::find(list_, Link{wanted.to, wanted.index});
        if (found == list_.end()) return false;
        const auto index = int(found - list_.begin());
        const bool isShown = shown_ && index == sources_->currentIndex() && link.to != Address;
        awaited_ = link.to == Address ? link.index : wanted.part;
        sources_->setCurrentIndex(index);
        isShown ? chooseAwaited() : load(true);
        return true;
    }

private:
    const Link& source() const { return list_[size_t(sources_->currentIndex())]; }
    const replay::Binding* binding() const {
        return source().to == Link::To::BufferByte ? &report_->state->bindings[source().index] : nullptr;
    }

    void addSource(const QString& title, const Link& link) {
        sources_->addItem(title);
        list_.push_back(link);
    }

    void present() override {
        context_.replays.background().drop(this);
        const QString previous = sources_->currentText();
        sources_->clear();
        list_.clear();
        shown_.reset();
        awaited_.reset();
        origin()->show({});
        for (size_t index = 0; report_->state && index < report_->state->bindings.size(); ++index) {
            const replay::Binding& bound = report_->state->bindings[index];
            const replay::Resource& resource = bound.resource;
            if (!resource.isImage && !resource.id.empty())
                addSource(formatted("{}{}{}: {}", nameOf(bound.role), bound.name.empty() ? "" : " ", bound.name,
                                    resource.label.empty() ? resource.id : resource.label),
                          {Link::To::BufferByte, index});
        }
        for (size_t index = 0; index < report_->textures.size(); ++index)
            if (report_->textures[index].placement)
                addSource("memory of " + toQt(report_->textures[index].name), {Link::To::TextureByte, index});
        if (list_.empty()) return report_->state ? explain("This event uses no buffer.") : explainNoState();
        sources_->setCurrentIndex(std::max(sources_->findText(previous), 0));
        load(sources_->currentText() != previous);
    }

    // From the type of a kernel's argument, or the format of an attribute or of indices.
    QString likelyForm(const ShownBytes& shown) const {
        if (!binding()) return source().to == Link::To::Address ? "words" : "hex";
        QString words = ' ' + toQt(binding()->details).toLower().replace("unsigned_", "u").replace('_', ' ');
        for (const replay::Variable& variable : report_->state->variables)
            if (variable.name == binding()->name) words += ' ' + toQt(variable.type);
        for (const QString& name : ByteListing::formNames())
            if (words.contains(' ' + name)) return name;
        return shown.looksLikeFloats() ? "float" : "hex";
    }

    void load(bool isNewSource) {
        showContent();
        slot_->awaitContent();
        shown_.reset();
        if (binding()) context_.selectResource(binding()->resource.id);
        moment_->setVisible(source().to != Link::To::Address && report_->state);
        const auto moment = moment_->isHidden() ? Moment::After : Moment(moment_->currentIndex());
        auto work = [this, report = report_, from = source(), moment, isNewSource,
                     bound = binding() ? binding()->offset : 0,
                     layout = layout_->text().trimmed().toStdString()](Explorer* explorer) -> Delivery {
            const auto shown = std::make_shared<const ShownBytes>(bytesFor(explorer, *report, from, moment));
            const size_t first = from.to == Link::To::Address ? from.index - shown->start : bound;
            const auto words =
                std::make_shared<const Words>(layout.empty() ? Words() : labelled(*shown, first, layout));
            return [=, this] {
                if (isNewSource) form_->setCurrentText(likelyForm(*shown));
                if (!awaited_ && (shown->changes || isNewSource))
                    awaited_ = shown->start + (shown->changes ? shown->firstChange : first);
                typed_->setRows(ConstantRows::of(*words, {}, {}, advanced(from, bound)));
                typed_->setVisible(!words->empty());
                words_ = words;
                show(shown, moment);
            };
        };
        context_.askOfAnyFile(this, work, slot_->offerRetry([this] { load(false); }));
    }

    void show(const std::shared_ptr<const ShownBytes>& shown, Moment moment) {
        shown_ = shown;
        std::vector<Caption::Part> parts = originParts(shown->counts);
        if (binding()) parts = {{"replayed", Tone::Good, true}, {sizeText(shown->bytes.size())}};
        if (moment == Moment::Changes)
            parts.push_back({counted(shown->changes, "byte") + " changed", Tone::Changed, true});
        parts.push_back({"· " + toQt(shown->about)});
        if (binding() && binding()->offset) parts.push_back({formatted("· bound from {:#x}", binding()->offset)});
        origin()->show(std::move(parts));
        listing_->show(shown, size_t(form_->currentIndex()));
        shown->bytes.empty() ? slot_->explain("It has no bytes.") : slot_->showContent();
        chooseAwaited();
    }

    void chooseAwaited() {
        if (const std::optional<uint64_t> at = std::exchange(awaited_, {});
            at && *at - shown_->start < shown_->bytes.size())
            listing_->choose(*at - shown_->start);
        describeByte();
    }

    void goToTyped() {
        bool isNumber = false;
        const uint64_t number = offset_->text().trimmed().toULongLong(&isNumber, 0);
        if (isNumber && shown_ && number - shown_->start < shown_->bytes.size()) {
            context_.follow(source().to == Link::To::Address ? Link{Link::To::Address, number}
                                                             : advanced(source(), number));
        } else if (const auto link = isNumber ? linkToByte(*report_, decode::GpuAddress{number}) : std::nullopt) {
            context_.follow(*link);
        } else {
            chosen_->show({{"That is no offset in these bytes, and no address of a run.", Tone::Bad}});
        }
    }

    std::vector<Caption::Part> linksOfByte() const {
        std::vector<Caption::Part> parts;
        if (!shown_) return parts;
        const size_t at = listing_->chosen();
        if (source().to == Link::To::TextureByte) {
            if (const auto found = report_->textures[source().index].placement->texelAt(at))
                parts.push_back({.text = formatted("texel {}, {}", found->texel.x, found->texel.y),
                                 .link = Link{Link::To::Texel, source().index, at}});
        } else if (binding() && report_->event->kind == "dispatch") {
            parts.push_back({.text = "who wrote it?", .link = Link{Link::To::Writer, source().index, at}});
        }
        return parts;
    }

    void describeByte() {
        const size_t at = listing_->chosen();
        if (!shown_ || at >= shown_->bytes.size()) return chosen_->show({});
        std::vector<Caption::Part> parts{{"byte"}, {formatted("{:#x}", shown_->start + at), Tone::Text}};
        if (!shown_->origins.empty())
            parts.push_back({toQt(nameOf(shown_->origins[at])), toneOf(shown_->origins[at]), true});
        std::ranges::copy(linksOfByte(), std::back_inserter(parts));
        std::ranges::copy(listing_->readings(), std::back_inserter(parts));
        chosen_->show(std::move(parts));
    }

    void exportShown() {
        if (!shown_) return showError(this, "there are no bytes to export");
        exportBytes("buffer.raw",
                    shown_->origins.empty() ? "Bytes (*.raw)" : "Bytes, with zeros for what is unknown (*.raw)",
                    shown_->bytes, shown_);
    }

    QComboBox* sources_ = makeChoice({}, "Which buffer", [this] { load(true); });
    QComboBox* form_ = makeChoice(ByteListing::formNames(), "Form of the bytes", [this] {
        if (shown_) listing_->show(shown_, size_t(form_->currentIndex())), describeByte();
    });
    QComboBox* moment_ =
        makeChoice({"After", "Before", "Changes"}, "After or before the event", [this] { load(false); });
    QLineEdit* offset_ = makeEntry("Go to an offset or a GPU address", [this] { goToTyped(); });
    QLineEdit* layout_ = makeEntry("Buffer layout", [this] { load(false); });
    ByteListing* listing_ = new ByteListing;
    RowTree* typed_ = new RowTree("Members", {{"Member", 200}, {"Value"}}, context_.follow);
    Caption* chosen_ = new Caption;
    Slot* slot_ = new Slot(makeStack({makeSplit(Qt::Vertical, {{typed_, 2}, {listing_, 1}}), chosen_}));
    std::vector<Link> list_;  // The first byte of each source.
    std::shared_ptr<const ShownBytes> shown_;
    std::shared_ptr<const Words> words_;
    std::optional<uint64_t> awaited_;  // The offset or address to choose once it is loaded.
};

const Docked<BufferPane> kDocked{{FileKind::Capture, Quarter::Picture, 2}, {FileKind::Surface, Quarter::Hardware, 1}};

}  // namespace
}  // namespace gpuscope::viewers
