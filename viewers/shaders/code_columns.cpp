#include "viewers/shaders/code_columns.h"

#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QPainter>

#include "inspect/shaders/event_sources.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using decode::IsaLink;

bool holds(const std::vector<uint32_t>& list, size_t value) { return std::ranges::find(list, value) != list.end(); }

QString costText(const decode::Cost& cost) {
    QStringList parts{counted(cost.instructions, "instruction")};
    if (const uint32_t loads = cost.laneAccesses(decode::MemoryOperation::Load)) parts += counted(loads, "load");
    if (const uint32_t stores = cost.laneAccesses(decode::MemoryOperation::Store)) parts += counted(stores, "store");
    if (cost.conversions) parts += counted(cost.conversions, "conversion");
    return parts.join(", ");
}

// Arguments that are aligned under a long name would start beyond a narrow column's edge.
QString lessIndented(QString line) {
    constexpr qsizetype kDeepest = 16;
    line.replace('\t', "    ");
    const auto indent =
        std::find_if(line.cbegin(), line.cend(), [](QChar letter) { return letter != ' '; }) - line.cbegin();
    return line.mid(std::max<qsizetype>(indent - kDeepest, 0));
}

size_t lineWith(std::string_view text, std::string_view wanted) {
    const size_t at = text.find(wanted);
    return at == text.npos ? 0 : size_t(std::ranges::count(text.substr(0, at), '\n'));
}

}  // namespace

CodeColumn::CodeColumn(const QString& name, const Follow& follow)
    : listing_(new Listing(name, follow)), slot_(new Slot(listing_)), widget_(makeStack({caption_, slot_})) {
    caption_->setFont(smallFont());
    slot_->setObjectName(name + " column");
    listing_->onPick = [this](size_t line, int column) {
        word_ = wordAt(listing_->line(line).text, column);
        listing_->mark({});
        if (onPick) onPick(instructionsOf(line));
    };
}

Listing::Contents CodeColumn::contentsOf(std::string_view text, Syntax syntax) const {
    const QStringList lines = toQt(text).split('\n');
    const auto inComment = std::make_shared<std::vector<bool>>(1, false);
    for (const QString& line : lines) inComment->push_back(endsInComment(line, inComment->back()));
    return {
        .count = size_t(lines.size()),
        .at =
            [this, lines, inComment](size_t index) {
                ListedLine line{.number = QString::number(index + 1),
                                .text = lessIndented(lines[qsizetype(index)]),
                                .isInComment = (*inComment)[index]};
                line.boxes = occurrences(line.text, word_, Tone::Accent);
                return line;
            },
        .syntax = syntax,
        .copy =
            [lines](size_t first, size_t count) {
                QGuiApplication::clipboard()->setText(lines.mid(qsizetype(first), qsizetype(count)).join('\n') + '\n');
            }};
}

void SourceColumn::show(const EventReport& report, const AnalysedShader* shader, size_t source) {
    shader_ = shader;
    word_.clear();
    const bool isDrivers = report.draw && report.event && !report.hardware->draws[*report.draw].byApplication;
    whyNone_ = isDrivers ? "This shader is the driver's own, and has no source."
               : report.state && shader && shader->shader.sources.empty()
                   ? "The program gave no source for this stage, so the driver wrote it."
                   : "Its source is not at hand.";
    files_->clear();
    if (shader) {
        const std::vector<SourceFile>& all = shader->shader.sources;
        for (const SourceFile& file : all) files_->addItem(toQt(file.name).section('/', -1));
        files_->setCurrentIndex(
            int(std::ranges::find_if(all, [](const SourceFile& file) { return !file.text.empty(); }) - all.begin()));
    }
    files_->setVisible(files_->count() > 1);
    shader ? showChosen() : showFile(source < report.sources.size() ? &report.sources[source] : nullptr);
    if (!shader && source < report.sources.size() && !report.state->launch.kernel.empty())
        listing_->scrollToTop(lineWith(report.sources[source].text, ' ' + report.state->launch.kernel + '('));
}

void SourceColumn::showChosen() {
    showFile(files_->currentIndex() < 0 ? nullptr : &shader_->shader.sources[size_t(files_->currentIndex())]);
}

const LineCost* SourceColumn::costOf(size_t line) const {
    if (!shader_) return nullptr;
    const std::vector<LineCost>& lines = shader_->usage.lines;
    const auto wanted = std::pair(uint32_t(files_->currentIndex()), uint32_t(line + 1));
    const auto place = [](const LineCost& cost) { return std::pair(cost.file, cost.line); };
    const auto found = std::ranges::lower_bound(lines, wanted, {}, place);
    return found != lines.end() && place(*found) == wanted ? &*found : nullptr;
}

