// A texture's picture beside its bytes in the order of their addresses. A pointer on either marks the other.
#include <QBoxLayout>
#include <QFileDialog>
#include <QListWidget>
#include <QMessageBox>
#include <QSplitter>
#include <QToolButton>

#include "inspect/explore/explorer.h"
#include "viewers/panes.h"
#include "viewers/parts/canvas.h"
#include "viewers/texture/texel_details.h"
#include "viewers/texture/texture_controls.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

constexpr QSize kThumbnail(64, 48);

// The `pixels` of a ShownPicture move into its pyramid.
struct LoadedPicture {
    ViewOptions options;
    std::optional<Placement> placement;
    ShownPicture shown;
    std::shared_ptr<const Pyramid> pyramid;
};

std::shared_ptr<const TextureMemory> memoryFor(Explorer& explorer, const EventReport& report,
                                               const EventTexture& texture, When when) {
    return std::make_shared<TextureMemory>(loadMemory(explorer.session(), report.selection.event, texture,
                                                      explorer.memoryAt(report.selection).get(), when));
}

LoadedPicture pictureFor(Explorer& explorer, const EventReport& report, const EventTexture& texture,
                         const ViewOptions& options, const std::string& readAs) {
    LoadedPicture loaded{options, texture.placement};
    if (texture.binding && readAs.empty()) {
        loaded.shown = showPicture(loadPicture(explorer.session(), report.selection.event, texture, options.level,
                                               options.sample, options.when),
                                   texture.placement, options);
    } else {
        if (!texture.placement) throw std::runtime_error(texture.whyUnplaced);
        if (!readAs.empty()) loaded.placement = reinterpreted(*texture.placement, readAs);
        loaded.shown = showFromMemory(*loaded.placement, *memoryFor(explorer, report, texture, options.when), options);
    }
    loaded.pyramid = std::make_shared<Pyramid>(std::move(loaded.shown.pixels), loaded.shown.bottomUp);
    return loaded;
}

class TexturePane : public Pane {
public:
    explicit TexturePane(Context& context)
        : Pane(context, "Texture"),
          controls_([this] { loadPicture(); }, makeButton("Export", "Save the picture as PNG, EXR, DDS or raw bytes",
                                                          [this] { exportPicture(); })) {
        list_->setObjectName("Textures");
        list_->setViewMode(QListView::IconMode);
        list_->setMovement(QListView::Static);
        list_->setFlow(QListView::TopToBottom);
        list_->setWrapping(false);
        list_->setIconSize(kThumbnail);
        list_->setFixedWidth(102);
        list_->setFont(smallFont());
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        connect(list_, &QListWidget::currentRowChanged, [this](int row) { choose(size_t(row)); });

        picture_->onHover = [this](std::optional<QPoint> pixel) { markPixel(pixel.value_or(pinned_)); };
        picture_->onClick = [this](QPoint pixel) {
            markPixel(pinned_ = pixel);
            if (memory_->marks().spot) memory_->bringIntoSight(memory_->marks().spot->topLeft());
        };
        memory_->onHover = [this](std::optional<QPoint> pixel) {
            pixel ? markOffset(offsetAt(*pixel)) : markPixel(pinned_);
        };
        memory_->onClick = [this](QPoint pixel) { pinOffset(offsetAt(pixel)); };
        layoutCaption_->onClick = [this] {
            if (texture().descriptorIndex) context_.follow({Link::To::Descriptor, *texture().descriptorIndex});
        };
        layoutCaption_->setObjectName("Layout");
        memorySlot_->setObjectName("Memory");
        pictureCaption_->setFont(smallFont());
        layoutCaption_->setFont(smallFont());

        QWidget* views = makeSplit(Qt::Horizontal, {{makeStack({pictureCaption_, pictureSlot_}), 1},
                                                    {makeStack({layoutCaption_, memorySlot_}), 1}});
        auto* middle = new QWidget;
        auto* row = new QHBoxLayout(middle);
        row->setContentsMargins({});
        row->setSpacing(1);
        row->addWidget(list_);
        row->addWidget(views);
        setContent(makeStack({controls_.widget(), middle, details_}));
    }

    bool reveal(const Link& link) override {
        if (link.to != Link::To::Texture || !refresh()) return false;
        list_->setCurrentRow(int(link.index));
        return true;
    }

private:
    const EventTexture& texture() const { return report_->textures[chosen_]; }

