// Words that the user pastes, or some of the event's, as packets, descriptors, constants or code, or through a plugin.
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSplitter>

#include "decode/constants/typed_layout.h"
#include "inspect/explore/file_report.h"
#include "inspect/hardware/dump_views.h"
#include "inspect/image/plugins.h"
#include "viewers/hardware/packet_rows.h"
#include "viewers/hardware/word_rows.h"
#include "viewers/panes.h"
#include "viewers/shaders/isa_listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

struct Question {
    std::string bytes;  // Text, or the words themselves.
    const decode::Chip* chip;
    std::string hint;

    decode::Dump dump() const { return decode::readDump(bytes); }
};

struct Decoder {
    QString name, hint;  // No hint where it takes none.
    std::function<Rows(const Question&)> decode;
    bool needsChip = false;
};

// They would lead into the event, which these rows are no part of.
Rows withoutLinks(const Rows& rows, const std::shared_ptr<const void>& keeper = {}) {
    return {rows.count, [rows, keeper](size_t index) {
                Row row = rows.at(index);
                for (Cell& cell : row.cells) cell.link.reset();
                row.children = withoutLinks(row.children, keeper);
                return row;
            }};
}

Rows packets(const Question& question) {
    const auto report = std::make_shared<EventReport>(
        reportOnPackets({.chip = question.chip, .options = question.hint}, question.bytes));
    return withoutLinks(packetRows(report, std::make_shared<CheckReport>(checkDump(*report->hardware))));
}

Rows descriptors(const Question& question) {
    using enum decode::DescriptorKind;
    std::optional<decode::DescriptorKind> kind;
    for (decode::DescriptorKind each : {Buffer, Image, Sampler})
        if (question.hint == nameOf(each)) kind = each;
    decode::Dump dump = question.dump();
    const auto found = std::make_shared<std::vector<DumpDescriptor>>(readDescriptors(dump, *question.chip, kind));
    return {found->size(), [found](size_t index) {
                const auto& [offset, descriptor] = (*found)[index];
                std::vector<Row> words;
                for (const decode::DecodedWord& word : descriptor.words) words.push_back(wordRow(word));
                return Row{{{formatted("+{:#x} {}", offset, nameOf(descriptor.kind)), Tone::Keyword},
                            {toQt(descriptor.summary)}},
                           Rows::of(std::move(words)),
                           found->size() < 4};
            }};
}

Rows constants(const Question& question) {
    decode::Dump dump = question.dump();
    const auto members = question.hint.empty() ? std::vector<decode::Member>{} : decode::parseLayout(question.hint);
    const auto words = std::make_shared<std::vector<decode::ConstantWord>>(readConstants(dump, members));
    return withoutLinks(ConstantRows::of(*words), words);
}

Rows code(const Question& question) {
    const auto program = std::make_shared<decode::Program>(
        decode::disassemble(*question.chip, question.dump().words, question.hint == "32" ? 32 : 64));
    return {program->instructions.size(), [program](size_t index) {
                const decode::Instruction& instruction = program->instructions[index];
                QString words = formatted("{:04x} ", instruction.offset);
                for (uint32_t word : program->wordsOf(instruction)) words += formatted(" {:08x}", word);
                return Row{.cells = {{words, Tone::Faint}, {listedText(instruction)}},
                           .tip = toQt(describe(*instruction.opcode))};
            }};
}

Rows throughPlugin(const GpuscopeWordDecoder& decoder, const Question& question) {
    const auto fields = std::make_shared<std::vector<plugins::Field>>(
        plugins::decodeWords(decoder, question.dump().words, question.hint));
    return {fields->size(), [fields](size_t index) {
                const plugins::Field& field = (*fields)[index];
                return Row{{{QString(2 * std::min(field.depth, 16U), ' ') + toQt(field.name),
                             field.depth ? Tone::Text : Tone::Keyword,
                             {},
                             formatted("+{:#x}", field.offset)},
                            {toQt(field.value), Tone::Number, {}, toQt(field.note)}}};
            }};
}

// Of a constant buffer, up to the first word that is not known; or of a submission.
std::string wordsOf(const EventReport& report, size_t source) {
    std::string text;
    const std::vector<ConstantBuffer>& buffers = report.resources.constants;
    if (source < buffers.size()) {
        for (const decode::ConstantWord& word : buffers[source].words) {
            if (!word.value) break;
            text += fmt::format("{:08x}\n", *word.value);
        }
        return text;
    }
    for (const EventPacket& entry : report.hardware->submissions[source - buffers.size()].packets)
        for (uint32_t word : entry.packet.words) text += fmt::format("{:08x}\n", word);
    return text;
}

