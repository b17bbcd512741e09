#include "viewers/texture/texture_controls.h"

#include "replay/protocol/targets.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QLineEdit>
#include <QMenu>
#include <QPainter>
#include <QSpinBox>
#include <QToolButton>
#include <QWidgetAction>
#include <cmath>

namespace gpuscope::viewers {
namespace {

struct Overlay {
    const char* name;
    TextureControls::Grid grid;
    std::optional<decode::MapColour> colour;
};

using enum TextureControls::Grid;
constexpr Overlay kOverlays[] = {
    {"No overlay", None},
    {"Macro tiles", MacroTiles},
    {"Micro tiles", MicroTiles},
    {"Pipes", None, decode::MapColour::Pipe},
    {"Banks", None, decode::MapColour::Bank},
    {"Order", None, decode::MapColour::Offset},
};

replay::Resource shapeOf(const inspect::EventTexture& texture) {
    if (texture.binding) return texture.binding->resource;
    if (!texture.placement) return {};
    const decode::Surface& surface = texture.placement->described.surface;
    return {.width = surface.width,
            .height = surface.height,
            .depth = surface.depth,
            .levels = surface.levels,
            .samples = surface.samples};
}

}  // namespace

TextureControls::TextureControls(const std::function<void()>& changed, QWidget* extras)
    : level_(makeChoice({}, "Mip level", changed)),
      sample_(makeChoice({}, "Sample", changed)),
      overlay_(makeChoice({}, "Overlay", changed)),
      layer_(new QSpinBox),
      flips_(makeToggle("Flip", "Turn the picture upside down", false, changed)),
      before_(makeToggle("Before", "Show it as it was before the event", false, changed)),
      readAs_(makeEntry("Read memory as", changed)) {
    for (const Overlay& overlay : kOverlays) overlay_->addItem(overlay.name);
    overlay_->setCurrentIndex(1);
    overlay_->setFixedWidth(104);
    overlay_->view()->setMinimumWidth(160);
    layer_->setObjectName("Layer");
    QObject::connect(layer_, &QSpinBox::valueChanged, changed);
    const char* const names[] = {"Red", "Green", "Blue", "Alpha"};
    for (size_t i = 0; i < 4; ++i) channels_[i] = makeToggle(QChar(names[i][0]), names[i], i < 3, changed);

    QToolButton* range = makeButton("Range", "Range and histogram", {});
    range->setPopupMode(QToolButton::InstantPopup);
    range->setMenu(new QMenu(range));
    auto* panel = new QWidgetAction(range);
    panel->setDefaultWidget(makeRangePanel(changed));
    range->menu()->addAction(panel);

    readAs_->setPlaceholderText("Read the memory as, for example: format=R32_FLOAT mode=linear");
    readAs_->hide();
    QToolButton* reads = makeToggle("Read as", "Read the memory as another format or tiling", false, [this, changed] {
        readAs_->setVisible(readAs_->isHidden());
        readAs_->setFocus();
        changed();
    });
    widget_ = makeStack({makeBar({level_, layer_, sample_, overlay_, channels_[0], channels_[1], channels_[2],
                                  channels_[3], range, flips_, before_, reads, nullptr, extras}),
                         readAs_});
    widget_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

QWidget* TextureControls::makeRangePanel(const std::function<void()>& changed) {
    low_ = makeEntry("Black", changed);
    high_ = makeEntry("White", changed);
    const auto set = [this, changed](const QString& low, const QString& high) {
        low_->setText(low);
        high_->setText(high);
        changed();
    };
    auto* histogram = new Drawing([this](QPainter& painter, const QRect& box) { paintHistogram(painter, box); });
    histogram->setMinimumSize(320, 100);
    return makeStack(
        {histogram, makeBar({low_, high_,
                             makeButton("Fit", "From the lowest value to the highest",
                                        [this, set] {
                                            set(formatted("{:.9g}", values_.range.low),
                                                formatted("{:.9g}", values_.range.high));
                                        }),
                             makeButton("Default", "The range that suits the format", [set] { set({}, {}); })})});
}

void TextureControls::paintHistogram(QPainter& painter, const QRect& box) const {
    painter.fillRect(box, colourOf(Tone::Base));
    const QRectF plot = box.adjusted(6, 6, -6, -18);
    const double step = plot.width() / double(values_.histogram.size());
    const double tallest = std::max(std::ranges::max(values_.histogram), 1U);
    for (size_t bin = 0; bin < values_.histogram.size(); ++bin) {
        const double value =
            std::lerp(values_.range.low, values_.range.high, double(bin) / double(values_.histogram.size() - 1));
        const bool isInside = value >= shownRange_.low && value <= shownRange_.high;
        // The square root keeps rare values in sight beside a flat background.
        const double height = plot.height() * std::sqrt(values_.histogram[bin] / tallest);
        painter.fillRect(QRectF(plot.left() + double(bin) * step, plot.bottom() - height, step, height),
                         colourOf(isInside ? Tone::Accent : Tone::Line));
    }
    painter.setPen(colourOf(Tone::Faint));
    painter.drawText(box.adjusted(6, 0, -6, -2), Qt::AlignBottom, formatted("{:.6g}", values_.range.low));
    painter.drawText(box.adjusted(6, 0, -6, -2), Qt::AlignBottom | Qt::AlignRight,
                     formatted("{:.6g}", values_.range.high));
}

void TextureControls::setTexture(const inspect::EventTexture& texture) {
    const replay::Resource shape = shapeOf(texture);
    const uint32_t boundLevel = texture.binding ? texture.binding->level : 0;
    const uint32_t boundLayer = texture.binding ? texture.binding->layer : 0;
    const std::string resource =
        fmt::format("{} {} {}x{}x{} {} {} {} {}", shape.id, shape.format, shape.width, shape.height, shape.depth,
                    shape.levels, shape.samples, boundLevel, boundLayer);
    before_->setVisible(texture.binding.has_value());
    // The overlays of a draw come after those of the layout, and are for its targets alone.
    const bool hasDrawOverlays = size_t(overlay_->count()) > std::size(kOverlays);
    if (texture.binding && isTarget(*texture.binding)) {
        if (!hasDrawOverlays)
            for (const char* title : replay::kOverlayTitles) overlay_->addItem(title);
    } else {
        if (drawOverlay()) overlay_->setCurrentIndex(1);
        while (size_t(overlay_->count()) > std::size(kOverlays)) overlay_->removeItem(overlay_->count() - 1);
    }
    if (resource == resource_) return;
    flips_->isChecked() ? void(flipped_.insert(resource_)) : void(flipped_.erase(resource_));
    resource_ = resource;

    level_->clear();
    for (uint32_t level = 0; level < std::clamp(std::max(shape.levels, boundLevel + 1), 1U, 32U); ++level)
        level_->addItem(formatted("Mip {}", level));
    level_->setVisible(level_->count() > 1);
    level_->setCurrentIndex(std::min(int(boundLevel), level_->count() - 1));
    const QSignalBlocker quiet(layer_);
    layer_->setPrefix(shape.shape == "GL_TEXTURE_CUBE_MAP" ? "Face "
                      : shape.shape.ends_with("3D")        ? "Slice "
                                                           : "Layer ");
    layer_->setRange(0, int(std::clamp(shape.depth, 1U, 1U << 20)) - 1);
    layer_->setValue(int(boundLayer));
    layer_->setVisible(shape.depth > 1);
    sample_->clear();
    sample_->addItem("Resolved");
    for (uint32_t sample = 0; sample < std::min(shape.samples, 64U); ++sample)
        sample_->addItem(formatted("Sample {}", sample));
    sample_->setVisible(shape.samples > 1);
    for (QLineEdit* entry : {low_, high_, readAs_}) entry->clear();
    flips_->setChecked(flipped_.contains(resource));
}

void TextureControls::setShown(const inspect::ShownPicture& picture) {
    values_ = picture.values;
    shownRange_ = picture.display.range;
    low_->setPlaceholderText(formatted("Black: {:.6g}", shownRange_.low));
    high_->setPlaceholderText(formatted("White: {:.6g}", shownRange_.high));
    const QSignalBlocker quiet(layer_);
    constexpr const char* kFaces[] = {" (+X)", " (−X)", " (+Y)", " (−Y)", " (+Z)", " (−Z)"};
    layer_->setSuffix(layer_->prefix() == "Face " ? kFaces[layer_->value() % 6] : "");
    low_->window()->update();
}

void TextureControls::turnTo(const inspect::Placement& placement, const decode::Texel& element) {
    const QSignalBlocker quiet(layer_);
    level_->setCurrentIndex(std::clamp(int(element.level) + placement.firstLevel, 0, level_->count() - 1));
    layer_->setValue(int(element.slice - placement.firstLayer));
    if (!sample_->isHidden()) sample_->setCurrentIndex(int(element.sample) + 1);
}

inspect::ViewOptions TextureControls::options() const {
    inspect::ViewOptions options{.level = uint32_t(std::max(level_->currentIndex(), 0)),
                                 .layer = uint32_t(layer_->value()),
                                 .sample = sample_->currentIndex() - 1,
                                 .when = before_->isChecked() ? inspect::When::Before : inspect::When::After,
                                 .flips = flips_->isChecked(),
                                 .overlay = drawOverlay() ? std::nullopt : kOverlays[overlay_->currentIndex()].colour};
    for (size_t i = 0; i < 4; ++i) options.channels[i] = channels_[i]->isChecked();
    bool hasLow = false, hasHigh = false;
    const double low = low_->text().toDouble(&hasLow), high = high_->text().toDouble(&hasHigh);
    if (hasLow || hasHigh) options.range = {hasLow ? low : shownRange_.low, hasHigh ? high : shownRange_.high};
    return options;
}

TextureControls::Grid TextureControls::grid() const {
    return drawOverlay() ? None : kOverlays[overlay_->currentIndex()].grid;
}

std::optional<replay::OverlayKind> TextureControls::drawOverlay() const {
    const int index = overlay_->currentIndex() - int(std::size(kOverlays));
    return index < 0 ? std::nullopt : std::optional(replay::OverlayKind(index));
}

std::string TextureControls::reinterpretation() const {
    return readAs_->isHidden() ? "" : readAs_->text().trimmed().toStdString();
}

}  // namespace gpuscope::viewers