std::vector<uint32_t> SourceColumn::instructionsOf(size_t line) const {
    return costOf(line) ? costOf(line)->instructions : std::vector<uint32_t>{};
}

void SourceColumn::showFile(const SourceFile* file) {
    const bool hasCosts = shader_ && !shader_->usage.lines.empty();
    caption_->show({{"Source", Tone::Text},
                    {file ? toQt(file->language) : ""},
                    {hasCosts ? "instructions a line" : "", Tone::Number}});
    listing_->setContents({});
    if (!file || file->text.empty()) return slot_->explain(whyNone_);
    Listing::Contents contents = contentsOf(file->text, Syntax::Source);
    if (hasCosts) {
        contents.tipAt = [this](size_t line) { return costOf(line) ? costText(costOf(line)->cost) : QString(); };
        contents.at = [plain = contents.at, tip = contents.tipAt](size_t index) {
            ListedLine line = plain(index);
            line.remark = tip(index);
            return line;
        };
        contents.gutterWidth = 32;
        contents.paintGutter = [this](QPainter& painter, const QRect& gutter, size_t first) {
            painter.setPen(colourOf(Tone::Number));
            for (QRect cell(gutter.left(), 0, gutter.width() - 4, listing_->lineHeight()); cell.top() < gutter.height();
                 cell.translate(0, cell.height()))
                if (const LineCost* cost = costOf(first++))
                    painter.drawText(cell, Qt::AlignRight | Qt::AlignVCenter, QString::number(cost->cost.instructions));
        };
    }
    listing_->setContents(std::move(contents));
    listing_->scrollToTop(lineWith(file->text, "void main"));
    slot_->showContent();
}

void SourceColumn::markInstruction(uint32_t instruction) {
    const decode::SourceRow* row = shader_->shader.sourceOf(instruction);
    listing_->setCurrent({});
    listing_->mark(row && int(row->file) == files_->currentIndex() ? std::vector{row->line - 1}
                                                                   : std::vector<uint32_t>{});
}

NirColumn::NirColumn(const Follow& follow) : CodeColumn("NIR", follow) {
    listing_->onActivate = [this](size_t) {
        if (!form()->nir) return;
        for (const decode::NirValue& value : form()->nir->values)
            if (toQt(value.name) == word_ && !value.definitions.empty()) listing_->setCurrent(value.definitions[0]);
    };
}

const NirColumn::Form* NirColumn::form() const {
    return forms_->currentIndex() < 0 ? nullptr : &list_[size_t(forms_->currentIndex())];
}

void NirColumn::show(const AnalysedShader* shader) {
    shader_ = shader;
    word_.clear();
    const int previous = forms_->currentIndex();
    forms_->clear();
    list_.clear();
    const size_t stages = shader ? shader->shader.stages.size() : 0;
    for (size_t i = 0; i < stages; ++i) {
        const ShaderStage& stage = shader->shader.stages[i];
        const auto add = [&](const std::optional<decode::NirShader>& nir, const char* when, bool isCompiled) {
            if (!nir) return;
            list_.push_back({&*nir, &shader->usage.stages[i], isCompiled, !isCompiled || !stage.handedOver});
            forms_->addItem(formatted("{}NIR as {}", stages > 1 ? stage.name + ' ' : "", when));
        };
        add(stage.compiled, "compiled", true);
        add(stage.handedOver, "handed to the driver", false);
    }
    if (shader && !shader->shader.llvmIr.empty()) list_.emplace_back(), forms_->addItem("LLVM IR");
    if (previous > 0 && previous < forms_->count()) forms_->setCurrentIndex(previous);
    forms_->setVisible(forms_->count() > 1);
    showChosen();
}

