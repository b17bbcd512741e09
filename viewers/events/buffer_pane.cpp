// The contents of an event's buffers: as bytes, as numbers, or through a layout that the user types.
#include <QComboBox>
#include <QLineEdit>
#include <cstring>

#include "decode/constants/typed_layout.h"
#include "inspect/explore/explorer.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/session/state_text.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"
#include "viewers/parts/listing.h"

namespace gpuscope::viewers {
namespace {

using Bytes = std::span<const std::byte>;

constexpr size_t kLineBytes = 16;

template <class Number>
QString numbersOf(Bytes bytes) {
    std::string text;
    for (Number number; bytes.size() >= sizeof number; bytes = bytes.subspan(sizeof number)) {
        std::memcpy(&number, bytes.data(), sizeof number);
        text += fmt::format("{:>{}}", number, std::min<size_t>(4 * sizeof number, 23));
    }
    return toQt(text);
}

QString hexOf(Bytes bytes) {
    std::string digits, letters;
    for (std::byte byte : bytes) {
        digits += fmt::format("{:02x}{}", int(byte), letters.size() % 4 == 3 ? "  " : " ");
        letters += int(byte) >= ' ' && int(byte) <= '~' ? char(byte) : '.';
    }
    return formatted("{:52}{}", digits, letters);
}

constexpr std::pair<const char*, QString (*)(Bytes)> kForms[] = {
    {"hex", hexOf},
    {"float", numbersOf<float>},
    {"int", numbersOf<int32_t>},
    {"uint", numbersOf<uint32_t>},
    {"ushort", numbersOf<uint16_t>},
    {"double", numbersOf<double>},
};

std::vector<decode::ConstantWord> labelled(Bytes bytes, const std::string& layout) {
    const std::vector<decode::Member> members = decode::parseLayout(layout);
    uint64_t end = 0;
    for (const decode::Member& member : members) end = std::max(end, member.end());
    std::vector<std::optional<uint32_t>> words(
        std::min({bytes.size() / 4, size_t(end + 3) / 4, inspect::kMaxShownWords}), 0);
    for (size_t i = 0; i < words.size(); ++i) std::memcpy(&*words[i], &bytes[4 * i], 4);
    return decode::labelWords(words, members);
}

class BufferPane : public Pane {
public:
    explicit BufferPane(Context& context) : Pane(context, "Buffer") {
        for (const auto& form : kForms) form_->addItem(form.first);
        layout_->setPlaceholderText("Layout, such as: scalar; struct V { vec3 at; vec2 uv; }; V v[100]");
        buffers_->setMaximumWidth(260);
        typed_->hide();
        setContent(makeStack({makeBar({buffers_, form_, layout_}), slot_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Buffer || !refresh()) return false;
        buffers_->setCurrentIndex(buffers_->findData(qulonglong(link.index)));
        guessForm();
        load();
        return true;
    }

private:
    void present() override {
        context_.replays.background().drop(this);
        const QString previous = buffers_->currentText();
        buffers_->clear();
        origin()->show({});
        if (!report_->state) return explainNoState();
        for (size_t index = 0; index < report_->state->bindings.size(); ++index) {
            const replay::Binding& binding = report_->state->bindings[index];
            const replay::Resource& resource = binding.resource;
            if (!resource.isImage && !resource.id.empty())
                buffers_->addItem(formatted("{} {}: {}", inspect::nameOf(binding.role), binding.name,
                                            resource.label.empty() ? resource.id : resource.label)
                                      .replace(" :", ":"),
                                  qulonglong(index));
        }
        if (buffers_->count() == 0) return explain("This event uses no buffer.");
        buffers_->setCurrentIndex(std::max(buffers_->findText(previous), 0));
        showContent();
        if (buffers_->currentText() != previous) guessForm();
        load();
    }

    const replay::Binding& chosen() const { return report_->state->bindings[buffers_->currentData().toULongLong()]; }

    // From the type of a kernel's argument, or the format of an attribute or of indices.
    void guessForm() {
        if (buffers_->currentIndex() < 0) return;
        QString words = toQt(chosen().details).toLower().replace("unsigned_", "u").replace('_', ' ');
        for (const replay::Variable& variable : report_->state->variables)
            if (variable.name == chosen().name) words += ' ' + toQt(variable.type);
        form_->setCurrentIndex(0);
        for (const auto& form : kForms)
            if (words.contains(QString(" ") + form.first)) form_->setCurrentText(form.first);
    }

    void load() {
        if (buffers_->currentIndex() < 0) return;
        const replay::Binding& binding = chosen();
        context_.selectResource(binding.resource.id);
        auto work = [this, event = report_->selection.event, binding, layout = layout_->text().trimmed().toStdString()](
                        inspect::Explorer& explorer) -> Background::Delivery {
            const auto contents = explorer.session().contents(event, {binding.resource.id});
            const auto words = std::make_shared<std::vector<decode::ConstantWord>>();
            if (!layout.empty()) *words = labelled(contents->bytes, layout);
            return [this, binding, contents, words] {
                setOrigin("replayed", formatted("{}, after the event, on this machine's driver; bound from byte {} ·",
                                                binding.resource.id, binding.offset) +
                                          ' ' + sizeText(contents->bytes.size()));
                typed_->setRows(ConstantRows::of(*words));
                words_ = words;
                typed_->setVisible(!words->empty());
                listing_->setVisible(words->empty());
                showBytes(contents);
                slot_->showContent();
            };
        };
        context_.replays.ask(this, work, [this](const std::string& reason) {
            slot_->explain(sentence(reason), "Try again", [this] { load(); });
        });
    }

    void showBytes(const std::shared_ptr<const replay::Contents>& contents) {
        const size_t size = contents->bytes.size();
        const int digits = std::max(int(formatted("{:x}", size).size()), 4);
        const auto lineAt = [contents, size, digits, print = kForms[form_->currentIndex()].second](size_t line) {
            const size_t offset = line * kLineBytes;
            return ListedLine{formatted("{:0{}x}", offset, digits),
                              print(Bytes(contents->bytes).subspan(offset, std::min(kLineBytes, size - offset)))};
        };
        listing_->setContents({(size + kLineBytes - 1) / kLineBytes, lineAt, Syntax::Plain, digits});
    }

    QComboBox* buffers_ = makeChoice({}, "Which buffer", [this] { guessForm(), load(); });
    QComboBox* form_ = makeChoice({}, "Form of the bytes", [this] { load(); });
    QLineEdit* layout_ = makeEntry("Buffer layout", [this] { load(); });
    Listing* listing_ = new Listing("Bytes", context_.follow);
    RowTree* typed_ = new RowTree("Members", {{"Member", 200}, {"Value"}}, context_.follow);
    Slot* slot_ = new Slot(makeStack({listing_, typed_}));
    std::shared_ptr<const std::vector<decode::ConstantWord>> words_;
};

}  // namespace

Pane* makeBufferPane(Context& context) { return new BufferPane(context); }

}  // namespace gpuscope::viewers
