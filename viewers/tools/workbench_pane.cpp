// An editor for OpenCL C or GLSL that compiles as the user types, for two chips, two variants or two builds of Mesa.
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QMenu>
#include <QMessageBox>
#include <QSplitter>
#include <QTimer>
#include <QToolButton>
#include <future>

#include "inspect/cancellation.h"
#include "inspect/explore/file_report.h"
#include "inspect/shaders/event_sources.h"
#include "inspect/shaders/shader_files.h"
#include "storage/scratch_folder.h"
#include "viewers/panes.h"
#include "viewers/parts/code_editor.h"
#include "viewers/parts/dialogs.h"
#include "viewers/shaders/shader_comparison.h"
#include "viewers/tools/source_document.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

struct Language {
    const char* title;
    std::string_view stage;  // What a capture calls its source.
    const char* extension;
};

constexpr Language kLanguages[] = {
    {"OpenCL C", "program", ".cl"},         {"GLSL vertex", "vertex", ".vert"},
    {"GLSL fragment", "fragment", ".frag"}, {"GLSL compute", "compute", ".comp"},
    {"GLSL geometry", "geometry", ".geom"}, {"shader_test", "shader_test", ".shader_test"}};

// In typing, after which the text is compiled.
constexpr int kPauseMilliseconds = 500;

constexpr const char* kFirstKernel = R"(kernel void scale(global float4* data, float factor)
{
    data[get_global_id(0)] *= factor;
}
)";

// Past the end for a name that tells none.
int languageOf(const QString& name) {
    const auto* found = std::ranges::find_if(kLanguages, [&](const Language& each) {
        return name == toQt(each.stage) || QString(name).remove(".glsl").endsWith(each.extension, Qt::CaseInsensitive);
    });
    return int(found - kLanguages);
}

struct Variant {
    std::string text, extension, chip, options, folder, mesa;
    bool usesMesa = false;

    bool operator==(const Variant&) const = default;
};

std::vector<Shader> compile(const Variant& variant) {
    const storage::ScratchFolder folder;
    ShaderFileOptions options{.chips = {decode::chipNamed(variant.chip)},
                              .buildOptions = optionWords(variant.options),
                              .usesMesa = variant.usesMesa,
                              .keepsFunctions = true};
    if (!variant.folder.empty()) options.buildOptions.push_back("-I" + variant.folder);
    if (!variant.mesa.empty()) options.mesa = variant.mesa;
    const std::string path = folder.write("source" + variant.extension, variant.text);
    try {
        return loadShaders({path}, options);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(
            toQt(error.what()).remove(toQt(path + ": ")).remove(toQt(folder.path(""))).toStdString());
    }
}

// The instructions that each line became, in all of the text's kernels and functions.
CodeEditor::ByLine costsOf(const std::vector<Shader>& shaders) {
    std::map<int, uint32_t> counts;
    for (const Shader& shader : shaders)
        for (uint32_t index = 0; index < shader.program.instructions.size(); ++index)
            if (const decode::SourceRow* row = shader.sourceOf(index);
                row && shader.sources.at(row->file).name.ends_with("source.cl"))
                ++counts[int(row->line)];
    CodeEditor::ByLine costs;
    for (const auto& [line, count] : counts) costs[line] = QString::number(count);
    return costs;
}

class WorkbenchPane : public Pane {
public:
    explicit WorkbenchPane(Context& context) : Pane(context, "Workbench") {
        for (const Language& language : kLanguages) language_->addItem(language.title);
        for (QComboBox* chip : chips_)
            for (const decode::Chip& each : decode::virtualChips()) chip->addItem(toQt(each.name));
        chips_[0]->setCurrentText("hawaii");
        chips_[1]->setCurrentText(decode::kUsualChip);
        mesa_->setPlaceholderText("Another Mesa's prefix");
        mesa_->setFixedWidth(150);
        editor_->setAcceptDrops(false);
        setText(kFirstKernel);
        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, [this] { build(); });
        editor_->onEdit = [this] { pause_.start(kPauseMilliseconds); };
        connect(editor_, &QPlainTextEdit::modificationChanged, [this] { describe(); });
        origin()->setObjectName("Workbench origin");
        QWidget* bar = makeBar({makeFileButton(), language_, compiler_, options_,
                                makeButton("Build", "Build now", [this] { build(); }), nullptr, pin_,
                                new Caption({{"A", Tone::Bad, true}}), chips_[0],
                                new Caption({{"B", Tone::Good, true}}), chips_[1], mesa_});
        setContent(makeStack({bar, makeSplit(Qt::Horizontal, {{editor_, 31}, {results_, 69}})}));
        showContent();
    }

    void markCode(size_t shader, std::optional<uint32_t>) override { shader_ = shader; }
    void showNothing(const QString&) override {
        // A file that does not compile is one to edit.
        if (context_.kind == FileKind::Shaders && languageOf(toQt(context_.path)) < language_->count() &&
            !std::exchange(hasTaken_, true))
            open(toQt(context_.path));
    }

    bool mayClose() override {
        if (!editor_->document()->isModified()) return true;
        const auto answer =
            QMessageBox::question(this, "Workbench", "The workbench's text has not been saved.",
                                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
        return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save(false));
    }

