// Two pictures and their difference next to each other. They zoom and pan as one, and a pointer reads both.
#pragma once

#include "inspect/texture/texture.h"
#include "viewers/parts/pane.h"

namespace gpuscope::viewers {

class Canvas;
class Pyramid;

// Making one takes time, and belongs on a background thread.
struct PicturePair {
    PicturePair(inspect::ApiPicture first, inspect::ApiPicture second, uint32_t layer = 0);

    std::array<inspect::ApiPicture, 2> sides;
    uint32_t layer;
    std::array<std::shared_ptr<const Pyramid>, 3> pyramids;  // The last is null when their sizes differ.
    QString verdict;
};

class PictureComparison : public Slot {
public:
    // Its parts are named "NAME A", "NAME B", "NAME difference", "NAME verdict" and "NAME values".
    explicit PictureComparison(const QString& name);

    void show(std::shared_ptr<const PicturePair> pair, const std::array<QString, 2>& titles);

private:
    void point(std::optional<QPoint> pixel);

    std::array<Canvas*, 3> canvases_{};
    std::array<Caption*, 3> captions_{};
    Caption* values_ = new Caption;
    std::shared_ptr<const PicturePair> pair_;
};

}  // namespace gpuscope::viewers
