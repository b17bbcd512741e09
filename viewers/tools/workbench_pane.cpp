// An editor for OpenCL C or GLSL that compiles as the user types, for two chips or against a pinned variant.
#include <QComboBox>
#include <QPlainTextEdit>
#include <QSplitter>
#include <QSyntaxHighlighter>
#include <QTimer>
#include <QToolButton>

#include "inspect/explore/event_report.h"
#include "inspect/scratch_folder.h"
#include "inspect/shaders/shader_files.h"
#include "viewers/panes.h"
#include "viewers/parts/syntax.h"
#include "viewers/shaders/shader_comparison.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

struct Language {
    const char* title;
    std::string_view sourceName;  // What a capture calls it.
    const char* extension;
};

constexpr Language kLanguages[] = {{"OpenCL C", "program", ".cl"},
                                   {"GLSL vertex", "vertex", ".vert"},
                                   {"GLSL fragment", "fragment", ".frag"},
                                   {"GLSL compute", "compute", ".comp"},
                                   {"GLSL geometry", "geometry", ".geom"}};

constexpr const char* kFirstKernel = R"(kernel void scale(global float4* data, float factor)
{
    data[get_global_id(0)] *= factor;
}
)";

struct Variant {
    std::string text, extension, chip;

    bool operator==(const Variant&) const = default;
};

std::vector<Shader> compile(const Variant& variant) {
    const ScratchFolder folder;
    return loadShaders({folder.write("workbench" + variant.extension, variant.text)},
                       {.chips = {decode::chipNamed(variant.chip)}});
}

class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

private:
    void highlightBlock(const QString& text) override {
        for (const Span& span : highlight(text, Syntax::Source))
            setFormat(span.begin, span.length, colourOf(span.tone));
    }
};

class WorkbenchPane : public Pane {
public:
    explicit WorkbenchPane(Context& context) : Pane(context, "Workbench") {
        for (const Language& language : kLanguages) language_->addItem(language.title);
        for (QComboBox* chip : chips_)
            for (const decode::Chip& each : decode::virtualChips()) chip->addItem(toQt(each.name));
        chips_[0]->setCurrentText("hawaii");
        chips_[1]->setCurrentText("polaris10");
        editor_->setObjectName("Editor");
        editor_->setFont(codeFont());
        editor_->setLineWrapMode(QPlainTextEdit::NoWrap);
        editor_->setPlainText(kFirstKernel);
        pause_.setSingleShot(true);
        connect(&pause_, &QTimer::timeout, [this] { build(); });
        connect(editor_->document(), &QTextDocument::contentsChange, [this] {
            if (editor_->hasFocus()) pause_.start(500);
        });
        QWidget* bar = makeBar(
            {language_,
             makeButton("Take the shown source", "Take the source of the shader that is shown", [this] { take(); }),
             makeButton("Build", "Build now", [this] { build(); }), nullptr, pin_,
             new Caption({{"A", Tone::Bad, true}}), chips_[0], new Caption({{"B", Tone::Good, true}}), chips_[1]});
        setContent(makeStack({bar, makeSplit(Qt::Horizontal, {{editor_, 3}, {results_, 7}})}));
        showContent();
    }

    void markCode(size_t shader, std::optional<uint32_t>) override { shader_ = shader; }

    void showNothing(const QString&) override {}

private:
    // Only the first time, so that the user's edits stay.
    void present() override {
        if (!std::exchange(hasTaken_, true)) take();
    }

    void changeEvent(QEvent* event) override {
        if (event->type() == QEvent::PaletteChange) highlighter_->rehighlight();
    }

    std::vector<SourceFile> shownSources() const {
        if (report_->shaders.empty()) return report_->sources;
        return report_->shaders[shader_ < report_->shaders.size() ? shader_ : report_->mainShader()].shader.sources;
    }

    void take() {
        for (const SourceFile& source : refresh() ? shownSources() : std::vector<SourceFile>{}) {
            const auto* language = std::ranges::find_if(kLanguages, [&](const Language& each) {
                return source.name == each.sourceName || source.name.ends_with(each.extension);
            });
            if (source.text.empty() || language == std::end(kLanguages)) continue;
            language_->setCurrentIndex(int(language - kLanguages));
            // As an edit, which can be undone.
            QTextCursor all(editor_->document());
            all.select(QTextCursor::Document);
            all.insertText(toQt(source.text));
            editor_->moveCursor(QTextCursor::Start);
        }
        build();
    }

    Variant variantFor(const QComboBox* chip) const {
        return {editor_->toPlainText().toStdString(), kLanguages[language_->currentIndex()].extension,
                chip->currentText().toStdString()};
    }

    void pin() {
        pinned_ = pin_->isChecked() ? std::optional(variantFor(chips_[0])) : std::nullopt;
        if (pinned_) chips_[0]->setCurrentIndex(chips_[1]->currentIndex());
        build();
    }

    void build() {
        pause_.stop();
        Variant first = pinned_.value_or(variantFor(chips_[0]));
        first.chip = chips_[0]->currentText().toStdString();
        const Variant second = variantFor(chips_[1]);
        const std::array titles{toQt(first.chip) + (pinned_ ? ", the pinned text" : ""), toQt(second.chip)};
        auto work = [this, first, second, titles]() -> Background::Delivery {
            const std::vector<Shader> edited = compile(second);
            const auto pairs = std::make_shared<ShaderPairs>(first == second ? edited : compile(first), edited);
            return [this, pairs, titles] {
                setOrigin("compiled",
                          "by " + toQt(pairs->sides[1][0].compiler) + "; nothing is run, and no file is changed");
                results_->show(pairs, titles);
            };
        };
        context_.tools.request(this, work, [this](const std::string& reason) {
            setOrigin("not compiled", {}, Tone::Bad);
            results_->explain(toQt(reason));
        });
    }

    QComboBox* language_ = makeChoice({}, "Language", [this] { build(); });
    std::array<QComboBox*, 2> chips_{makeChoice({}, "Chip A", [this] { build(); }),
                                     makeChoice({}, "Chip B", [this] { build(); })};
    QToolButton* pin_ =
        makeToggle("Pin as A", "Keep this text as A, and compare edits with it", false, [this] { pin(); });
    QPlainTextEdit* editor_ = new QPlainTextEdit;
    Highlighter* highlighter_ = new Highlighter(editor_->document());
    ShaderComparison* results_ = new ShaderComparison("Built");
    QTimer pause_;
    std::optional<Variant> pinned_;
    size_t shader_ = SIZE_MAX;
    bool hasTaken_ = false;
};

}  // namespace

Pane* makeWorkbenchPane(Context& context) { return new WorkbenchPane(context); }

}  // namespace gpuscope::viewers