class DecodePane : public Pane {
public:
    explicit DecodePane(Context& context) : Pane(context, "Decode") {
        for (const Decoder& decoder : decoders_) decoder_->addItem(decoder.name);
        for (const decode::Chip& chip : decode::allChips()) chip_->addItem(toQt(chip.name));
        chip_->setCurrentText(decode::kUsualChip);
        sources_->addItem("Pasted words");
        sources_->setMaximumWidth(200);
        pasted_->setObjectName("Words in hex");
        pasted_->setPlaceholderText("Paste words in hex here, with or without the log's text around them.");
        pasted_->setFont(codeFont());
        pasted_->setAcceptDrops(false);
        connect(pasted_, &QPlainTextEdit::textChanged, [this] { decode(); });
        slot_->setObjectName("Decoded");
        setContent(makeStack(
            {makeBar({sources_, decoder_, chip_, hint_}), makeSplit(Qt::Vertical, {{pasted_, 1}, {slot_, 5}})}));
        showContent();
        decode();
    }

    void showNothing(const QString&) override { loadPlugins(); }

private:
    void present() override {
        const int previous = sources_->currentIndex();
        while (sources_->count() > 1) sources_->removeItem(1);
        for (const ConstantBuffer& buffer : report_->resources.constants)
            sources_->addItem(formatted("{} {}", nameOf(buffer.stage), buffer.name));
        if (report_->hardware) {
            for (const EventSubmission& each : report_->hardware->submissions)
                sources_->addItem(formatted("Submission {}", each.submission.number));
            if (pasted_->document()->isEmpty()) chip_->setCurrentText(toQt(report_->hardware->chip.name));
        }
        sources_->setCurrentIndex(previous < sources_->count() ? previous : 0);
        sources_->setVisible(sources_->count() > 1);
        decode();
        loadPlugins();
    }

    void loadPlugins() {
        if (std::exchange(hasPlugins_, true)) return;
        auto work = [this]() -> Delivery { return [this, &registry = loadedPlugins()] { addPlugins(registry); }; };
        context_.tools.request(this, work,
                               [this](const std::string& reason) { setOrigin("no plugins", toQt(reason), Tone::Bad); });
    }

    void addPlugins(const plugins::Registry& registry) {
        for (const auto* list : {&registry.constantLayouts, &registry.commandStreams}) {
            for (const GpuscopeWordDecoder* plugin : *list) {
                decoders_.push_back({plugin->name, "A hint for the plugin, if it takes one",
                                     [plugin](const Question& question) { return throughPlugin(*plugin, question); }});
                decoder_->addItem(plugin->name);
            }
        }
        std::vector<Caption::Part> parts{
            {"derived", Tone::Changed, true},
            {"from the words alone, by gpuscope or one of " + counted(registry.plugins.size(), "plugin")}};
        for (const plugins::Skipped& skipped : registry.skipped)
            parts.push_back({formatted("skipped {}: {}", skipped.path, skipped.reason), Tone::Bad});
        origin()->show(std::move(parts));
    }

    void decode() {
        const auto source = size_t(sources_->currentIndex());
        const Decoder& decoder = decoders_[size_t(decoder_->currentIndex())];
        pasted_->setVisible(source == 0);
        chip_->setVisible(decoder.needsChip);
        if (hint_->placeholderText() != decoder.hint) hint_->clear();
        hint_->setPlaceholderText(decoder.hint);
        context_.tools.drop(table_);
        if (source == 0 && pasted_->document()->isEmpty())
            return slot_->explain("Paste words above, and choose what they are.");
        Question question{pasted_->toPlainText().toStdString(), &decode::chipNamed(chip_->currentText().toStdString()),
                          hint_->text().trimmed().toStdString()};
        auto work = [this, report = report_, source, question, decodeWith = decoder.decode]() mutable -> Delivery {
            if (source) question.bytes = wordsOf(*report, source - 1);
            return [this, rows = decodeWith(question)] {
                table_->setRows(rows);
                table_->fitColumn(0, 260);
                slot_->showContent();
            };
        };
        context_.tools.request(table_, work, [this](const std::string& reason) { slot_->explain(sentence(reason)); });
    }

    std::vector<Decoder> decoders_{{"Packets", "The ring: graphics, compute or dma", packets, true},
                                   {"Descriptors", "Their kind: buffer, image or sampler", descriptors, true},
                                   {"Constants", "Layout, such as: mat4 mvp; vec3 light[2]", constants},
                                   {"Machine code", "Lanes in a wave: 64 or 32", code, true}};
    bool hasPlugins_ = false;
    QComboBox* sources_ = makeChoice({}, "Words to decode", [this] { decode(); });
    QComboBox* decoder_ = makeChoice({}, "Decoder", [this] { decode(); });
    QComboBox* chip_ = makeChoice({}, "Chip of the words", [this] { decode(); });
    QLineEdit* hint_ = makeEntry("Hint for the decoder", [this] { decode(); });
    QPlainTextEdit* pasted_ = new QPlainTextEdit;
    RowTree* table_ = new RowTree("Decoded fields", {{"Field", 220}, {"Value"}, {"Bits 31 to 0", 72}}, {});
    Slot* slot_ = new Slot(table_);
};

const Docked<DecodePane> kDocked{{FileKind::Capture, Quarter::Hardware, 5},
                                 {FileKind::Packets, Quarter::Hardware, 3},
                                 {FileKind::Workbench, Quarter::Code, 2}};

}  // namespace
}  // namespace gpuscope::viewers
