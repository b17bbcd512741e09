// An editor for the sources of the selected event, and what a replay with the edits changes.
#include <QComboBox>
#include <QMessageBox>
#include <QShortcut>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <set>

#include "inspect/draws/edit_on_chip.h"
#include "inspect/explore/explorer.h"
#include "inspect/files.h"
#include "viewers/draws/edit_results.h"
#include "viewers/panes.h"
#include "viewers/parts/code_editor.h"
#include "viewers/parts/dialogs.h"
#include "viewers/parts/row_tree.h"
#include "viewers/shaders/shader_comparison.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

class EditPane : public Pane {
public:
    explicit EditPane(Context& context) : Pane(context, "Edit") {
        for (const decode::Chip& chip : decode::virtualChips()) chip_->addItem(toQt(chip.name));
        chip_->setCurrentText(decode::kUsualChip);
        editor_->onEdit = [this] { keepText(); };
        remarks_->onCurrent = [this](uint64_t index) { goTo(diagnostics_[index]); };
        remarks_->setRootIsDecorated(false);
        new QShortcut(QKeySequence("Ctrl+Return"), this, [this] { replay(); }, Qt::WidgetWithChildrenShortcut);
        registerSlot_->setObjectName("Edited register list");
        QWidget* bar =
            makeBar({source_, makeButton("Replay", "Replay with the edits (Ctrl+Return)", [this] { replay(); }),
                     makeButton("Revert", "Put the recorded text back", [this] { revert(); }),
                     makeButton("Save as…", "Save this text to a new file", [this] { save(); }), nullptr,
                     new Caption({{"Compare"}}), when_, new Caption({{"and on"}}), chip_});
        QTabWidget* tabs = makeTabs("Edit comparisons",
                                    {{results_, "Results"}, {code_, "Code"}, {registerSlot_, "Changed registers"}});
        setContent(
            makeStack({bar, makeSplit(Qt::Horizontal,
                                      {{makeSplit(Qt::Vertical, {{editor_, 4}, {remarks_, 1}}), 38}, {tabs, 62}})}));
    }

    bool mayClose() override {
        if (std::ranges::all_of(edits_, [&](const auto& edit) { return saved_.contains(edit.second); })) return true;
        return QMessageBox::question(this, "gpuscope",
                                     "The capture does not keep the edited shaders. Close without saving them?",
                                     QMessageBox::Discard | QMessageBox::Cancel) == QMessageBox::Discard;
    }

private:
    void present() override {
        if (const QString run = toQt(report_->selection.run); std::exchange(run_, run) != run)
            chip_->setCurrentText(run);
        if (std::exchange(event_, report_->selection.event) == report_->selection.event && !sources_.empty())
            return showContent();
        forgetResults("Change the source and press Replay. The capture itself is never changed.");
        sources_.clear();
        if (!report_->event) return explain("Choose a draw or a dispatch.");
        if (!report_->state) return explainNoState();
        try {
            sources_ = editableSources(*report_->event, *report_->state);
        } catch (const std::runtime_error& error) {
            return explain(sentence(error.what()));
        }
        const int earlier = std::exchange(shownSource_, -1) < 0 ? -1 : source_->currentIndex();
        source_->clear();
        for (const NamedSource& source : sources_) source_->addItem(titleOf(source));
        source_->setCurrentIndex(earlier >= 0 && earlier < source_->count() ? earlier : source_->count() - 1);
        showSource();
        showContent();
    }

    void explainAll(const QString& why) {
        for (Slot* slot : std::initializer_list<Slot*>{results_, code_, registerSlot_}) slot->explain(why);
    }

    void forgetResults(const QString& why) {
        thread_.background().drop(this);
        thread_.background().drop(chip_);
        built_.reset();
        origin()->show({});
        showRemarks({}, {});
        explainAll(why);
    }

    const NamedSource& recorded() const { return sources_[size_t(shownSource_)]; }
    const std::string& textOf(const NamedSource& source) const {
        const auto edit = edits_.find(source.text);
        return edit == edits_.end() ? source.text : edit->second;
    }
    QString titleOf(const NamedSource& source) const {
        return toQt(source.name) + (edits_.contains(source.text) ? " *" : "");
    }

    void showSource() {
        if (std::exchange(shownSource_, source_->currentIndex()) != source_->currentIndex()) {
            editor_->replaceText(toQt(textOf(recorded())));
            editor_->document()->clearUndoRedoStacks();
        }
        CodeEditor::ByLine problems;
        for (const Diagnostic& each : diagnostics_)
            if (each.isError && each.line && each.source == recorded().name)
                problems.emplace(int(each.line), toQt(each.text));
        editor_->setProblems(std::move(problems));
    }

    void keepText() {
        const QString text = editor_->toPlainText();
        if (text == toQt(recorded().text).remove('\r'))
            edits_.erase(recorded().text);
        else
            edits_[recorded().text] = text.toStdString();
        source_->setItemText(shownSource_, titleOf(recorded()));
        if (built_) setOrigin("stale", "the results are those of an earlier text", Tone::Changed);
    }

    void revert() {
        editor_->replaceText(toQt(recorded().text));
        keepText();
    }

