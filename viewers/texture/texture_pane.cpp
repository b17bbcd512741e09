// An event's textures and targets: their thumbnails, and the chosen one's picture and memory.
#include <QBoxLayout>
#include <QListWidget>
#include <QMenu>
#include <QPainter>
#include <QToolButton>

#include "inspect/cancellation.h"
#include "inspect/draws/overlay.h"
#include "inspect/explore/outline.h"
#include "inspect/explore/shown_bytes.h"
#include "replay/protocol/targets.h"
#include "viewers/panes.h"
#include "viewers/parts/dialogs.h"
#include "viewers/texture/surface_view.h"

namespace gpuscope::viewers {
namespace {

using namespace inspect;
using Delivery = Background::Delivery;

constexpr QSize kThumbnail(64, 44);

LoadedPicture pictureFor(Explorer* explorer, const EventReport& report, size_t index, const ViewOptions& options,
                         const std::string& readAs) {
    const EventTexture& texture = report.textures[index];
    LoadedPicture loaded{index, options, texture.placement};
    if (texture.binding && readAs.empty()) {
        loaded.shown = showPicture(loadPicture(explorer->session(), report.selection.event, texture, options.level,
                                               options.sample, options.when),
                                   texture.placement, options);
    } else {
        if (!texture.placement) throw std::runtime_error(texture.whyUnplaced);
        if (!readAs.empty()) loaded.placement = reinterpreted(*texture.placement, layoutWords(readAs));
        loaded.shown =
            showFromMemory(*loaded.placement, *textureMemory(explorer, report, index, options.when), options);
    }
    return loaded;
}

void paintOverlay(LoadedPicture& loaded, Session& session, const OverlayQuestion& question) {
    try {
        const OverlayPicture overlay = overlayOf(session, question);
        overlay.paintOver(loaded.shown.pixels);
        for (const auto& [text, colour, pixels, bounds] : overlay.legend)
            loaded.legend.insert(loaded.legend.end(),
                                 {{toQt(text), Tone::Text, false, {}, QColor(colour[0], colour[1], colour[2])},
                                  {counted(pixels, "pixel")}});
        loaded.shown.note = overlay.note;
    } catch (const std::runtime_error& error) {
        throwIfCancelled();
        loaded.shown.note = error.what();
    }
}

// With a corner that tells an input from an output.
QIcon iconOf(const QImage& picture, const EventTexture& texture) {
    QPixmap tile(kThumbnail * 2);
    tile.fill(Qt::transparent);
    tile.setDevicePixelRatio(2);
    QPainter painter(&tile);
    QRectF box({}, picture.isNull() ? QSizeF(kThumbnail) : QSizeF(picture.size()) / 2);
    box.moveCenter(QRectF({}, kThumbnail).center());
    painter.fillRect(box, QColor(128, 128, 128, 60));
    painter.drawImage(box, picture);
    if (texture.binding) {
        const QRect corner(0, 0, 22, 12);
        painter.fillRect(corner, texture.binding->writes ? QColor(0xb3, 0x36, 0x36) : QColor(0x1f, 0x66, 0xb8));
        painter.setPen(Qt::white);
        painter.setFont(smallFont());
        painter.drawText(corner, Qt::AlignCenter, texture.binding->writes ? "out" : "in");
    }
    painter.end();
    QIcon icon(tile);
    icon.addPixmap(tile, QIcon::Selected);
    return icon;
}

class TexturePane : public Pane {
public:
    explicit TexturePane(Context& context)
        : Pane(context, "Texture"), controls_([this] { loadPicture(); }, makeExport()), view_(context.follow) {
        list_->setObjectName("Textures");
        list_->setViewMode(QListView::IconMode);
        list_->setMovement(QListView::Static);
        list_->setFlow(QListView::TopToBottom);
        list_->setWrapping(false);
        list_->setIconSize(kThumbnail);
        list_->setSpacing(2);
        list_->setFixedWidth(104);
        list_->setFont(smallFont());
        list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        connect(list_, &QListWidget::currentRowChanged, [this](int row) { choose(size_t(row)); });
        view_.onTurn = [this](uint64_t offset) { reveal({Link::To::Texel, chosen_, offset}); };

        auto* middle = new QWidget;
        auto* row = new QHBoxLayout(middle);
        row->setContentsMargins({});
        row->setSpacing(1);
        row->addWidget(list_);
        row->addWidget(view_.pictures());
        setContent(makeStack({controls_.widget(), middle, view_.details()}));
    }

    bool reveal(const Link& link) override {
        using enum Link::To;
        if ((link.to != Texture && link.to != Pixel && link.to != Texel) || !refresh() ||
            link.index >= report_->textures.size())
            return false;
        list_->setCurrentRow(int(link.index));
        awaited_ = link;
        if (view_.loaded()) pinAwaited(true);
        return true;
    }

private:
    const EventTexture& texture() const { return report_->textures[chosen_]; }