private:
    QToolButton* makeFileButton() {
        QToolButton* button = makeButton("Text ▾", "Take, open or save the text", {});
        auto* menu = new QMenu(button);
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(menu);
        menu->addAction("Take the source that the Shader pane shows", [this] { take(); });
        menu->addAction("Open…", [this] {
            const QString path =
                mayClose() ? QFileDialog::getOpenFileName(
                                 this, "Open", document_.path(),
                                 "Sources (*.cl *.vert *.frag *.comp *.geom *.glsl *.shader_test);;All files (*)")
                           : "";
            if (!path.isEmpty()) open(path);
        });
        for (QAction* action : {menu->addAction("Save", QKeySequence::Save, [this] { save(false); }),
                                menu->addAction("Save as…", QKeySequence("Ctrl+Shift+S"), [this] { save(true); })}) {
            action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
            addAction(action);
        }
        return button;
    }

    // Only the first time, so that the user's edits stay.
    void present() override {
        if (!std::exchange(hasTaken_, true)) take();
    }

    void setText(const QString& text) {
        editor_->replaceText(text);
        editor_->document()->setModified(false);
    }

    // toPlainText() would turn spaces that do not break into plain ones.
    QString text() const { return editor_->document()->toRawText().replace(QChar::ParagraphSeparator, '\n'); }

    void open(const QString& path) {
        try {
            setText(document_.open(path));
        } catch (const std::runtime_error& error) {
            return showError(this, error.what());
        }
        if (languageOf(path) < language_->count()) language_->setCurrentIndex(languageOf(path));
        build();
    }

    bool save(bool asksForName) {
        const Language& language = kLanguages[language_->currentIndex()];
        try {
            if (!asksForName && !document_.path().isEmpty()) {
                document_.save(text());
            } else {
                const QString path = askForNewFile(this, "Save the text", formatted("shader{}", language.extension),
                                                   formatted("{} (*{})", language.title, language.extension));
                if (path.isEmpty()) return false;
                document_.saveAs(path, text());
            }
        } catch (const std::runtime_error& error) {
            return showError(this, error.what()), false;
        }
        editor_->document()->setModified(false);
        describe();
        if (document_.path() == toQt(context_.path)) context_.retry();
        return true;
    }

    void take() {
        if (!refresh() || !mayClose()) return;
        const std::vector<AnalysedShader>& all = report_->shaders;
        const Shader* shown =
            all.empty() ? nullptr : &all[shader_ < all.size() ? shader_ : report_->notableShader()].shader;
        if (shown) {
            results_->prefer(toQt(shown->name));
            chips_[1]->setCurrentText(toQt(shown->chip.name));
            if (!pinned_ && chips_[0]->currentIndex() == chips_[1]->currentIndex())
                chips_[0]->setCurrentText(shown->chip.name == "hawaii" ? decode::kUsualChip : "hawaii");
        }
        if (!report_->event && languageOf(toQt(context_.path)) < language_->count()) return open(toQt(context_.path));
        for (const SourceFile& source : shown ? shown->sources : report_->sources) {
            if (source.text.empty() || !report_->event || languageOf(toQt(source.name)) == language_->count()) continue;
            language_->setCurrentIndex(languageOf(toQt(source.name)));
            options_->setText(toQt(harmlessOptions(report_->state->launch.buildOptions)).trimmed());
            document_.detach();
            setText(toQt(source.text));
            const qsizetype start = text().indexOf(
                ' ' + (shown && !report_->state->launch.kernel.empty() ? toQt(shown->name) : "main") + '(');
            editor_->goToLine(int(text().left(std::max<qsizetype>(start, 0)).count('\n')) + 1);
        }
        build();
    }

    Variant variantFor(const QComboBox* chip) const {
        const bool isOpenCl = language_->currentIndex() == 0;
        return {text().toStdString(),
                kLanguages[language_->currentIndex()].extension,
                chip->currentText().toStdString(),
                options_->text().toStdString(),
                document_.path().isEmpty() ? "" : QFileInfo(document_.path()).absolutePath().toStdString(),
                "",
                isOpenCl && compiler_->currentIndex() == 1};
    }

    void pin() {
        pinned_ = pin_->isChecked() ? std::optional(variantFor(chips_[0])) : std::nullopt;
        if (pinned_) chips_[0]->setCurrentIndex(chips_[1]->currentIndex());
        build();
    }

    // With the same chip and compiler on both sides, all that differs is Mesa's doing.
    void chooseMesa() {
        if (!mesa_->text().trimmed().isEmpty()) {
            chips_[0]->setCurrentIndex(chips_[1]->currentIndex());
            compiler_->setCurrentIndex(1);
        }
        build();
    }

    void build() {
        pause_.stop();
        for (QWidget* control : std::initializer_list<QWidget*>{compiler_, options_})
            control->setVisible(language_->currentIndex() == 0);
        Variant first = pinned_.value_or(variantFor(chips_[0])), second = variantFor(chips_[1]);
        first.chip = chips_[0]->currentText().toStdString();
        second.mesa = mesa_->text().trimmed().toStdString();
        auto work = [this, first, second, isPinned = pinned_.has_value()]() -> Background::Delivery {
            std::future<std::vector<Shader>> beside;
            if (first != builtVariant_ && first != second) {
                beside = std::async(std::launch::async, [&] {
                    const WorkWatch watch([this](uint64_t, uint64_t) { return builds_.keepsGoing(); });
                    return compile(first);
                });
            }
            const std::vector<Shader> edited = compile(second);
            if (first != builtVariant_) built_ = beside.valid() ? beside.get() : edited;
            builtVariant_ = first;
            const auto pairs = std::make_shared<ShaderPairs>(built_, edited);
            const std::array titles{
                formatted("{}{} · {}", first.chip, isPinned ? ", the pinned text" : "", built_.at(0).compiler),
                formatted("{}{}{} · {}", second.chip, second.mesa.empty() ? "" : ", ", second.mesa,
                          edited.at(0).compiler)};
            return [this, pairs, titles, costs = costsOf(edited)] {
                if (!pause_.isActive()) editor_->setFigures(costs);
                results_->show(pairs, titles);
                describe({"compiled", Tone::Good, true});
            };
        };
        describe({"compiling…", Tone::Changed, true});
        builds_.request(this, work, [this](const std::string& reason) {
            describe({"not compiled", Tone::Bad, true});
            if (!pause_.isActive()) editor_->setProblems(CodeEditor::problemsIn(toQt(reason)));
            const int line = editor_->problems().empty() ? 0 : editor_->problems().begin()->first;
            if (!line) return results_->explain(sentence(reason), "Try again", [this] { build(); });
            results_->explain(toQt(reason), formatted("Go to line {}", line), [this, line] {
                editor_->goToLine(line);
                editor_->setFocus();
            });
        });
    }

    void describe(const Caption::Part& state = {}) {
        if (!state.text.isEmpty()) state_ = state;
        origin()->show(
            {state_,
             {document_.path().isEmpty() ? "a text with no file" : document_.path(), Tone::Text},
             {editor_->document()->isModified() ? "not saved" : "", Tone::Changed, true},
             {language_->currentIndex() == 0 ? "· nothing is run; the margin has B's instructions for each line"
                                             : "· nothing is run"}});
    }

    Background& builds_ = context_.addThread("Compiling").background();
    QComboBox* language_ = makeChoice({}, "Language", [this] { build(); });
    QComboBox* compiler_ = makeChoice({"clang", "Mesa"}, "Compiler", [this] { build(); });
    QLineEdit* options_ = makeEntry("Build options", [this] { build(); });
    std::array<QComboBox*, 2> chips_{makeChoice({}, "Chip A", [this] { build(); }),
                                     makeChoice({}, "Chip B", [this] { build(); })};
    QLineEdit* mesa_ =
        makeEntry("Compile B with the Mesa that is installed under this prefix", [this] { chooseMesa(); });
    QToolButton* pin_ =
        makeToggle("Pin as A", "Keep this text as A, and compare edits with it", false, [this] { pin(); });
    CodeEditor* editor_ = new CodeEditor("Editor");
    ShaderComparison* results_ = new ShaderComparison("Built");
    SourceDocument document_;
    Caption::Part state_;
    QTimer pause_;
    std::optional<Variant> pinned_;
    size_t shader_ = SIZE_MAX;
    bool hasTaken_ = false;
    Variant builtVariant_;  // These two are A's last build, and the building thread's alone.
    std::vector<Shader> built_;
};

const Docked<WorkbenchPane> kDocked{{FileKind::Capture, Quarter::Code, 2},
                                    {FileKind::Shaders, Quarter::Code, 2},
                                    {FileKind::Workbench, Quarter::Code, 1}};

}  // namespace
}  // namespace gpuscope::viewers
