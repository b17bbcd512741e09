// A shader's source, NIR and machine code in columns. A line chosen in one marks what it became, or came from.
#include <QComboBox>
#include <QLineEdit>
#include <QPainter>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>

#include "inspect/explore/event_report.h"
#include "viewers/panes.h"
#include "viewers/shaders/isa_listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using decode::IsaLink;

// One choice for the middle column.
struct Form {
    const decode::NirShader* nir = nullptr;  // Null for LLVM IR.
    const StageUsage* usage = nullptr;
    bool isCompiled = false;
    bool marksIndexing = false;
};

bool holds(const std::vector<uint32_t>& list, size_t value) { return std::ranges::find(list, value) != list.end(); }

QString costText(const decode::Cost& cost) {
    QStringList parts{counted(cost.instructions, "instruction")};
    if (const uint32_t loads = cost.laneAccesses(decode::MemoryOperation::Load)) parts += counted(loads, "load");
    if (const uint32_t stores = cost.laneAccesses(decode::MemoryOperation::Store)) parts += counted(stores, "store");
    if (cost.conversions) parts += counted(cost.conversions, "conversion");
    return parts.join(", ");
}

class ShaderPane : public Pane {
public:
    explicit ShaderPane(Context& context) : Pane(context, "Shader") {
        stages_->setObjectName("Stages");
        stages_->setExpanding(false);
        connect(stages_, &QTabBar::currentChanged, [this] { showShader(); });
        source_->onPick = [this](size_t line, int column) { pickSource(line, column); };
        nir_->onPick = [this](size_t line, int column) { pickNir(line, column); };
        nir_->onActivate = [this](size_t) { goToDefinition(); };
        isa_->onPick = [this](size_t line, int column) { pickInstruction(uint32_t(line), column); };
        find_->setMaximumWidth(200);
        focusOnFind(find_);
        nirSlot_->setObjectName("NIR column");

        QWidget* columns[] = {makeStack({sourceCaption_, sourceSlot_}), makeStack({nirCaption_, nirSlot_}),
                              makeStack({isaCaption_, isaSlot_})};
        for (Caption* caption : {sourceCaption_, nirCaption_, isaCaption_}) caption->setFont(smallFont());
        const auto toggle = [](const QString& name, QWidget* column) {
            return makeToggle(name, "Show the " + name + " column", true,
                              [column] { column->setVisible(column->isHidden()); });
        };
        setContent(makeStack({makeBar({stages_, nullptr, files_, forms_, toggle("Source", columns[0]),
                                       toggle("NIR", columns[1]), toggle("ISA", columns[2]), find_}),
                              makeSplit(Qt::Horizontal, {{columns[0], 25}, {columns[1], 29}, {columns[2], 46}})}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Instructions || !refresh() || link.index >= report_->shaders.size()) return false;
        stages_->setCurrentIndex(int(link.index));
        if (link.instructions.empty()) return true;
        const uint32_t first = std::ranges::min(link.instructions);
        pickInstruction(first, -1);
        isa_->mark(link.instructions);
        isa_->setCurrent(first);
        return true;
    }

private:
    size_t chosen() const { return size_t(stages_->currentIndex()); }
    const AnalysedShader* shown() const {
        return chosen() < report_->shaders.size() ? &report_->shaders[chosen()] : nullptr;
    }
    const Form* form() const {
        return forms_->currentIndex() < 0 ? nullptr : &formList_[size_t(forms_->currentIndex())];
    }

    void present() override {
        QSignalBlocker quiet(stages_);
        const QString previous = stages_->tabText(stages_->currentIndex());
        while (stages_->count()) stages_->removeTab(0);
        for (const AnalysedShader& each : report_->shaders)
            stages_->addTab(plainCaption(toQt(each.shader.hardwareStage + ' ' + each.shader.name).trimmed()));
        stages_->setCurrentIndex(int(report_->mainShader()));
        if (report_->shaders.empty()) {
            for (const SourceFile& source : report_->sources) stages_->addTab(toQt(source.name));
            stages_->setCurrentIndex(stages_->count() - 1);
        }
        for (int tab = 0; tab < stages_->count(); ++tab)
            if (stages_->tabText(tab) == previous) stages_->setCurrentIndex(tab);
        quiet.unblock();
        stages_->updateGeometry();
        showShader();
    }

    void showShader() {
        for (Listing* listing : std::initializer_list<Listing*>{source_, nir_, isa_}) listing->setContents({});
        word_.clear();
        if (stages_->count() == 0) return explainNoHardware(report_->whyNoDraw);
        showContent();
        listForms();
        showSource();
        showForm();
        const AnalysedShader* analysed = shown();
        if (!analysed) {
            setOrigin("replayed", "the source, on this machine's driver");
            isaCaption_->show({{"ISA", Tone::Text}});
            if (!report_->selection.run.empty()) return isaSlot_->explain(sentence(report_->whyNoDraw));
            return isaSlot_->explain("A replay on a virtual chip gives the Radeon driver's NIR and machine code.",
                                     "Replay on polaris10", [this] { context_.addRun("polaris10"); });
        }
        const Shader& shader = analysed->shader;
        std::vector<Caption::Part> origins{
            {"read", Tone::Good, true},
            {shader.address ? formatted("code at {:#x}, where the packets point ·", uint64_t(*shader.address))
                            : formatted("{} {} ·", shader.chip.name, shader.compiler)},
            {toQt(report_->driver)}};
        for (const std::string& note : shader.notes) origins.push_back({toQt(note), Tone::Changed});
        origin()->show(std::move(origins));
        isaCaption_->show({{"ISA", Tone::Text},
                           {formatted("{}, wave{} · live", shader.chip.llvmName, shader.program.waveSize)},
                           {toQt(nameOf(decode::Resource::Vgprs, shader.chip.generation)), Tone::Vector},
                           {shader.program.isVliw() ? "" : "SGPRs", Tone::Scalar}});
        isa_->show(report_, chosen());
        context_.selectCode(chosen(), {});
        if (isa_->count() == 0) return isaSlot_->explain("There is no machine code for this shader.");
        isaSlot_->showContent();
        const uint32_t start = notableInstruction(*analysed);
        pickInstruction(start, -1);
        isa_->setCurrent(start);
        isa_->scrollToTop(start - std::min(start, 6U));
    }

    // The first sample, or else the peak of register pressure.
    static uint32_t notableInstruction(const AnalysedShader& analysed) {
        const std::vector<decode::Instruction>& code = analysed.shader.program.instructions;
        const auto sample = std::ranges::find(code, decode::MemoryOperation::Sample,
                                              [](const auto& each) { return each.opcode->memory; });
        return sample == code.end() ? analysed.usage.live.vector.peakInstruction : uint32_t(sample - code.begin());
    }

    void listForms() {
        const int previous = forms_->currentIndex();
        forms_->clear();
        files_->clear();
        formList_.clear();
        if (const AnalysedShader* analysed = shown()) {
            const Shader& shader = analysed->shader;
            for (size_t i = 0; i < shader.stages.size(); ++i) {
                const ShaderStage& stage = shader.stages[i];
                const auto add = [&](const std::optional<decode::NirShader>& nir, const char* when, bool isCompiled) {
                    if (!nir) return;
                    formList_.push_back(
                        {&*nir, &analysed->usage.stages[i], isCompiled, !isCompiled || !stage.handedOver});
                    forms_->addItem(formatted("{}NIR as {}", shader.stages.size() > 1 ? stage.name + ' ' : "", when));
                };
                add(stage.compiled, "compiled", true);
                add(stage.handedOver, "handed to the driver", false);
            }
            if (!shader.llvmIr.empty()) formList_.emplace_back(), forms_->addItem("LLVM IR");
            for (const SourceFile& file : shader.sources) files_->addItem(toQt(file.name));
            const auto hasText = [](const SourceFile& file) { return !file.text.empty(); };
            files_->setCurrentIndex(int(std::ranges::find_if(shader.sources, hasText) - shader.sources.begin()));
        }
        if (previous > 0 && previous < forms_->count()) forms_->setCurrentIndex(previous);
        forms_->setVisible(forms_->count() > 1);
        files_->setVisible(files_->count() > 1);
    }

    // Lines of a text, with the chosen word framed.
    Listing::Contents textContents(std::string_view text, Syntax syntax, const Listing* listing) const {
        const QStringList lines = toQt(text).replace('\t', "    ").split('\n');
        std::vector<bool> inComment{false};
        for (const QString& line : lines) inComment.push_back(endsInComment(line, inComment.back()));
        return {size_t(lines.size()),
                [this, lines, inComment, listing](size_t index) {
                    ListedLine line{.number = QString::number(index + 1),
                                    .text = lines[qsizetype(index)],
                                    .isInComment = inComment[index]};
                    if (wordIn_ == listing) line.boxes = occurrences(line.text, word_, Tone::Accent);
                    return line;
                },
                syntax};
    }

    const LineCost* costOf(size_t line) const {
        if (!shown()) return nullptr;
        const std::vector<LineCost>& lines = shown()->usage.lines;
        const auto wanted = std::pair(uint32_t(files_->currentIndex()), uint32_t(line + 1));
        const auto place = [](const LineCost& cost) { return std::pair(cost.file, cost.line); };
        const auto found = std::ranges::lower_bound(lines, wanted, {}, place);
        return found != lines.end() && place(*found) == wanted ? &*found : nullptr;
    }

    void showSource() {
        const SourceFile* file = !shown() ? &report_->sources[chosen()]
                                 : files_->currentIndex() < 0
                                     ? nullptr
                                     : &shown()->shader.sources[size_t(files_->currentIndex())];
        const bool hasCosts = shown() && !shown()->usage.lines.empty();
        sourceCaption_->show({{"Source", Tone::Text},
                              {file ? toQt(file->language) : ""},
                              {hasCosts ? "instructions a line" : "", Tone::Number}});
        if (!file || file->text.empty()) {
            const bool isDrivers =
                report_->draw && report_->event && !report_->hardware->draws[*report_->draw].byApplication;
            return sourceSlot_->explain(isDrivers ? "This shader is the driver's own, and has no source."
                                        : report_->state && !file
                                            ? "The program gave no source for this stage, so the driver wrote it."
                                            : "Its source is not at hand.");
        }
        Listing::Contents contents = textContents(file->text, Syntax::Source, source_);
        if (hasCosts) {
            contents.tipAt = [this](size_t line) { return costOf(line) ? costText(costOf(line)->cost) : QString(); };
            contents.at = [plain = contents.at, tip = contents.tipAt](size_t index) {
                ListedLine line = plain(index);
                line.remark = tip(index);
                return line;
            };
            contents.gutterWidth = 26;
            contents.paintGutter = [this](QPainter& painter, const QRect& gutter, size_t first) {
                painter.setPen(colourOf(Tone::Number));
                for (QRect cell(gutter.left(), 0, gutter.width() - 4, source_->lineHeight());
                     cell.top() < gutter.height(); cell.translate(0, cell.height()))
                    if (const LineCost* cost = costOf(first++))
                        painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter,
                                         QString::number(cost->cost.instructions));
            };
        }
        source_->setContents(std::move(contents));
        if (const size_t at = file->text.find("void main"); at != std::string::npos)
            source_->scrollToTop(size_t(std::count(file->text.begin(), file->text.begin() + ptrdiff_t(at), '\n')));
        sourceSlot_->showContent();
    }