    void save() {
        const QString name = toQt(recorded().name);
        const QString path =
            askForNewFile(this, "Save the edited source", name, "Source (*." + name.section('.', -1) + ")");
        if (path.isEmpty()) return;
        try {
            NewFile file(path.toStdString());
            file.write(std::as_bytes(std::span(textOf(recorded()))));
            file.finish();
            saved_.insert(textOf(recorded()));
        } catch (const std::runtime_error& error) {
            showError(this, error.what());
        }
    }

    void goTo(const Diagnostic& diagnostic) {
        const auto source = std::ranges::find(sources_, diagnostic.source, &NamedSource::name);
        if (source == sources_.end()) return;
        source_->setCurrentIndex(int(source - sources_.begin()));
        showSource();
        if (diagnostic.line) editor_->goToLine(int(diagnostic.line));
    }

    void showRemarks(std::vector<Diagnostic> diagnostics, const std::vector<std::string>& notes) {
        diagnostics_ = std::move(diagnostics);
        std::vector<Row> rows;
        for (const Diagnostic& each : diagnostics_)
            rows.push_back(
                {.cells = {{toQt(each.fullText()), each.isError ? Tone::Bad : Tone::Changed}}, .key = rows.size()});
        for (const std::string& note : notes) rows.push_back({{{toQt(note), Tone::Changed}}});
        remarks_->setVisible(!rows.empty());
        remarks_->setRows(Rows::of(std::move(rows)));
    }

    void replay() {
        EditQuestion question{*event_};
        for (const NamedSource& source : sources_)
            if (edits_.contains(source.text)) question.sources.push_back({source.name, textOf(source)});
        if (question.sources.empty()) return forgetResults("The sources are as they were recorded. Change one first.");
        forgetResults("Replaying…");
        auto work = [this, question, isAtEnd = when_->currentIndex() == 1](Explorer& explorer) mutable -> Delivery {
            if (isAtEnd) question.shown = lastEventOfFrame(explorer.session(), question.event);
            const EditOutcome outcome = replayEdited(explorer.session(), question);
            return [this, question, outcome,
                    results = std::vector<ComparedResult>(outcome.results.begin(), outcome.results.end())] {
                showRemarks(outcome.diagnostics, outcome.notes);
                if (!outcome.isBuilt) {
                    setOrigin("not built", {}, Tone::Bad);
                    explainAll("The edited source does not compile or link.");
                    goTo(*std::ranges::find_if(diagnostics_, &Diagnostic::isError));
                    return;
                }
                setOrigin("replayed", formatted("with the edits, up to event {}; the capture is not changed",
                                                uint64_t(question.shown.value_or(question.event))));
                results_->show(results);
                built_ = question;
                replayOnChip();
            };
        };
        thread_.ask(this, work, [this](const std::string& reason) { explainAll(sentence(reason)); });
    }

    void replayOnChip() {
        if (!built_) return;
        const auto explainBoth = [this](const QString& why) {
            code_->explain(why);
            registerSlot_->explain(why);
        };
        explainBoth("Replaying on " + chip_->currentText() + "…");
        auto work = [this, question = *built_,
                     chip = chip_->currentText().toStdString()](Explorer& explorer) -> Delivery {
            ChipEdit edit = editOnChip(explorer.session(), question, chip);
            std::vector<Row> rows;
            for (const Difference& each : edit.registers)
                rows.push_back({{{toQt(each.subject)},
                                 {toQt(each.before.value_or("")), Tone::Bad},
                                 {toQt(each.after.value_or("")), Tone::Good}}});
            return
                [this, chip, registers = Rows::of(std::move(rows)),
                 pairs = std::make_shared<const ShaderPairs>(std::move(edit.shaders[0]), std::move(edit.shaders[1]))] {
                    code_->show(pairs, {"recorded, on " + toQt(chip), "edited, on " + toQt(chip)});
                    registers_->setRows(registers);
                    registers.count ? registerSlot_->showContent()
                                    : registerSlot_->explain("The edit changes no register of " + toQt(chip) + ".");
                };
        };
        thread_.ask(chip_, work, [explainBoth](const std::string& reason) { explainBoth(sentence(reason)); });
    }

    CaptureThread& thread_ = context_.addThread("Replaying the edit");
    QComboBox* source_ = makeChoice({}, "The source to edit", [this] { showSource(); });
    QComboBox* when_ =
        makeChoice({"after this event", "at the end of its frame"}, "Where to compare the results", [this] {
            if (built_) replay();
        });
    QComboBox* chip_ = makeChoice({}, "The chip to compare the code on", [this] { replayOnChip(); });
    CodeEditor* editor_ = new CodeEditor("Edited source");
    RowTree* remarks_ = new RowTree("Edit remarks", {{""}}, {});
    EditResults* results_ = new EditResults;
    ShaderComparison* code_ = new ShaderComparison("Edited code");
    RowTree* registers_ = new RowTree("Edited registers", {{"Register", 400}, {"A: recorded"}, {"B: edited"}}, {});
    Slot* registerSlot_ = new Slot(registers_);

    std::optional<EventId> event_;
    QString run_;
    std::vector<NamedSource> sources_;
    int shownSource_ = -1;
    std::map<std::string, std::string> edits_;  // By the recorded text, so that they outlast the selection.
    std::set<std::string> saved_;
    std::vector<Diagnostic> diagnostics_;
    std::optional<EditQuestion> built_;
};

const Docked<EditPane> kDocked{{FileKind::Capture, Quarter::Code, 8}};

}  // namespace
}  // namespace gpuscope::viewers
