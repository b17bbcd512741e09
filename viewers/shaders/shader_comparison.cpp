#include "viewers/shaders/shader_comparison.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QScrollBar>
#include <QSplitter>

#include "viewers/parts/row_tree.h"
#include "viewers/shaders/isa_listing.h"

namespace gpuscope::viewers {

using namespace inspect;

ShaderPairs::ShaderPairs(std::vector<Shader> before, std::vector<Shader> after)
    : sides{std::move(before), std::move(after)} {
    for (ShaderChange& change : compareShaders(sides[0], sides[1])) {
        if (!change.before || !change.after) {
            alone[!change.before] += toQt((change.before ? change.before : change.after)->name);
            continue;
        }
        Pair& pair = pairs.emplace_back();
        if (!change.before->program.instructions.empty() || !change.after->program.instructions.empty() ||
            change.stages.empty())
            pair.forms.push_back({"ISA", alignIsa(change.before->program, change.after->program)});
        for (const auto& [first, second] : change.stages) {
            const auto add = [&](const std::string& title, const auto& a, const auto& b) {
                if (a && b) pair.forms.push_back({toQt(title), alignNir(*a, *b), {&*a, &*b}});
            };
            const std::string nir = change.stages.size() > 1 ? first->name + " NIR" : "NIR";
            add(nir, first->compiled, second->compiled);
            add(nir + " as handed over", first->handedOver, second->handedOver);
        }
        if (pair.forms.empty()) pair.forms.push_back({"ISA"});
        pair.change = std::move(change);
    }
}

ShaderComparison::ShaderComparison(const QString& name)
    : which_(makeChoice({}, name + " shader", [this] { showPair(); })),
      form_(makeChoice({}, name + " form", [this] { showForm(); })),
      figures_(new RowTree(name + " figures", {{"Figure"}, {"A", 50}, {"B", 50}}, {})) {
    setObjectName(name);
    figures_->setRootIsDecorated(false);
    for (QComboBox* choice : {which_, form_})
        choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (size_t side = 0; side < 2; ++side) {
        captions_[side] = new Caption;
        captions_[side]->setFont(smallFont());
        listings_[side] = new Listing(name + (side ? " B" : " A"), {});
    }
    for (size_t side = 0; side < 2; ++side)
        connect(listings_[side]->verticalScrollBar(), &QScrollBar::valueChanged,
                listings_[1 - side]->verticalScrollBar(), &QScrollBar::setValue);
    setContent(makeSplit(Qt::Horizontal, {{makeStack({makeBar({which_, form_}), figures_}), 28},
                                          {makeStack({captions_[0], listings_[0]}), 35},
                                          {makeStack({captions_[1], listings_[1]}), 35}}));
}

void ShaderComparison::show(std::shared_ptr<const ShaderPairs> pairs, const std::array<QString, 2>& titles) {
    pairs_ = std::move(pairs);
    const QString previous = preferred_.isEmpty() ? which_->currentData().toString() : std::exchange(preferred_, {});
    which_->clear();
    for (const ShaderPairs::Pair& pair : pairs_->pairs) {
        const QString name = toQt(pair.change.after->name);
        which_->addItem(name + (pair.change.differs() ? "" : " (same)"), name);
    }
    which_->setCurrentIndex(std::max(which_->findData(previous), 0));
    which_->view()->setMinimumWidth(which_->view()->sizeHintForColumn(0) + 24);
    for (size_t side = 0; side < 2; ++side) {
        const QStringList& alone = pairs_->alone[side];
        captions_[side]->show({{side ? "B" : "A", side ? Tone::Good : Tone::Bad, true},
                               {titles[side], Tone::Text},
                               {alone.isEmpty() ? "" : "only here: " + alone.join(", "), Tone::Changed}});
    }
    pairs_->pairs.empty() ? explain("The two sides have no shader of the same name.") : showPair();
}

void ShaderComparison::showPair() {
    const ShaderPairs::Pair& pair = pairs_->pairs[size_t(which_->currentIndex())];
    std::vector<Row> rows;
    for (const StatisticChange& figure : pair.change.statistics) {
        const Tone tone = figure.before == figure.after ? Tone::Text : Tone::Changed;
        if (figure.before || figure.after)
            rows.push_back({{{toQt(figure.name).replace('_', ' ')},
                             {QString::number(figure.before), tone},
                             {QString::number(figure.after), tone}}});
    }
    figures_->setRows(Rows::of(std::move(rows)));
    const QString previous = form_->currentText();
    form_->clear();
    for (const ShaderPairs::Form& form : pair.forms) form_->addItem(form.title);
    form_->setCurrentIndex(std::max(form_->findText(previous), 0));
    form_->view()->setMinimumWidth(form_->view()->sizeHintForColumn(0) + 24);
    form_->setVisible(form_->count() > 1);
    showForm();
}

void ShaderComparison::showForm() {
    const ShaderPairs::Pair& pair = pairs_->pairs[size_t(which_->currentIndex())];
    const ShaderPairs::Form& form = pair.forms[size_t(form_->currentIndex())];
    const bool showsNir = form.nirs[0];
    const std::vector<AlignedLine>& lines = form.lines;
    for (size_t side = 0; side < 2; ++side) {
        const auto lineAt = [kept = pairs_, &pair, &form, &lines, side, showsNir](size_t row) {
            const std::optional<uint32_t> index = side ? lines[row].after : lines[row].before;
            if (!index) return ListedLine{.wash = Tone::Line};
            ListedLine line{.wash = lines[row].isSame() ? std::nullopt : std::optional(side ? Tone::Good : Tone::Bad)};
            const Shader& shader = *(side ? pair.change.after : pair.change.before);
            line.number = showsNir ? QString::number(*index + 1)
                                   : formatted("{:04x}", shader.program.instructions[*index].offset);
            line.text = showsNir ? toQt(form.nirs[side]->lines[*index].text).simplified()
                                 : listedText(shader.program.instructions[*index]);
            return line;
        };
        listings_[side]->setContents({lines.size(), lineAt, showsNir ? Syntax::Nir : Syntax::Isa, 5});
    }
    if (const auto first = std::ranges::find(lines, false, &AlignedLine::isSame); first != lines.end())
        listings_[0]->scrollToTop(size_t(std::max<ptrdiff_t>(first - lines.begin() - 3, 0)));
    showContent();
}

}  // namespace gpuscope::viewers