    void present() override {
        for (Background::Topic topic : std::initializer_list<Background::Topic>{picture_, memory_, list_})
            context_.replays.background().drop(topic);
        const QString previous = list_->currentItem() ? list_->currentItem()->text() : QString();
        const QSignalBlocker quiet(list_);
        list_->clear();
        loaded_.reset();
        if (!report_->state) return explainNoState();
        if (report_->textures.empty()) {
            origin()->show({});
            return explain("This event uses no texture, image or target. Its buffers are in the Buffer tab.");
        }
        QPixmap blank(kThumbnail);
        blank.fill(colourOf(Tone::Window));
        int row = 0;
        for (const EventTexture& each : report_->textures) {
            auto* item = new QListWidgetItem(blank, toQt(each.name), list_);
            item->setSizeHint({90, kThumbnail.height() + 22});
            item->setToolTip(plainTip(toQt(each.name + (each.binding ? '\n' + each.binding->resource.id : ""))));
            if (followsName_ && item->text() == previous) row = list_->count() - 1;
        }
        list_->setCurrentRow(row);
        showContent();
        choose(size_t(row));
        loadThumbnail(0);
    }

    void choose(size_t index) {
        if (index >= report_->textures.size()) return;
        chosen_ = index;
        // The first is shown by default, and only the user's own choice is carried to the next event.
        followsName_ = index > 0;
        bytes_.reset();
        controls_.setTexture(texture());
        context_.selectResource(texture().binding ? texture().binding->resource.id : "");
        loadPicture();
    }

    void loadPicture() {
        pictureCaption_->show({{"Picture", Tone::Text}, {"loading…", Tone::Changed}});
        context_.replays.background().drop(memory_);
        auto work = [this, report = report_, index = chosen_, options = controls_.options(),
                     readAs = controls_.reinterpretation()](Explorer& explorer) -> Delivery {
            auto loaded = std::make_shared<LoadedPicture>(
                pictureFor(explorer, *report, report->textures[index], options, readAs));
            return [this, loaded] { show(loaded); };
        };
        context_.replays.ask(picture_, work, [this](const std::string& reason) {
            loaded_.reset();
            pictureSlot_->explain(sentence(reason), "Try again", [this] { loadPicture(); });
            memorySlot_->explain({});
            for (Caption* caption : {origin(), pictureCaption_, layoutCaption_}) caption->show({});
            details_->clear({});
        });
    }

    void show(std::shared_ptr<const LoadedPicture> loaded) {
        const bool keepsMemory = loaded_ && bytes_ && loaded_->options.when == loaded->options.when;
        if (!keepsMemory) bytes_.reset();
        const QSize size = loaded->pyramid->size();
        if (!picture_->picture() || picture_->picture()->size() != size)
            pinned_ = {size.width() * 39 / 100, size.height() * 67 / 100};
        loaded_ = std::move(loaded);
        picture_->setPicture(loaded_->pyramid);
        pictureSlot_->showContent();
        controls_.setShown(loaded_->shown);
        showGrids();
        describe();
        awaitedOffset_ ? pinOffset(*std::exchange(awaitedOffset_, {}), false) : markPixel(pinned_);
        if (loaded_->placement) return loadMemoryPicture();
        if (!report_->selection.run.empty()) return memorySlot_->explain(sentence(texture().whyUnplaced));
        memorySlot_->explain("Only a run on a Radeon says how this lies in memory.", "Replay on polaris10",
                             [this] { context_.addRun("polaris10"); });
    }

    void loadMemoryPicture() {
        if (!bytes_) memorySlot_->explain("Placing the bytes…");
        auto work = [this, report = report_, index = chosen_, loaded = loaded_,
                     known = bytes_](Explorer& explorer) -> Delivery {
            const auto bytes =
                known ? known : memoryFor(explorer, *report, report->textures[index], loaded->options.when);
            const Placement& placement = *loaded->placement;
            const auto pyramid = std::make_shared<Pyramid>(
                memoryPicture(placement, *bytes, wholeSurface(placement), loaded->shown.display), false);
            return [this, bytes, pyramid] {
                bytes_ = bytes;
                memory_->setPicture(pyramid);
                memorySlot_->showContent();
                describe();
                markPixel(pinned_);
            };
        };
        context_.replays.ask(memory_, work,
                             [this](const std::string& reason) { memorySlot_->explain(sentence(reason)); });
    }

