// A picture beside its bytes in the order of their addresses. A pointer on either marks the other, and is read below.
#pragma once

#include "viewers/parts/canvas.h"
#include "viewers/parts/pane.h"
#include "viewers/texture/texel_details.h"
#include "viewers/texture/texture_controls.h"

namespace gpuscope::viewers {

struct LoadedPicture {
    size_t texture = 0;  // In EventReport::textures.
    inspect::ViewOptions options;
    std::optional<inspect::Placement> placement;
    inspect::ShownPicture shown;  // Its `pixels` have moved into the pyramid.
    std::shared_ptr<const Pyramid> pyramid;
    std::vector<Caption::Part> legend;  // Of an overlay.
    bool hasHistory = false;
};

class SurfaceView {
public:
    explicit SurfaceView(const Follow& follow);

    // The two pictures, and what goes below them.
    QWidget* pictures() const { return pictures_; }
    QWidget* details() const { return details_; }
    Slot& pictureSlot() const { return *pictureSlot_; }
    Slot& memorySlot() const { return *memorySlot_; }

    const std::shared_ptr<const LoadedPicture>& loaded() const { return loaded_; }
    const std::shared_ptr<const inspect::TextureMemory>& bytes() const { return bytes_; }

    // What is in sight stays for now, but no longer answers the pointer.
    void forget();
    void showLoading();
    void showFailure();
    void show(std::shared_ptr<const LoadedPicture> loaded, const inspect::EventTexture& texture,
              TextureControls::Grid grid);
    void showMemory(std::shared_ptr<const inspect::TextureMemory> bytes, std::shared_ptr<const Pyramid> pyramid);

    void pinPixel(QPoint pixel);
    // Returns the element that holds the byte, where that is on another level or layer than the one that is shown.
    std::optional<decode::Texel> pinOffset(uint64_t offset);

    // The user clicked a byte of such an element.
    std::function<void(uint64_t offset)> onTurn;

private:
    void addActions();
    const decode::Level* shownLevel() const;
    QSize element() const;  // In pixels.
    QRect cellAt(uint64_t column, uint64_t row) const;
    QRect cellOf(uint64_t offset) const;
    uint64_t offsetAt(QPoint cell) const;
    std::optional<QPoint> shownPixelAt(uint64_t offset) const;
    std::optional<Link> historyOf(QPoint pixel) const;
    void markPixel(QPoint pixel);
    void markOffset(uint64_t offset);

    Follow follow_;
    Canvas* picture_ = new Canvas("Picture");
    Canvas* memory_ = new Canvas("Memory order");
    Slot* pictureSlot_ = new Slot(picture_);
    Slot* memorySlot_ = new Slot(memory_);
    Caption* pictureCaption_ = new Caption;
    Caption* layoutCaption_ = new Caption;
    Caption* legend_ = new Caption;
    TexelDetails* details_;
    QWidget* pictures_;
    std::shared_ptr<const LoadedPicture> loaded_;
    std::shared_ptr<const inspect::TextureMemory> bytes_;
    QPoint pinned_;
};

}  // namespace gpuscope::viewers
