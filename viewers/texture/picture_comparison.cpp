#include "viewers/texture/picture_comparison.h"

#include <QSplitter>

#include "inspect/explore/texture_view.h"
#include "viewers/parts/canvas.h"

namespace gpuscope::viewers {

using namespace inspect;

PicturePair::PicturePair(ApiPicture first, ApiPicture second, uint32_t shownLayer)
    : sides{std::move(first), std::move(second)}, layer(shownLayer) {
    const bool bottomUp = sides[0].image.bottomUp;
    // One range for both, so that equal values look equal.
    ViewOptions options{.layer = layer};
    for (size_t side = 0; side < 2; ++side) {
        ShownPicture shown = showPicture(sides[side], {}, options);
        options.range = shown.display.range;
        pyramids[side] = std::make_shared<Pyramid>(std::move(shown.pixels), bottomUp);
    }
    if (pyramids[0]->size() != pyramids[1]->size()) {
        verdict = "Their sizes differ";
        return;
    }
    PictureDifference difference = differenceOf(sides[0].image.slice(layer), sides[1].image.slice(layer));
    pyramids[2] = std::make_shared<Pyramid>(std::move(difference.pixels), bottomUp);
    verdict = difference.count ? "Different in " + counted(difference.count, "pixel") +
                                     formatted(", by at most {:.4g}", difference.largest)
                               : "No pixel differs";
}

PictureComparison::PictureComparison(const QString& name) {
    setObjectName(name);
    const char* const parts[] = {" A", " B", " difference"};
    std::array<QWidget*, 3> columns{};
    for (size_t i = 0; i < 3; ++i) {
        canvases_[i] = new Canvas(name + parts[i]);
        canvases_[i]->onHover = [this](std::optional<QPoint> pixel) { point(pixel); };
        captions_[i] = new Caption;
        captions_[i]->setFont(smallFont());
        columns[i] = makeStack({captions_[i], canvases_[i]});
    }
    Canvas::keepInStep({canvases_.begin(), canvases_.end()});
    captions_[2]->setObjectName(name + " verdict");
    values_->setObjectName(name + " values");
    values_->setFont(codeFont());
    setContent(makeStack({makeSplit(Qt::Horizontal, {{columns[0], 1}, {columns[1], 1}, {columns[2], 1}}), values_}));
}

void PictureComparison::show(std::shared_ptr<const PicturePair> pair, const std::array<QString, 2>& titles) {
    pair_ = std::move(pair);
    for (size_t i = 0; i < 3; ++i) canvases_[i]->setPicture(pair_->pyramids[i]);
    captions_[0]->show({{"A", Tone::Bad, true}, {titles[0], Tone::Text}});
    captions_[1]->show({{"B", Tone::Good, true}, {titles[1], Tone::Text}});
    captions_[2]->show({{pair_->verdict, Tone::Text}});
    point({});
    showContent();
}

void PictureComparison::point(std::optional<QPoint> pixel) {
    for (Canvas* canvas : canvases_) canvas->setMarks({pixel ? std::optional(QRect(*pixel, *pixel)) : std::nullopt});
    if (!pixel) return values_->show({{"Point at a pixel for its two values. Differences run from red to yellow."}});
    std::vector<Caption::Part> parts{{"pixel"}, {formatted("{}, {}", pixel->x(), pixel->y()), Tone::Text}};
    for (size_t side = 0; side < 2; ++side) {
        if (!QRect({}, pair_->pyramids[side]->size()).contains(*pixel)) continue;
        const decode::Rgba value = decode::texelValue(pair_->sides[side].image.slice(pair_->layer),
                                                      uint32_t(pixel->x()), uint32_t(pixel->y()));
        parts.push_back({side ? "B" : "A", side ? Tone::Good : Tone::Bad, true});
        parts.push_back(
            {formatted("{:.6g}, {:.6g}, {:.6g}, {:.6g}", value[0], value[1], value[2], value[3]), Tone::Text});
    }
    values_->show(std::move(parts));
}

}  // namespace gpuscope::viewers
