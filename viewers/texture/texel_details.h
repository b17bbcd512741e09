// One texel: its value, its bytes, where it lies, and the equation that puts it there.
#pragma once

#include "inspect/explore/texture_view.h"
#include "viewers/parts/widgets.h"

namespace gpuscope::viewers {

class TexelDetails : public QWidget {
public:
    explicit TexelDetails(const Follow& follow);

    void clear(const QString& hint);
    void showValue(const inspect::ShownPicture& picture, uint32_t layer, QPoint pixel, bool isKnown,
                   const std::optional<Link>& history);
    // `memory` may be null, while it is still being loaded. `byte` leads to the one at `offset`.
    void showPlace(const inspect::Placement& placement, const inspect::TextureMemory* memory, uint64_t offset,
                   const Link& byte);

private:
    void paintEquation(QPainter& painter, const QRect& box) const;

    Caption* value_;
    Caption* place_;
    Drawing* equation_;
    std::vector<decode::AddressBit> bits_;
};

Tone toneOf(inspect::ByteOrigin origin);
// A badge and a size for each origin that some bytes have.
std::vector<Caption::Part> originParts(const std::array<uint64_t, 5>& counts);

}  // namespace gpuscope::viewers
