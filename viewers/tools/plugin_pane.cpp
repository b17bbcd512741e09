// Words through a plugin's constant layout or command stream: the event's own, or ones that the user pastes.
#include <QComboBox>
#include <QLineEdit>

#include "decode/dumps/dump.h"
#include "inspect/explore/event_report.h"
#include "inspect/image/plugins.h"
#include "viewers/panes.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {
namespace {

using Words = std::vector<uint32_t>;

Rows fieldRows(std::vector<plugins::Field> found) {
    const auto fields = std::make_shared<std::vector<plugins::Field>>(std::move(found));
    return {fields->size(), [fields](size_t index) {
                const plugins::Field& field = (*fields)[index];
                return Row{{{QString(2 * std::min(field.depth, 16U), ' ') + toQt(field.name),
                             field.depth ? Tone::Text : Tone::Keyword},
                            {formatted("+{:#x}", field.offset), Tone::Faint},
                            {toQt(field.value), Tone::Number, {}, toQt(field.note)}}};
            }};
}

class PluginPane : public Pane {
public:
    explicit PluginPane(Context& context) : Pane(context, "Plugins") {
        sources_->setMaximumWidth(260);
        table_->setRootIsDecorated(false);
        setContent(makeStack({makeBar({decoderChoice_, sources_, hint_}), makeBar({pasted_}), slot_}));
    }

private:
    void present() override {
        const int previous = sources_->currentIndex();
        sources_->clear();
        sources_->addItem("Pasted words");
        for (const inspect::ConstantBuffer& buffer : report_->resources.constants)
            sources_->addItem(formatted("{} {}", nameOf(buffer.stage), buffer.name));
        if (report_->hardware)
            for (const inspect::EventSubmission& each : report_->hardware->submissions)
                sources_->addItem(formatted("Submission {}", each.submission.number));
        sources_->setCurrentIndex(previous > 0 && previous < sources_->count() ? previous : 0);
        if (!decoders_.empty()) return decode();
        auto work = [this]() -> Background::Delivery {
            return [this, &registry = inspect::loadedPlugins()] { list(registry); };
        };
        context_.tools.request(this, work, [this](const std::string& reason) { explain(sentence(reason)); });
    }

    void list(const plugins::Registry& registry) {
        decoders_ = registry.constantLayouts;
        decoders_.insert(decoders_.end(), registry.commandStreams.begin(), registry.commandStreams.end());
        for (const GpuscopeWordDecoder* decoder : decoders_) decoderChoice_->addItem(decoder->name);
        std::vector<Caption::Part> parts{{"derived", Tone::Changed, true},
                                         {"by one of " + counted(registry.plugins.size(), "plugin")}};
        for (const plugins::Skipped& skipped : registry.skipped)
            parts.push_back({formatted("skipped {}: {}", skipped.path, skipped.reason), Tone::Bad});
        origin()->show(std::move(parts));
        decoders_.empty() ? explain("No plugin with a constant layout or a command stream is loaded.") : decode();
    }

    // Up to the first that is not known.
    static Words wordsOf(const inspect::EventReport& report, size_t source) {
        Words words;
        const std::vector<inspect::ConstantBuffer>& buffers = report.resources.constants;
        if (source < buffers.size()) {
            for (const decode::ConstantWord& word : buffers[source].words) {
                if (!word.value) break;
                words.push_back(*word.value);
            }
            return words;
        }
        for (const inspect::EventPacket& entry : report.hardware->submissions[source - buffers.size()].packets)
            words.insert(words.end(), entry.packet.words.begin(), entry.packet.words.end());
        return words;
    }

    void decode() {
        showContent();
        const auto source = size_t(sources_->currentIndex());
        pasted_->parentWidget()->setVisible(source == 0);
        if (source == 0 && pasted_->text().isEmpty())
            return slot_->explain("Paste words above and press Return, or choose some of this event's.");
        auto work = [this, report = report_, source, decoder = decoders_[size_t(decoderChoice_->currentIndex())],
                     pasted = pasted_->text().toStdString(),
                     hint = hint_->text().toStdString()]() -> Background::Delivery {
            const Words words =
                source ? wordsOf(*report, source - 1) : decode::readDump(pasted, decode::DumpForm::Text).words;
            return [this, rows = fieldRows(plugins::decodeWords(*decoder, words, hint))] {
                table_->setRows(rows);
                slot_->showContent();
            };
        };
        context_.tools.request(table_, work, [this](const std::string& reason) { slot_->explain(sentence(reason)); });
    }

    QComboBox* decoderChoice_ = makeChoice({}, "Decoder", [this] { decode(); });
    QComboBox* sources_ = makeChoice({}, "Words to decode", [this] { decode(); });
    QLineEdit* hint_ = makeEntry("A hint for the decoder, if it takes one", [this] { decode(); });
    QLineEdit* pasted_ = makeEntry("Words in hex", [this] { decode(); });
    RowTree* table_ = new RowTree("Decoded fields", {{"Field", 200}, {"Offset", 60}, {"Value"}}, context_.follow);
    Slot* slot_ = new Slot(table_);
    std::vector<const GpuscopeWordDecoder*> decoders_;
};

}  // namespace

Pane* makePluginPane(Context& context) { return new PluginPane(context); }

}  // namespace gpuscope::viewers