    void showForm() {
        const bool isDoubtful =
            shown() && std::ranges::count(shown()->shader.stages, false, &ShaderStage::nirIsCertain);
        nirCaption_->show({{form() ? forms_->currentText() : "NIR", Tone::Text},
                           {isDoubtful ? "other NIR fits this code too" : "", Tone::Changed},
                           {!form()              ? ""
                            : !form()->nir       ? "this compiler uses no NIR"
                            : form()->isCompiled ? "links to ISA are inferred"
                                                 : ""}});
        if (!form())
            return nirSlot_->explain(shown() ? "The driver printed no NIR for this code."
                                             : "There is no NIR without the Radeon driver's shader.");
        nirSlot_->showContent();
        if (!form()->nir) return nir_->setContents(textContents(shown()->shader.llvmIr, Syntax::LlvmIr, nir_));
        nir_->setContents({form()->nir->lines.size(), [this](size_t index) { return nirLine(index); }, Syntax::Nir});
        const std::vector<decode::NirLine>& lines = form()->nir->lines;
        nir_->scrollToTop(
            size_t(std::ranges::find(lines, decode::NirLine::Kind::Block, &decode::NirLine::kind) - lines.begin()));
        std::vector<uint32_t> indexed;
        for (const decode::IndirectAccess& access : form()->usage->indirectAccesses)
            if (form()->marksIndexing) indexed.insert(indexed.end(), access.lines.begin(), access.lines.end());
        nir_->mark(std::move(indexed));
    }

