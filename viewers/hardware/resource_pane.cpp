// A draw's descriptors, the fields of the chosen one, and its constants.
#include <QSplitter>
#include <numeric>

#include "viewers/hardware/address_links.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"

namespace gpuscope::viewers {
namespace {

using decode::DescriptorKind;
using inspect::BoundDescriptor;
using inspect::ConstantBuffer;

template <class Rank>
std::vector<size_t> orderBy(size_t count, Rank rank) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, rank);
    return order;
}

size_t placeIn(const std::vector<size_t>& order, size_t index) {
    return size_t(std::ranges::find(order, index) - order.begin());
}

class ResourcePane : public Pane {
public:
    explicit ResourcePane(Context& context) : Pane(context, "Descriptors and constants") {
        list_->setRootIsDecorated(false);
        list_->onCurrent = [this](uint64_t index) { showFields(index); };
        split_ =
            makeSplit(Qt::Vertical, {{list_, 7}, {makeSplit(Qt::Horizontal, {{fields_, 1}, {constantSlot_, 1}}), 13}});
        connect(split_, &QSplitter::splitterMoved, [this] { fitsList_ = false; });
        setContent(split_);
    }

    bool reveal(const Link& link) override {
        if ((link.to != Link::To::Descriptor && link.to != Link::To::Constant) || !refresh()) return false;
        if (link.to == Link::To::Descriptor && link.index < descriptorOrder_.size()) {
            list_->reveal({placeIn(descriptorOrder_, link.index)});
            showFields(link.index);
        } else if (link.to == Link::To::Constant && link.index < constantOrder_.size()) {
            const std::vector<size_t> starts = ConstantRows::startsOf(report_->resources.constants[link.index].words);
            constants_->reveal({placeIn(constantOrder_, link.index),
                                size_t(std::ranges::upper_bound(starts, link.part) - starts.begin()) - 1});
        }
        return true;
    }

private:
    void present() override {
        const inspect::DrawResources& resources = report_->resources;
        // The last stage first, and in it images first: they are what is most often looked for.
        descriptorOrder_ = orderBy(resources.descriptors.size(), [&](size_t index) {
            const BoundDescriptor& bound = resources.descriptors[index];
            return std::pair(bound.stage ? -int(*bound.stage) : 1, bound.descriptor.kind == DescriptorKind::Buffer);
        });
        constantOrder_ = orderBy(resources.constants.size(), [&](size_t index) {
            return std::pair(!resources.constants[index].address, -int(resources.constants[index].stage));
        });
        list_->replaceRows(
            {descriptorOrder_.size(), [this](size_t row) { return descriptorRow(descriptorOrder_[row]); }});
        constants_->replaceRows({constantOrder_.size(), [this](size_t row) { return bufferRow(constantOrder_[row]); }});
        fields_->replaceRows({});
        if (!report_->draw) return explainNoHardware(report_->whyNoDraw);

        std::vector<Caption::Part> parts{{"read", Tone::Good, true}};
        for (const std::string& problem : resources.problems) parts.push_back({toQt(problem), Tone::Bad});
        if (report_->event && !report_->state) parts.push_back({"no names, as the replay failed", Tone::Bad});
        if (const inspect::EarlierDraw* before = earlier())
            parts.insert(parts.end(), {{formatted("changed since event {}", uint64_t(before->event)), Tone::Changed,
                                        true, Link{Link::To::Event, uint64_t(before->event)}},
                                       {before->ranSameCode ? "" : "which ran other code ·"}});
        parts.push_back({"from the driver's buffers · " + toQt(report_->driver)});
        origin()->show(std::move(parts));
        showContent();
        constantOrder_.empty() ? constantSlot_->explain("The shaders read no constants.")
                               : constantSlot_->showContent();
        list_->fitColumn(0, 150);
        list_->fitColumn(1, 160);
        list_->fitColumn(3, 120);
        fitList();
        if (!descriptorOrder_.empty())
            reveal({Link::To::Descriptor, descriptorOrder_[chosenRow_ < descriptorOrder_.size() ? chosenRow_ : 0]});
    }

    void resizeEvent(QResizeEvent*) override { fitList(); }

    // The list takes the room that its rows need, up to a share, until the user moves the divider.
    void fitList() {
        const int needed = int(descriptorOrder_.size() + 1) * (list_->fontMetrics().height() + 4) + 6;
        const int given = std::min(needed, height() * 42 / 100);
        if (fitsList_) split_->setSizes({given, height() - given});
    }

    const inspect::EarlierDraw* earlier() const {
        const std::optional<inspect::EarlierDraw>& before = report_->earlier;
        return before && (!before->descriptors.empty() || !before->constants.empty()) ? &*before : nullptr;
    }

    const decode::Descriptor* earlierOf(size_t index) const {
        return earlier() && earlier()->descriptors[index] ? &*earlier()->descriptors[index] : nullptr;
    }

    std::optional<Link> objectLink(size_t index) const {
        for (size_t i = 0; i < report_->textures.size(); ++i)
            if (report_->textures[i].descriptorIndex == index) return Link{Link::To::Texture, i};
        for (size_t i = 0; i < report_->resources.constants.size(); ++i)
            if (report_->resources.constants[i].descriptor == index) return Link{Link::To::Constant, i};
        const BoundDescriptor& bound = report_->resources.descriptors[index];
        return bound.objects.empty() ? std::nullopt : linkToResource(*report_, bound.objects[0].resource.id);
    }