    // One at a time, so that a picture that the user asks for need not wait for all.
    void loadThumbnail(size_t index) {
        if (index >= report_->textures.size()) return;
        auto work = [this, report = report_, index](Explorer& explorer) -> Delivery {
            const EventTexture& each = report->textures[index];
            ViewOptions options;
            if (each.binding) {
                const replay::Resource& resource = each.binding->resource;
                options.level = each.binding->level;
                options.layer = each.binding->layer;
                while (options.level + 1 < resource.levels && resource.width >> options.level > 2048) ++options.level;
            }
            const QImage image = pictureFor(explorer, *report, each, options, {}).pyramid->thumbnail(kThumbnail * 2);
            return [this, index, image] {
                QIcon icon(QPixmap::fromImage(image));
                icon.addPixmap(QPixmap::fromImage(image), QIcon::Selected);
                list_->item(int(index))->setIcon(icon);
                loadThumbnail(index + 1);
            };
        };
        context_.replays.ask(list_, work, [this, index](const std::string&) { loadThumbnail(index + 1); });
    }

    const decode::Level* shownLevel() const {
        const auto corner = loaded_->placement ? elementAt(*loaded_->placement, loaded_->options, 0, 0) : std::nullopt;
        return corner ? &loaded_->placement->layout.levels[corner->level] : nullptr;
    }

    void showGrids() {
        const decode::Level* level = shownLevel();
        if (!level || level->equation.empty() || controls_.grid() == TextureControls::Grid::None)
            return picture_->setGrids({}, {});
        const auto inPixels = [&](const decode::Extent& tile) {
            return QSize(int(tile.width) * element().width(), int(tile.height) * element().height());
        };
        const bool isFine = controls_.grid() == TextureControls::Grid::MicroTiles;
        picture_->setGrids(isFine ? inPixels(level->microTile) : QSize(), inPixels(level->block));
    }

    void describe() {
        const ShownPicture& shown = loaded_->shown;
        const replay::Resource resource = texture().binding ? texture().binding->resource : replay::Resource{};
        pictureCaption_->show(
            {{"Picture", Tone::Text},
             {toQt(shown.note), Tone::Bad},
             {shown.values.notFinite ? formatted("{} NaN or infinite", shown.values.notFinite) : "", Tone::Bad},
             {toQt(resource.label)},
             {formatted("{}×{}", loaded_->pyramid->size().width(), loaded_->pyramid->size().height())},
             {toQt(shown.api ? resource.format : loaded_->placement->format.name)},
             {shown.bottomUp ? "· row 0 is at the bottom" : ""}});
        const decode::Level* level = shownLevel();
        layoutCaption_->show({{"Memory order", Tone::Text},
                              {level ? toQt(level->mode) : "", Tone::Accent},
                              {loaded_->placement ? formatted("at {:#x}", uint64_t(loaded_->placement->base)) : ""}});
        std::vector<Caption::Part> parts;
        if (shown.api) parts = {{"replayed", Tone::Good, true}, {"picture, on this machine's driver"}};
        if (bytes_) {
            using enum ByteOrigin;
            for (ByteOrigin origin : {Read, Executed, Derived, Unknown, Padding})
                if (const uint64_t count = bytes_->counts[size_t(origin)])
                    parts.insert(parts.end(), {{toQt(nameOf(origin)), toneOf(origin), true}, {sizeText(count)}});
            if (const std::string& metadata = loaded_->placement->metadata; !metadata.empty())
                parts.push_back({formatted("{} is on: shown as it lies once decompressed", metadata), Tone::Changed});
            if (texture().binding && texture().match != Match::Certain)
                parts.push_back({formatted("match to the descriptor: {}", nameOf(texture().match)), Tone::Changed});
            for (const std::string& note : bytes_->notes) parts.push_back({toQt(note)});
        }
        origin()->show(std::move(parts));
    }

    // In pixels.
    QSize element() const {
        return {int(loaded_->placement->format.blockWidth), int(loaded_->placement->format.blockHeight)};
    }

    QRect cellAt(uint64_t column, uint64_t row) const {
        return {{int(column) * element().width(), int(row) * element().height()}, element()};
    }

    QRect cellOf(uint64_t offset) const {
        const uint64_t index = offset / loaded_->placement->format.bytesPerElement;
        const uint32_t columns = wholeSurface(*loaded_->placement).columns;
        return cellAt(index % columns, index / columns);
    }

    uint64_t offsetAt(QPoint pixel) const {
        if (!loaded_ || !loaded_->placement) return 0;
        const uint64_t row = uint64_t(pixel.y() / element().height()) * wholeSurface(*loaded_->placement).columns;
        return (row + uint64_t(pixel.x() / element().width())) * loaded_->placement->format.bytesPerElement;
    }

