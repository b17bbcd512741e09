// A shader's source, NIR and machine code in columns. A line chosen in one marks what it became, or came from.
#include <QComboBox>
#include <QLineEdit>
#include <QSplitter>
#include <QTabBar>
#include <QToolButton>

#include "viewers/hardware/address_links.h"
#include "viewers/panes.h"
#include "viewers/shaders/code_columns.h"
#include "viewers/shaders/isa_listing.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;

// The first sample, or else the peak of register pressure.
uint32_t notableInstruction(const AnalysedShader& analysed) {
    const std::vector<decode::Instruction>& code = analysed.shader.program.instructions;
    const auto sample =
        std::ranges::find(code, decode::MemoryOperation::Sample, [](const auto& each) { return each.opcode->memory; });
    return sample == code.end() ? analysed.usage.live.vector.peakInstruction : uint32_t(sample - code.begin());
}

class ShaderPane : public Pane {
public:
    explicit ShaderPane(Context& context)
        : Pane(context, "Shader"), source_(context.follow), nir_(context.follow), assembly_(context) {
        stages_->setObjectName("Stages");
        stages_->setExpanding(false);
        connect(stages_, &QTabBar::currentChanged, [this] { showShader(); });
        source_.onPick = nir_.onPick = [this](const std::vector<uint32_t>& instructions) {
            isa_->setCurrent({});
            isa_->mark(instructions);
            if (!instructions.empty()) context_.selectCode(chosen(), instructions[0]);
        };
        isa_->onPick = [this](size_t line, int column) { pickInstruction(uint32_t(line), column); };
        find_->setMaximumWidth(200);
        focusOnFind(find_);
        isaCaption_->setFont(smallFont());
        isaSlot_->setObjectName("ISA column");

        columns_ = makeSplit(Qt::Horizontal, {{source_.widget(), 25},
                                              {nir_.widget(), 29},
                                              {makeStack({isaCaption_, isaSlot_}), 46},
                                              {assembly_.widget(), 40}});
        connect(columns_, &QSplitter::splitterMoved, [this] { sharesColumns_ = false; });
        const QString names[] = {"Source", "NIR", "ISA", "NVIDIA"};
        for (size_t i = 0; i < toggles_.size(); ++i)
            toggles_[i] = makeToggle(names[i], "Show the " + names[i] + " column", true, [this] { showColumns(); });
        setContent(makeStack({makeBar({stages_, nullptr, source_.choice(), nir_.choice(), toggles_[0], toggles_[1],
                                       toggles_[2], toggles_[3], find_}),
                              columns_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Instructions || !refresh() || link.index >= report_->shaders.size()) return false;
        stages_->setCurrentIndex(int(link.index));
        if (link.instructions.empty()) return true;
        toggles_[2]->setChecked(true);
        showColumns();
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

    void present() override {
        QSignalBlocker quiet(stages_);
        const QString previous = stages_->tabText(stages_->currentIndex());
        while (stages_->count()) stages_->removeTab(0);
        for (const AnalysedShader& each : report_->shaders)
            stages_->addTab(plainCaption(toQt(each.shader.hardwareStage + ' ' + each.shader.name).trimmed()));
        stages_->setCurrentIndex(int(report_->notableShader()));
        if (report_->shaders.empty()) {
            for (const SourceFile& source : report_->sources) stages_->addTab(plainCaption(toQt(source.name)));
            stages_->setCurrentIndex(stages_->count() - 1);
        }
        for (int tab = 0; tab < stages_->count(); ++tab)
            if (stages_->tabText(tab) == previous) stages_->setCurrentIndex(tab);
        quiet.unblock();
        stages_->updateGeometry();
        showShader();
    }

    void showColumns() {
        const bool hasAssembly = !report_->nvidiaDevice.empty();
        toggles_[3]->setVisible(hasAssembly);
        for (size_t i = 0; i < 3; ++i) columns_->widget(int(i))->setVisible(toggles_[i]->isChecked());
        // Its room is better used by NVIDIA's assembly than by the news that there is no NIR.
        if (hasAssembly && !shown()) nir_.widget()->hide();
        assembly_.widget()->setVisible(hasAssembly && toggles_[3]->isChecked());
        if (!assembly_.widget()->isHidden())
            assembly_.show(report_, shown() ? shown()->shader.name : report_->sources[chosen()].name);
        // A kernel's source is linked to its code, and its LLVM IR to nothing.
        const bool isKernel = shown() && !shown()->shader.llvmIr.empty();
        if (sharesColumns_)
            columns_->setSizes(isKernel  ? QList{40'000, 16'000, 44'000, 40'000}
                               : shown() ? QList{25'000, 29'000, 46'000, 40'000}
                                         : QList{50'000, 20'000, 22'000, 50'000});
    }

    void showShader() {
        const AnalysedShader* analysed = shown();
        isa_->setContents({});
        source_.show(*report_, analysed, chosen());
        nir_.show(analysed);
        if (stages_->count() == 0) return explainNoHardware(report_->whyNoDraw);
        showContent();
        showColumns();
        if (!analysed) {
            setOrigin("replayed", "the source, on this machine's driver");
            isaCaption_->show({{"ISA", Tone::Text}});
            if (!report_->selection.run.empty()) return isaSlot_->explain(sentence(report_->whyNoDraw));
            return offerRun(*isaSlot_, "A replay on a virtual chip gives the Radeon driver's NIR and machine code.");
        }
        describe(analysed->shader);
        isa_->show(report_, chosen());
        context_.selectCode(chosen(), {});
        if (isa_->count() == 0) return isaSlot_->explain("There is no machine code for this shader.");
        isaSlot_->showContent();
        const uint32_t start = notableInstruction(*analysed);
        pickInstruction(start, -1);
        isa_->setCurrent(start);
        isa_->scrollToTop(start - std::min(start, 6U));
    }

    void describe(const Shader& shader) {
        std::vector<Caption::Part> parts{{"read", Tone::Good, true}};
        if (shader.address)
            parts.insert(parts.end(), {{"code at"},
                                       {.text = formatted("{:#x}", uint64_t(*shader.address)),
                                        .link = linkToByte(*report_, *shader.address)}});
        else
            parts.push_back({formatted("{} {}", shader.chip.name, shader.compiler)});
        parts.push_back({"· " + toQt(report_->driver)});
        for (const std::string& note : shader.notes) parts.push_back({toQt(note), Tone::Changed});
        origin()->show(std::move(parts));
        isaCaption_->show({{"ISA", Tone::Text},
                           {formatted("{}, wave{} · live", shader.chip.llvmName, shader.program.waveSize)},
                           {toQt(nameOf(decode::Resource::Vgprs, shader.chip.generation)), Tone::Vector},
                           {shader.program.isVliw() ? "" : "SGPRs", Tone::Scalar}});
    }

    void pickInstruction(uint32_t instruction, int column) {
        if (instruction >= isa_->count()) return;
        isa_->mark({});
        isa_->trace(instruction, column);
        source_.markInstruction(instruction);
        nir_.markInstruction(instruction);
        context_.selectCode(chosen(), instruction);
    }

    void find() {
        bool isFound = false;
        for (Listing* listing :
             std::initializer_list<Listing*>{source_.listing(), nir_.listing(), isa_, assembly_.listing()}) {
            if (!listing->isVisible()) continue;
            // Each column goes to its own next match, and none drags another along.
            const auto onPick = std::exchange(listing->onPick, {});
            isFound |= listing->find(find_->text());
            listing->onPick = onPick;
        }
        if (!isFound)
            setOrigin("no match", find_->text(), Tone::Bad);
        else if (shown())
            describe(shown()->shader);
    }

    QTabBar* stages_ = new QTabBar;
    QLineEdit* find_ = makeEntry("Find in the shader", [this] { find(); });
    SourceColumn source_;
    NirColumn nir_;
    AssemblyColumn assembly_;
    IsaListing* isa_ = new IsaListing(context_.follow);
    Slot* isaSlot_ = new Slot(isa_);
    Caption* isaCaption_ = new Caption;
    QSplitter* columns_ = nullptr;
    std::array<QToolButton*, 4> toggles_{};
    bool sharesColumns_ = true;  // Until the user moves a divider.
};

const Docked<ShaderPane> kDocked{{FileKind::Capture, Quarter::Code, 1}, {FileKind::Shaders, Quarter::Code, 1}};

}  // namespace
}  // namespace gpuscope::viewers
