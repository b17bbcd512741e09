#include "viewers/shaders/shader_comparison.h"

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
        if (!change.before || !change.after) continue;
        Pair& pair = pairs.emplace_back(Pair{.isa = alignIsa(change.before->program, change.after->program)});
        if (!change.stages.empty() && change.stages[0].first->compiled && change.stages[0].second->compiled) {
            pair.nirs = {&*change.stages[0].first->compiled, &*change.stages[0].second->compiled};
            pair.nir = alignNir(*pair.nirs[0], *pair.nirs[1]);
        }
        pair.change = std::move(change);
    }
}

ShaderComparison::ShaderComparison(const QString& name)
    : which_(makeChoice({}, name + " shader", [this] { showPair(); })),
      form_(makeChoice({"ISA", "NIR"}, name + " form", [this] { showPair(); })),
      figures_(new RowTree(name + " figures", {{"Figure"}, {"A", 46}, {"B", 46}}, {})) {
    setObjectName(name);
    figures_->setRootIsDecorated(false);
    for (size_t side = 0; side < 2; ++side) {
        captions_[side] = new Caption;
        captions_[side]->setFont(smallFont());
        listings_[side] = new Listing(name + (side ? " B" : " A"), {});
    }
    for (size_t side = 0; side < 2; ++side)
        connect(listings_[side]->verticalScrollBar(), &QScrollBar::valueChanged,
                listings_[1 - side]->verticalScrollBar(), &QScrollBar::setValue);
    setContent(makeSplit(Qt::Horizontal, {{makeStack({makeBar({which_, form_}), figures_}), 26},
                                          {makeStack({captions_[0], listings_[0]}), 35},
                                          {makeStack({captions_[1], listings_[1]}), 35}}));
}

void ShaderComparison::show(std::shared_ptr<const ShaderPairs> pairs, const std::array<QString, 2>& titles) {
    pairs_ = std::move(pairs);
    const QString previous = which_->currentText();
    which_->clear();
    for (const ShaderPairs::Pair& pair : pairs_->pairs) which_->addItem(toQt(pair.change.after->name));
    which_->setCurrentIndex(std::max(which_->findText(previous), 0));
    captions_[0]->show({{"A", Tone::Bad, true}, {titles[0], Tone::Text}});
    captions_[1]->show({{"B", Tone::Good, true}, {titles[1], Tone::Text}});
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

    const bool showsNir = form_->currentIndex() == 1 && pair.nirs[0];
    form_->setVisible(pair.nirs[0]);
    const std::vector<AlignedLine>& lines = showsNir ? pair.nir : pair.isa;
    for (size_t side = 0; side < 2; ++side) {
        const auto lineAt = [kept = pairs_, &pair, &lines, side, showsNir](size_t row) {
            const std::optional<uint32_t> index = side ? lines[row].after : lines[row].before;
            if (!index) return ListedLine{.wash = Tone::Line};
            ListedLine line{.wash = lines[row].isSame() ? std::nullopt : std::optional(side ? Tone::Good : Tone::Bad)};
            const Shader& shader = *(side ? pair.change.after : pair.change.before);
            line.number = showsNir ? QString::number(*index + 1)
                                   : formatted("{:04x}", shader.program.instructions[*index].offset);
            line.text = showsNir ? toQt(pair.nirs[side]->lines[*index].text).simplified()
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
