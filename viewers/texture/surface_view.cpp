#include "viewers/texture/surface_view.h"

#include <QAction>
#include <QSplitter>

namespace gpuscope::viewers {

using namespace inspect;

SurfaceView::SurfaceView(const Follow& follow) : follow_(follow), details_(new TexelDetails(follow)) {
    picture_->onHover = [this](std::optional<QPoint> pixel) { markPixel(pixel.value_or(pinned_)); };
    picture_->onClick = [this](QPoint pixel) { pinPixel(pixel); };
    picture_->onDoubleClick = [this](QPoint pixel) { historyOf(pixel) ? follow_(*historyOf(pixel)) : picture_->fit(); };
    memory_->onHover = [this](std::optional<QPoint> cell) { cell ? markOffset(offsetAt(*cell)) : markPixel(pinned_); };
    memory_->onClick = [this](QPoint cell) {
        if (pinOffset(offsetAt(cell))) onTurn(offsetAt(cell));
    };
    addActions();
    pictureCaption_->setObjectName("Picture caption");
    layoutCaption_->setObjectName("Layout");
    legend_->setObjectName("Overlay legend");
    pictureSlot_->setObjectName("Picture slot");
    memorySlot_->setObjectName("Memory slot");
    for (Caption* caption : {pictureCaption_, layoutCaption_, legend_}) {
        caption->setFont(smallFont());
        caption->follow = follow;
    }
    legend_->hide();
    pictures_ = makeStack({makeSplit(Qt::Horizontal, {{makeStack({pictureCaption_, pictureSlot_}), 1},
                                                      {makeStack({layoutCaption_, memorySlot_}), 1}}),
                           legend_});
}

void SurfaceView::addActions() {
    for (Canvas* canvas : {picture_, memory_}) {
        canvas->setContextMenuPolicy(Qt::ActionsContextMenu);
        canvas->addAction("Fit\t0", [canvas] { canvas->fit(); });
        canvas->addAction("One pixel for each of the screen's\t1", [canvas] {
            canvas->zoom(1 / (canvas->scale() * canvas->devicePixelRatio()), canvas->rect().center());
        });
    }
}

void SurfaceView::forget() {
    loaded_.reset();
    bytes_.reset();
}

void SurfaceView::showLoading() {
    pictureCaption_->show({{"Picture", Tone::Text}, {"loading…", Tone::Changed}});
    if (loaded_) return;
    pictureSlot_->awaitContent();
    memorySlot_->awaitContent();
    details_->clear({});
}

void SurfaceView::showFailure() {
    forget();
    memorySlot_->explain({});
    for (Caption* caption : {pictureCaption_, layoutCaption_, legend_}) caption->show({});
    details_->clear({});
}

void SurfaceView::show(std::shared_ptr<const LoadedPicture> loaded, const EventTexture& texture,
                       TextureControls::Grid grid) {
    if (loaded_ && loaded_->options.when != loaded->options.when) bytes_.reset();
    loaded_ = std::move(loaded);
    const ShownPicture& shown = loaded_->shown;
    const QSize size = loaded_->pyramid->size();
    if (!picture_->picture() || picture_->picture()->size() != size)
        pinned_ = {size.width() * 39 / 100, size.height() * 67 / 100};
    picture_->setPicture(loaded_->pyramid);
    pictureSlot_->showContent();

    const decode::Level* level = shownLevel();
    const auto inPixels = [&](const decode::Extent& tile) {
        return QSize(int(tile.width) * element().width(), int(tile.height) * element().height());
    };
    const bool hasGrid = level && !level->equation.empty() && grid != TextureControls::Grid::None;
    picture_->setGrids(hasGrid && grid == TextureControls::Grid::MicroTiles ? inPixels(level->microTile) : QSize(),
                       hasGrid ? inPixels(level->block) : QSize());

    const replay::Resource resource = texture.binding ? texture.binding->resource : replay::Resource{};
    pictureCaption_->show(
        {{"Picture", Tone::Text},
         {shown.values.notFinite ? formatted("{} NaN or infinite", shown.values.notFinite) : "", Tone::Bad},
         {toQt(resource.label)},
         {formatted("{}×{}", size.width(), size.height())},
         {toQt(shown.isReplayed ? resource.format : loaded_->placement->format.name)},
         {shown.bottomUp ? "· row 0 is at the bottom" : ""}});
    const uint64_t base = loaded_->placement ? uint64_t(loaded_->placement->base) : 0;
    layoutCaption_->show(
        {{"Memory order", Tone::Text},
         {level ? toQt(level->mode) : "", Tone::Text, false,
          texture.descriptorIndex ? std::optional(Link{Link::To::Descriptor, *texture.descriptorIndex}) : std::nullopt},
         {.text = base ? formatted("at {:#x}", base) : "", .link = Link{Link::To::TextureByte, loaded_->texture}}});
    std::vector<Caption::Part> legend = loaded_->legend;
    legend.push_back({sentence(shown.note), Tone::Changed});
    legend_->show(std::move(legend));
    legend_->setVisible(!legend_->text().isEmpty());
    markPixel(pinned_);
}

void SurfaceView::showMemory(std::shared_ptr<const TextureMemory> bytes, std::shared_ptr<const Pyramid> pyramid) {
    bytes_ = std::move(bytes);
    memory_->setPicture(std::move(pyramid));
    memorySlot_->showContent();
    markPixel(pinned_);
}

void SurfaceView::pinPixel(QPoint pixel) {
    if (!loaded_ || !QRect({}, loaded_->pyramid->size()).contains(pixel)) return;
    markPixel(pinned_ = pixel);
    picture_->bringIntoSight(pixel);
    if (memory_->marks().spot) memory_->bringIntoSight(memory_->marks().spot->topLeft());
}

std::optional<decode::Texel> SurfaceView::pinOffset(uint64_t offset) {
    if (!loaded_ || !loaded_->placement) return std::nullopt;
    if (const std::optional<QPoint> pixel = shownPixelAt(offset)) return pinPixel(*pixel), std::nullopt;
    markOffset(offset);
    const std::optional<decode::TexelByte> found = loaded_->placement->texelAt(offset);
    return found ? std::optional(found->texel) : std::nullopt;
}

const decode::Level* SurfaceView::shownLevel() const {
    const auto corner = loaded_->placement ? elementAt(*loaded_->placement, loaded_->options, 0, 0) : std::nullopt;
    return corner ? &loaded_->placement->layout.levels[corner->level] : nullptr;
}

QSize SurfaceView::element() const {
    return {int(loaded_->placement->format.blockWidth), int(loaded_->placement->format.blockHeight)};
}

QRect SurfaceView::cellAt(uint64_t column, uint64_t row) const {
    return {{int(column) * element().width(), int(row) * element().height()}, element()};
}

QRect SurfaceView::cellOf(uint64_t offset) const {
    const uint64_t index = offset / loaded_->placement->format.bytesPerElement;
    const uint32_t columns = wholeSurface(*loaded_->placement).columns;
    return cellAt(index % columns, index / columns);
}

uint64_t SurfaceView::offsetAt(QPoint cell) const {
    if (!loaded_ || !loaded_->placement) return 0;
    const uint64_t row = uint64_t(cell.y() / element().height()) * wholeSurface(*loaded_->placement).columns;
    return (row + uint64_t(cell.x() / element().width())) * loaded_->placement->format.bytesPerElement;
}

std::optional<QPoint> SurfaceView::shownPixelAt(uint64_t offset) const {
    const std::optional<decode::TexelByte> found = loaded_->placement->texelAt(offset);
    if (!found) return std::nullopt;
    const QPoint pixel = cellAt(found->texel.x, found->texel.y).topLeft();
    const bool isShown =
        QRect({}, loaded_->pyramid->size()).contains(pixel) &&
        elementAt(*loaded_->placement, loaded_->options, uint32_t(pixel.x()), uint32_t(pixel.y())) == found->texel;
    return isShown ? std::optional(pixel) : std::nullopt;
}

std::optional<Link> SurfaceView::historyOf(QPoint pixel) const {
    if (!loaded_ || !loaded_->hasHistory) return std::nullopt;
    return Link{Link::To::History, loaded_->texture, pixelPart(uint32_t(pixel.x()), uint32_t(pixel.y()))};
}

void SurfaceView::markPixel(QPoint pixel) {
    if (!loaded_) return;
    const std::optional<Placement>& placement = loaded_->placement;
    const auto texel =
        placement ? elementAt(*placement, loaded_->options, uint32_t(pixel.x()), uint32_t(pixel.y())) : std::nullopt;
    const uint64_t offset = texel ? placement->layout.offsetOf(*texel) : 0;
    const bool hasValue =
        !loaded_->shown.hasGaps || (bytes_ && offset < bytes_->origins.size() && isKnown(bytes_->origins[offset]));
    details_->clear({});
    details_->showValue(loaded_->shown, loaded_->options.layer, pixel, hasValue, historyOf(pixel));
    picture_->setMarks({QRect(pixel, pixel)});
    if (!texel) return memory_->setMarks({});
    Canvas::Marks marks{cellOf(offset)};
    for (uint64_t other : microTileOffsets(placement->layout, *texel)) marks.related.push_back(cellOf(other));
    memory_->setMarks(std::move(marks));
    details_->showPlace(*placement, bytes_.get(), offset, {Link::To::TextureByte, loaded_->texture, offset});
}

void SurfaceView::markOffset(uint64_t offset) {
    if (!loaded_ || !loaded_->placement) return;
    if (const std::optional<QPoint> pixel = shownPixelAt(offset)) return markPixel(*pixel);
    const Placement& placement = *loaded_->placement;
    const std::optional<decode::TexelByte> found = placement.texelAt(offset);
    picture_->setMarks({});
    memory_->setMarks({cellOf(offset)});
    details_->clear(!found ? "no texel lies here"
                           : formatted("element {}, {} of level {}, layer {}, sample {}: click to go there",
                                       found->texel.x, found->texel.y, int(found->texel.level) + placement.firstLevel,
                                       found->texel.slice, found->texel.sample));
    details_->showPlace(placement, bytes_.get(), offset, {Link::To::TextureByte, loaded_->texture, offset});
}

}  // namespace gpuscope::viewers
