// The bar that chooses how a texture is shown: level, layer, sample, channels, range, overlay and reinterpretation.
#pragma once

#include <set>

#include "inspect/explore/texture_view.h"
#include "replay/protocol/overlay.h"
#include "viewers/parts/widgets.h"

class QSpinBox;

namespace gpuscope::viewers {

class TextureControls {
public:
    enum class Grid : uint8_t { None, MacroTiles, MicroTiles };

    // `extras` go at the right end of the bar.
    TextureControls(const std::function<void()>& changed, QWidget* extras);

    QWidget* widget() const { return widget_; }

    // Keeps the choices if it is the same resource as before.
    void setTexture(const inspect::EventTexture& texture);
    void setShown(const inspect::ShownPicture& picture);
    // Turns to the level, layer and sample of an element of the layout.
    void turnTo(const inspect::Placement& placement, const decode::Texel& element);

    inspect::ViewOptions options() const;
    Grid grid() const;
    std::optional<replay::OverlayKind> drawOverlay() const;
    std::string reinterpretation() const;

private:
    QWidget* makeRangePanel(const std::function<void()>& changed);
    void paintHistogram(QPainter& painter, const QRect& box) const;

    QComboBox *level_, *sample_, *overlay_;
    QSpinBox* layer_;
    std::array<QToolButton*, 4> channels_{};
    QToolButton *flips_, *before_;
    QLineEdit *low_ = nullptr, *high_ = nullptr, *readAs_;
    QWidget* widget_;
    std::string resource_;
    std::set<std::string> flipped_;  // Resources.
    inspect::ValueSummary values_;
    decode::ValueRange shownRange_;
};

}  // namespace gpuscope::viewers