void NirColumn::showChosen() {
    const bool isDoubtful = shader_ && std::ranges::count(shader_->shader.stages, false, &ShaderStage::nirIsCertain);
    caption_->show({{form() ? forms_->currentText() : "NIR", Tone::Text},
                    {isDoubtful ? "other NIR fits this code too" : "", Tone::Changed},
                    {!form()              ? ""
                     : !form()->nir       ? "this compiler uses no NIR"
                     : form()->isCompiled ? "links to ISA are inferred"
                                          : ""}});
    listing_->setContents({});
    if (!form())
        return slot_->explain(shader_ ? "The driver printed no NIR for this code."
                                      : "There is no NIR without the Radeon driver's shader.");
    slot_->showContent();
    if (!form()->nir) return listing_->setContents(contentsOf(shader_->shader.llvmIr, Syntax::LlvmIr));
    const std::vector<decode::NirLine>& lines = form()->nir->lines;
    listing_->setContents({lines.size(), [this](size_t index) { return lineOf(index); }, Syntax::Nir});
    listing_->scrollToTop(
        size_t(std::ranges::find(lines, decode::NirLine::Kind::Block, &decode::NirLine::kind) - lines.begin()));
    std::vector<uint32_t> indexed;
    for (const decode::IndirectAccess& access : form()->usage->indirectAccesses)
        if (form()->marksIndexing) indexed.insert(indexed.end(), access.lines.begin(), access.lines.end());
    listing_->mark(std::move(indexed));
}

ListedLine NirColumn::lineOf(size_t index) const {
    const decode::NirShader& nir = *form()->nir;
    const decode::NirLine& source = nir.lines[index];
    // Mesa pads these into columns, which costs more room than a narrow pane has.
    const qsizetype depth = qsizetype(std::min(source.text.find_first_not_of("\t "), source.text.size()));
    ListedLine line{QString::number(index + 1),
                    toQt(source.text).left(depth).replace('\t', ' ') + toQt(source.text).simplified()};
    line.boxes = occurrences(line.text, word_, Tone::Accent);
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

std::vector<uint32_t> NirColumn::instructionsOf(size_t line) const {
    std::vector<uint32_t> instructions;
    if (form()->isCompiled)
        for (const IsaLink& link : form()->usage->links)
            if (holds(link.nirLines, line))
                instructions.insert(instructions.end(), link.instructions.begin(), link.instructions.end());
    return instructions;
}

void NirColumn::markInstruction(uint32_t instruction) {
    if (!form() || !form()->isCompiled) return;
    const std::vector<IsaLink>& links = form()->usage->links;
    const auto link =
        std::ranges::find_if(links, [&](const IsaLink& each) { return holds(each.instructions, instruction); });
    listing_->setCurrent({});
    listing_->mark(link == links.end() ? std::vector<uint32_t>{} : link->nirLines);
}

AssemblyColumn::AssemblyColumn(Context& context)
    : CodeColumn("Assembly", context.follow), builds_(context.addThread("Compiling").background()) {}

void AssemblyColumn::show(const Report& report, const std::string& stage) {
    stage_ = stage;
    const auto textOf = &SourceFile::text;
    const bool isAtHand = report_ && report_->state && report->state &&
                          std::ranges::equal(report_->sources, report->sources, {}, textOf, textOf) &&
                          report_->state->launch.buildOptions == report->state->launch.buildOptions;
    report_ = report;
    if (isAtHand) return texts_.empty() ? void() : showStage();
    texts_.clear();
    builds_.drop(this);
    caption_->show({{"NVIDIA's assembly", Tone::Text}});
    if (!report->state) return slot_->explain("It needs the source, which only a replay gives.");
    slot_->explain("Building the program again on this machine's driver…");
    auto work = [this, report]() -> Background::Delivery {
        return [this, texts = hostAssemblyOf(*report->state)] {
            texts_ = texts;
            showStage();
        };
    };
    builds_.request(this, work, [this](const std::string& reason) {
        slot_->explain("It takes NVIDIA's driver on this machine too. " + sentence(reason), "Try again",
                       [this] { show(std::exchange(report_, {}), stage_); });
    });
}

void AssemblyColumn::showStage() {
    // NV assembly names its stage in its first line.
    constexpr std::pair<std::string_view, std::string_view> kHeads[] = {{"vertex", "!!NVvp"},
                                                                        {"tess_ctrl", "!!NVtcp"},
                                                                        {"tess_eval", "!!NVtep"},
                                                                        {"geometry", "!!NVgp"},
                                                                        {"fragment", "!!NVfp"}};
    const SourceFile* shown = &texts_.back();
    for (const auto& [stage, head] : kHeads)
        for (const SourceFile& text : texts_)
            if (stage_.ends_with(stage) && text.name.starts_with(head)) shown = &text;
    caption_->show({{toQt(shown->language), Tone::Text},
                    {"replayed", Tone::Good, true},
                    {"built again on this machine; the program ran on " + toQt(report_->nvidiaDevice)}});
    word_.clear();
    listing_->setContents(contentsOf(shown->text, Syntax::LlvmIr));
    listing_->scrollToTop(lineWith(shown->text, ".entry " + report_->state->launch.kernel + '('));
    slot_->showContent();
}

}  // namespace gpuscope::viewers