    ListedLine nirLine(size_t index) const {
        const decode::NirShader& nir = *form()->nir;
        const decode::NirLine& source = nir.lines[index];
        // Mesa pads these into columns, which costs more room than a narrow pane has.
        const qsizetype depth = qsizetype(std::min(source.text.find_first_not_of("\t "), source.text.size()));
        ListedLine line{QString::number(index + 1),
                        toQt(source.text).left(depth).replace('\t', ' ') + toQt(source.text).simplified()};
        if (wordIn_ == nir_) line.boxes = occurrences(line.text, word_, Tone::Accent);
        for (const decode::NirReference& reference : source.references)
            if (reference.defines && !line.boxes.empty() && toQt(nir.values[reference.value].name) == word_)
                line.boxes[0].tone = Tone::Changed;
        for (const decode::IndirectAccess& access : form()->usage->indirectAccesses) {
            if (!form()->marksIndexing || !holds(access.lines, index)) continue;
            line.remark = formatted("indexed at run time: {}", nameOf(access.lowering));
            line.wash = Tone::Changed;
        }
        return line;
    }

    void chooseWord(Listing* listing, size_t line, int column) {
        word_ = wordAt(listing->line(line).text, column);
        wordIn_ = listing;
    }

    void markInstructions(const std::vector<uint32_t>& instructions) {
        isa_->setCurrent({});
        isa_->mark(instructions);
        if (!instructions.empty()) context_.selectCode(chosen(), instructions[0]);
    }