    QToolButton* makeExport() {
        QToolButton* button = makeButton("Export", "Save the picture or its memory", {});
        button->setPopupMode(QToolButton::InstantPopup);
        button->setMenu(new QMenu(button));
        button->menu()->addAction("The picture, as PNG, EXR, DDS or linear bytes…", [this] { exportPicture(); });
        button->menu()->addAction("Its memory, tiled as it lies…", [this] { exportMemory(); });
        return button;
    }

    void present() override {
        for (Background::Topic topic :
             std::initializer_list<Background::Topic>{&view_.pictureSlot(), &view_.memorySlot(), list_})
            context_.replays.background().drop(topic);
        const QString previous = list_->currentItem() ? list_->currentItem()->text() : QString();
        const QSignalBlocker quiet(list_);
        list_->clear();
        view_.forget();
        if (report_->textures.empty()) {
            if (!report_->state) return explainNoState();
            origin()->show({});
            return explain("This event uses no texture, image or target. Its buffers are in the Buffer tab.");
        }
        int row = 0;
        for (const EventTexture& each : report_->textures) {
            auto* item = new QListWidgetItem(iconOf({}, each), toQt(each.name), list_);
            item->setSizeHint({90, kThumbnail.height() + 20});
            const replay::Resource resource = each.binding ? each.binding->resource : replay::Resource{};
            item->setToolTip(plainTip(formatted("{}\n{} {}", each.name, resource.id, resource.label).trimmed()));
            if (followsName_ && item->text() == previous) row = list_->count() - 1;
        }
        list_->setCurrentRow(row);
        list_->setVisible(!report_->dumpedSurface);
        showContent();
        choose(size_t(row));
        if (!report_->dumpedSurface) loadThumbnail(0);
    }

    void choose(size_t index) {
        if (index >= report_->textures.size()) return;
        chosen_ = index;
        // The first is shown by default, and only the user's own choice is carried to the next event.
        followsName_ = index > 0;
        awaited_.reset();
        view_.forget();
        controls_.setTexture(texture());
        context_.selectResource(texture().binding ? texture().binding->resource.id : "");
        loadPicture();
    }

    void loadPicture(bool mayTurn = true) {
        view_.showLoading();
        context_.replays.background().drop(&view_.memorySlot());
        auto work = [this, report = report_, index = chosen_, options = controls_.options(),
                     readAs = controls_.reinterpretation(), mayTurn,
                     overlay = controls_.drawOverlay()](Explorer* explorer) -> Delivery {
            auto loaded = std::make_shared<LoadedPicture>(pictureFor(explorer, *report, index, options, readAs));
            const std::optional<replay::Binding>& binding = report->textures[index].binding;
            loaded->hasHistory = binding && isTarget(*binding) && readAs.empty() && options.level == binding->level &&
                                 options.layer == binding->layer;
            if (overlay)
                paintOverlay(*loaded, explorer->session(), {report->selection.event, *overlay, binding->resource.id});
            loaded->pyramid = std::make_shared<Pyramid>(std::move(loaded->shown.pixels), loaded->shown.bottomUp);
            return [this, loaded, mayTurn] {
                show(loaded);
                pinAwaited(mayTurn);
            };
        };
        context_.askOfAnyFile(&view_.pictureSlot(), work, [this](const std::string& reason) {
            origin()->show({});
            view_.showFailure();
            view_.pictureSlot().explain(sentence(reason), "Try again", [this] { loadPicture(); });
        });
    }

    void show(const std::shared_ptr<const LoadedPicture>& loaded) {
        view_.show(loaded, texture(), controls_.grid());
        controls_.setShown(loaded->shown);
        describe();
        if (loaded->placement) return loadMemoryPicture();
        if (report_->selection.run.empty())
            return offerRun(view_.memorySlot(), "Only a run on a Radeon says how this lies in memory.");
        view_.memorySlot().explain(sentence(texture().whyUnplaced) + '.', "Go to a draw that uses it",
                                   [this] { goToUse(); });
    }

    void pinAwaited(bool mayTurn) {
        const std::optional<Link> link = std::exchange(awaited_, {});
        if (link && link->to == Link::To::Pixel) view_.pinPixel({int(uint32_t(link->part)), int(link->part >> 32)});
        if (!link || link->to != Link::To::Texel) return;
        const std::optional<decode::Texel> elsewhere = view_.pinOffset(link->part);
        if (!elsewhere || !mayTurn) return;
        controls_.turnTo(*view_.loaded()->placement, *elsewhere);
        awaited_ = link;
        loadPicture(false);
    }

