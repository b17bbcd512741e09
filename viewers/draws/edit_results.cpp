#include "viewers/draws/edit_results.h"

#include <QComboBox>

#include "inspect/image/contents_image.h"
#include "viewers/parts/row_tree.h"

namespace gpuscope::viewers {

using namespace inspect;

ComparedResult::ComparedResult(const EditResult& result) : title(toQt(result.title())) {
    if (!result.binding.resource.isImage) {
        buffer = std::make_shared<BufferDifference>(result);
        return;
    }
    std::array<ApiPicture, 2> sides;
    for (size_t side = 0; side < 2; ++side) {
        sides[side] = {imageOf(*result.sides[side]), result.sides[side]};
        sides[side].image.bottomUp = result.isBottomUp();
    }
    // The layer that is drawn to, unless the change is in another.
    const std::vector<std::byte>&before = result.sides[0]->bytes, &after = result.sides[1]->bytes;
    const auto changed = size_t(std::ranges::mismatch(before, after).in1 - before.begin());
    const uint32_t layers = std::max(sides[0].image.depth, 1u);
    const auto layer = uint32_t(changed < before.size() ? changed / (before.size() / layers)
                                                        : std::min(result.binding.layer, layers - 1));
    if (layers > 1) title += formatted(", layer {}", layer);
    pictures = std::make_shared<PicturePair>(sides[0], sides[1], layer);
}

EditResults::EditResults()
    : which_(makeChoice({}, "The result to compare", [this] { showChosen(); })),
      elements_(
          new RowTree("Changed elements", {{"Element", 150}, {"Offset", 100}, {"A: recorded"}, {"B: edited"}}, {})) {
    setObjectName("Edit results");
    verdict_->setObjectName("Buffer verdict");
    setContent(makeStack({makeBar({which_, verdict_, nullptr}), pictures_, elements_}));
}

void EditResults::show(std::vector<ComparedResult> results) {
    results_ = std::move(results);
    if (results_.empty()) return explain("That event writes nothing that could be compared.");
    const QString earlier = which_->currentText();
    which_->clear();
    for (const ComparedResult& result : results_) which_->addItem(result.title);
    const auto changed = std::ranges::find_if(
        results_, [](const ComparedResult& each) { return each.pictures || each.buffer->changedCount(); });
    const int kept = which_->findText(earlier);
    which_->setCurrentIndex(kept >= 0 ? kept : changed == results_.end() ? 0 : int(changed - results_.begin()));
    showChosen();
    showContent();
}

void EditResults::showChosen() {
    const ComparedResult& result = results_[size_t(which_->currentIndex())];
    pictures_->setVisible(bool(result.pictures));
    elements_->setVisible(bool(result.buffer));
    verdict_->show({});
    if (result.pictures) return pictures_->show(result.pictures, {"recorded", "edited"});
    const std::shared_ptr<const BufferDifference> buffer = result.buffer;
    verdict_->show(
        {{formatted("Different in {} of ", buffer->changedCount()) + counted(buffer->elements(), buffer->type()),
          Tone::Text}});
    elements_->setRows({buffer->changed().size(), [buffer](size_t index) {
                            const uint64_t element = buffer->changed()[index];
                            return Row{{{QString::number(element)},
                                        {formatted("{:#x}", buffer->offsetOf(element)), Tone::Faint},
                                        {toQt(buffer->valueText(0, element)), Tone::Bad},
                                        {toQt(buffer->valueText(1, element)), Tone::Good}}};
                        }});
}

}  // namespace gpuscope::viewers