    Row descriptorRow(size_t index) const {
        const BoundDescriptor& bound = report_->resources.descriptors[index];
        const decode::Descriptor& now = bound.descriptor;
        const decode::Descriptor* before = earlierOf(index);
        constexpr auto kValue = &decode::DecodedWord::value;
        const bool isNew = earlier() && !before, hasMoved = before && before->address != now.address;
        // The address has a column of its own.
        const auto saysOf = [](const decode::Descriptor& each) {
            return each.summary.substr(0, each.summary.find(", at 0x"));
        };
        const bool isChanged = before && (hasMoved ? saysOf(*before) != saysOf(now)
                                                   : !std::ranges::equal(before->words, now.words, {}, kValue, kValue));
        QString name;
        if (!bound.objects.empty()) {
            const replay::Binding& object = bound.objects[0];
            name = toQt(!object.name.empty()             ? object.name
                        : !object.resource.label.empty() ? object.resource.label
                                                         : object.resource.id);
            if (object.resource.id.empty()) name = "uniforms";
            if (bound.match != inspect::Match::Certain) name += '?';
        }
        const QString stage = bound.stage ? toQt(nameOf(*bound.stage)) + ' ' : "";
        return {.cells = {{stage + toQt(nameOf(now.kind)), isNew ? Tone::Changed : Tone::Text, {}, isNew ? "new" : ""},
                          {name, Tone::Text, objectLink(index)},
                          {toQt(saysOf(now)), isChanged ? Tone::Changed : Tone::Text},
                          {uint64_t(now.address) ? formatted("{:#x}", uint64_t(now.address)) : "",
                           hasMoved ? Tone::Changed : Tone::Text, linkToByte(*report_, now.address)}},
                .tip = toQt(bound.objectsText() + (isChanged || hasMoved ? "\nWas " + before->summary : "")),
                .key = index};
    }

    void showFields(size_t index) {
        const BoundDescriptor& bound = report_->resources.descriptors[index];
        const decode::Descriptor* before = earlierOf(index);
        chosenRow_ = placeIn(descriptorOrder_, index);
        const auto place = bound.source.starts_with("memory at")
                               ? linkToByte(*report_, decode::GpuAddress{bound.position})
                               : std::nullopt;
        std::vector<Row> rows{{{{sentence(bound.source), place ? Tone::Text : Tone::Faint, place}}}};
        const std::optional<size_t> shader = bound.stage ? report_->shaderOf(*bound.stage) : std::nullopt;
        if (shader && !bound.instructions.empty()) {
            const decode::Instruction& first = report_->resources.instruction(*bound.stage, bound.instructions[0]);
            rows.push_back(
                {{{formatted("used by {} at {:04x}", first.opcode->name, first.offset), Tone::Text,
                   Link{Link::To::Instructions, *shader, 0, bound.instructions},
                   bound.instructions.size() > 1 ? formatted("and {} more", bound.instructions.size() - 1) : ""}}});
        }
        for (size_t i = 0; i < bound.descriptor.words.size(); ++i) {
            const decode::DecodedWord& word = bound.descriptor.words[i];
            const bool hasEarlier = before && i < before->words.size();
            Row& row =
                rows.emplace_back(wordRow(word, hasEarlier ? std::optional(before->words[i].value) : std::nullopt));
            row.isOpen = word.value != 0;
            row.cells[1].aside.clear();
            if (place) row.cells[1].link = advanced(*place, 4 * i);
            if (word.registerOffset) row.cells[0].link = Link{Link::To::Register, *word.registerOffset};
        }
        fields_->setRows(Rows::of(std::move(rows)));
    }

    Row bufferRow(size_t index) const {
        const ConstantBuffer& buffer = report_->resources.constants[index];
        using Words = std::span<const decode::ConstantWord>;
        return {{{formatted("{} {}", nameOf(buffer.stage), buffer.name), Tone::Keyword, {}, sizeText(buffer.bytes)}},
                ConstantRows::of(buffer.words, earlier() ? Words(earlier()->constants[index]) : Words(),
                                 report_->shaderOf(buffer.stage),
                                 linkToByte(*report_, buffer.address.value_or(decode::GpuAddress{})), report_.get()),
                buffer.address.has_value() || index == constantOrder_[0],
                toQt(buffer.title())};
    }

    RowTree* list_ =
        new RowTree("Descriptors", {{"Descriptor", 112}, {"Object", 100}, {"Says"}, {"At", 90}}, context_.follow);
    RowTree* fields_ = new RowTree("Fields", {{"Field", 150}, {"Value"}, {"Bits 31 to 0", 72}}, context_.follow);
    RowTree* constants_ = new RowTree("Constants", {{"Constant", 130}, {"Value"}}, context_.follow);
    Slot* constantSlot_ = new Slot(constants_);
    QSplitter* split_ = nullptr;
    bool fitsList_ = true;
    std::vector<size_t> descriptorOrder_, constantOrder_;
    size_t chosenRow_ = 0;
};

const Docked<ResourcePane> kDocked{{FileKind::Capture, Quarter::Hardware, 1},
                                   {FileKind::Packets, Quarter::Hardware, 2}};

}  // namespace
}  // namespace gpuscope::viewers