    void pickSource(size_t line, int column) {
        chooseWord(source_, line, column);
        source_->mark({});
        markInstructions(costOf(line) ? costOf(line)->instructions : std::vector<uint32_t>{});
    }

    void pickNir(size_t line, int column) {
        chooseWord(nir_, line, column);
        nir_->mark({});
        std::vector<uint32_t> instructions;
        if (form()->isCompiled)
            for (const IsaLink& link : form()->usage->links)
                if (holds(link.nirLines, line))
                    instructions.insert(instructions.end(), link.instructions.begin(), link.instructions.end());
        markInstructions(instructions);
    }

    void goToDefinition() {
        if (!form()->nir) return;
        for (const decode::NirValue& value : form()->nir->values)
            if (toQt(value.name) == word_ && !value.definitions.empty()) nir_->setCurrent(value.definitions[0]);
    }

    void pickInstruction(uint32_t instruction, int column) {
        if (instruction >= isa_->count()) return;
        isa_->mark({});
        isa_->trace(instruction, column);
        const decode::SourceRow* row = shown()->shader.sourceOf(instruction);
        const bool isInFile = row && int(row->file) == files_->currentIndex();
        source_->setCurrent({});
        source_->mark(isInFile ? std::vector{row->line - 1} : std::vector<uint32_t>{});
        if (form() && form()->isCompiled) {
            const auto link = std::ranges::find_if(
                form()->usage->links, [&](const IsaLink& each) { return holds(each.instructions, instruction); });
            nir_->setCurrent({});
            nir_->mark(link == form()->usage->links.end() ? std::vector<uint32_t>{} : link->nirLines);
        }
        context_.selectCode(chosen(), instruction);
    }

    void find() {
        for (Listing* listing : std::initializer_list<Listing*>{source_, nir_, isa_}) {
            if (!listing->isVisible()) continue;
            // Each column goes to its own next match, and none drags another along.
            const auto onPick = std::exchange(listing->onPick, {});
            listing->find(find_->text());
            listing->onPick = onPick;
        }
    }

    QTabBar* stages_ = new QTabBar;
    QComboBox* files_ = makeChoice({}, "Source file", [this] { showSource(); });
    QComboBox* forms_ = makeChoice({}, "Intermediate form", [this] { showForm(); });
    QLineEdit* find_ = makeEntry("Find in the shader", [this] { find(); });
    Listing* source_ = new Listing("Source", context_.follow);
    Listing* nir_ = new Listing("NIR", context_.follow);
    IsaListing* isa_ = new IsaListing(context_.follow);
    Slot* sourceSlot_ = new Slot(source_);
    Slot* nirSlot_ = new Slot(nir_);
    Slot* isaSlot_ = new Slot(isa_);
    Caption* sourceCaption_ = new Caption;
    Caption* nirCaption_ = new Caption;
    Caption* isaCaption_ = new Caption;
    std::vector<Form> formList_;
    QString word_;
    const Listing* wordIn_ = nullptr;
};

}  // namespace

Pane* makeShaderPane(Context& context) { return new ShaderPane(context); }

}  // namespace gpuscope::viewers