    std::optional<QPoint> shownPixelOf(const decode::Texel& texel) const {
        const QPoint pixel = cellAt(texel.x, texel.y).topLeft();
        const bool isShown =
            QRect({}, loaded_->pyramid->size()).contains(pixel) &&
            elementAt(*loaded_->placement, loaded_->options, uint32_t(pixel.x()), uint32_t(pixel.y())) == texel;
        return isShown ? std::optional(pixel) : std::nullopt;
    }

    void markPixel(QPoint pixel) {
        if (!loaded_) return;
        details_->clear({});
        details_->showValue(loaded_->shown, loaded_->options.layer, pixel);
        picture_->setMarks({QRect(pixel, pixel)});
        memory_->setMarks({});
        const std::optional<Placement>& placement = loaded_->placement;
        const auto texel = placement ? elementAt(*placement, loaded_->options, uint32_t(pixel.x()), uint32_t(pixel.y()))
                                     : std::nullopt;
        if (!texel) return;
        const uint64_t offset = placement->layout.offsetOf(*texel);
        Canvas::Marks marks{cellOf(offset)};
        for (uint64_t other : microTileOffsets(placement->layout, *texel)) marks.related.push_back(cellOf(other));
        memory_->setMarks(std::move(marks));
        details_->showPlace(*placement, bytes_.get(), offset);
    }

    void markOffset(uint64_t offset) {
        if (!loaded_ || !loaded_->placement) return;
        const std::optional<decode::TexelByte> found = loaded_->placement->texelAt(offset);
        if (const auto pixel = found ? shownPixelOf(found->texel) : std::nullopt) return markPixel(*pixel);
        picture_->setMarks({});
        memory_->setMarks({cellOf(offset)});
        details_->clear(!found ? "no texel lies here"
                               : formatted("element {}, {} of level {}, layer {}, sample {}: click to go there",
                                           found->texel.x, found->texel.y,
                                           int(found->texel.level) + loaded_->placement->firstLevel, found->texel.slice,
                                           found->texel.sample));
        details_->showPlace(*loaded_->placement, bytes_.get(), offset);
    }

    void pinOffset(uint64_t offset, bool mayTurn = true) {
        if (!loaded_ || !loaded_->placement) return;
        const std::optional<decode::TexelByte> found = loaded_->placement->texelAt(offset);
        if (const auto pixel = found ? shownPixelOf(found->texel) : std::nullopt) {
            picture_->bringIntoSight(pinned_ = *pixel);
        } else if (found && mayTurn) {
            controls_.turnTo(*loaded_->placement, found->texel);
            awaitedOffset_ = offset;
            loadPicture();
        }
        markOffset(offset);
    }

    void exportPicture() {
        const auto fail = [this](const std::string& reason) {
            QMessageBox box(QMessageBox::Warning, "Export", sentence(reason), QMessageBox::Ok, this);
            box.setTextFormat(Qt::PlainText);
            box.exec();
        };
        const std::shared_ptr<const LoadedPicture> loaded = loaded_;
        if (!loaded || !loaded->shown.api) return fail("only a picture that the API read back can be exported");
        const QString path =
            QFileDialog::getSaveFileName(this, "Export", "texture.png", "Images (*.png *.exr *.dds *.raw)", nullptr,
                                         QFileDialog::DontConfirmOverwrite);
        if (path.isEmpty()) return;
        auto work = [loaded, file = path.toStdString()]() -> Delivery {
            writeImage(file, loaded->shown.api->image);
            return [] {};
        };
        context_.tools.request(loaded.get(), work, fail);
    }

    TextureControls controls_;
    QListWidget* list_ = new QListWidget;
    Canvas* picture_ = new Canvas("Picture");
    Canvas* memory_ = new Canvas("Memory order");
    Slot* pictureSlot_ = new Slot(picture_);
    Slot* memorySlot_ = new Slot(memory_);
    Caption* pictureCaption_ = new Caption;
    Caption* layoutCaption_ = new Caption;
    TexelDetails* details_ = new TexelDetails;

    size_t chosen_ = 0;
    bool followsName_ = false;
    std::shared_ptr<const LoadedPicture> loaded_;
    std::shared_ptr<const TextureMemory> bytes_;
    QPoint pinned_;
    std::optional<uint64_t> awaitedOffset_;  // To pin once its level is loaded.
};

}  // namespace

Pane* makeTexturePane(Context& context) { return new TexturePane(context); }

}  // namespace gpuscope::viewers