    void goToUse() {
        auto work = [this, resource = texture().binding->resource.id, from = uint64_t(report_->selection.event),
                     outline = context_.outline](Explorer* explorer) -> Delivery {
            std::optional<uint64_t> found;
            for (const replay::ResourceUse& use : explorer->session().uses(resource))
                if (use.event != from && outline->events.at(use.event).runsShaders() && (!found || *found < from))
                    found = use.event;
            if (!found) throw std::runtime_error("no draw or dispatch uses it");
            const std::vector<EventTexture> textures =
                texturesOf(explorer->session().state(EventId{*found}), nullptr, nullptr);
            const auto used = std::ranges::find(textures, resource,
                                                [](const EventTexture& each) { return each.binding->resource.id; });
            return [this, link = Link{Link::To::Texture, uint64_t(used - textures.begin()), 0, {}, found}] {
                context_.follow(link);
            };
        };
        context_.askOfAnyFile(&view_.memorySlot(), work,
                              [this](const std::string& reason) { view_.memorySlot().explain(sentence(reason)); });
    }

    void loadMemoryPicture() {
        if (!view_.bytes()) view_.memorySlot().explain("Placing the bytes…");
        auto work = [this, report = report_, loaded = view_.loaded(),
                     known = view_.bytes()](Explorer* explorer) -> Delivery {
            const auto bytes = known ? known : textureMemory(explorer, *report, loaded->texture, loaded->options.when);
            const Placement& placement = *loaded->placement;
            const auto pyramid = std::make_shared<Pyramid>(
                memoryPicture(placement, *bytes, wholeSurface(placement), loaded->shown.display), false);
            return [this, bytes, pyramid] {
                view_.showMemory(bytes, pyramid);
                describe();
            };
        };
        context_.askOfAnyFile(&view_.memorySlot(), work, view_.memorySlot().offerRetry([this] { loadPicture(); }));
    }

    // One at a time, so that a picture that the user asks for need not wait for all.
    void loadThumbnail(size_t index) {
        if (index >= report_->textures.size()) return;
        auto work = [this, report = report_, index](Explorer* explorer) -> Delivery {
            const EventTexture& each = report->textures[index];
            constexpr uint32_t kWidestRead = 2048;
            ViewOptions options;
            if (each.binding) {
                const replay::Resource& resource = each.binding->resource;
                options.level = each.binding->level;
                options.layer = each.binding->layer;
                while (options.level + 1 < resource.levels && resource.width >> options.level > kWidestRead)
                    ++options.level;
            }
            QImage image;
            try {
                ShownPicture shown = pictureFor(explorer, *report, index, options, {}).shown;
                image = Pyramid(std::move(shown.pixels), shown.bottomUp).thumbnail(kThumbnail * 2);
            } catch (const std::runtime_error&) {
                // It stays blank, and a click on it says why. Only Cancel ends the whole row.
                throwIfCancelled();
            }
            return [this, index, image] {
                list_->item(int(index))->setIcon(iconOf(image, report_->textures[index]));
                loadThumbnail(index + 1);
            };
        };
        context_.askOfAnyFile(list_, work, [](const std::string&) {});
    }

    void describe() {
        const LoadedPicture& loaded = *view_.loaded();
        std::vector<Caption::Part> parts;
        if (loaded.shown.isReplayed) parts = {{"replayed", Tone::Good, true}, {"picture"}};
        if (const std::shared_ptr<const TextureMemory>& bytes = view_.bytes()) {
            std::ranges::copy(originParts(bytes->counts), std::back_inserter(parts));
            if (!loaded.placement->copies.empty()) parts.push_back({"memory, laid out by the DMA packet"});
            if (const std::string& metadata = loaded.placement->metadata; !metadata.empty())
                parts.push_back({formatted("{} is on: shown decompressed", metadata), Tone::Changed});
            if (texture().binding && texture().descriptorIndex && texture().match != Match::Certain)
                parts.push_back({formatted("match to the descriptor: {}", nameOf(texture().match)), Tone::Changed});
            for (const std::string& note : bytes->notes) parts.push_back({toQt(note)});
        }
        origin()->show(std::move(parts));
    }

    void exportPicture() {
        const std::shared_ptr<const LoadedPicture> loaded = view_.loaded();
        if (!loaded) return showError(this, "there is no picture to export");
        if (loaded->shown.hasGaps)
            return showError(this, "some of this picture's bytes are unknown, and a file cannot say which");
        exportFile("texture.png", "PNG (*.png);;OpenEXR (*.exr);;DDS (*.dds);;Bytes in linear order (*.raw)",
                   [loaded](const std::string& path) { writeImage(path, loaded->shown.level.image); });
    }

    void exportMemory() {
        const std::shared_ptr<const TextureMemory> bytes = view_.bytes();
        if (!bytes) return showError(this, "this texture's place in memory is not known");
        exportBytes("tiled.raw", "Bytes, with zeros for padding and for what is unknown (*.raw)", bytes->bytes, bytes);
    }

    TextureControls controls_;
    SurfaceView view_;
    QListWidget* list_ = new QListWidget;
    size_t chosen_ = 0;
    bool followsName_ = false;
    std::optional<Link> awaited_;  // A pixel or a texel, to pin once its picture is loaded.
};

const Docked<TexturePane> kDocked{{FileKind::Capture, Quarter::Picture, 1}, {FileKind::Surface, Quarter::Picture, 1}};

}  // namespace
}  // namespace gpuscope::viewers
