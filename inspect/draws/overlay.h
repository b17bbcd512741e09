// A picture to lay over an event's target: where its fragments fall, and what becomes of them.
#pragma once

#include "inspect/image/image_file.h"
#include "inspect/session/session.h"
#include "replay/protocol/overlay.h"

namespace gpuscope::inspect {

struct OverlayQuestion {
    EventId event{};
    replay::OverlayKind kind{};
    std::string target;           // The id or label of one of the event's targets; by default the first.
    std::optional<EventId> from;  // Of overdraw. By default the start of the event's frame.
};

struct OverlayPicture {
    struct Class {
        std::string text;
        std::array<uint8_t, 4> colour{};
        uint64_t pixels = 0;
        replay::PixelBox bounds{};  // Of those pixels.
    };

    replay::Binding target;
    Rgba8Image pixels;  // Of the size of the target's level. Row 0 is the bottom one, and alpha is straight.
    std::vector<Class> legend;
    std::string note;

    // Blends it over a picture of the target, which becomes opaque. Throws when their sizes differ.
    void paintOver(Rgba8Image& picture) const;
};

// Throws for an event that has no such overlay. Overdraw is the only one for what is no draw.
OverlayPicture overlayOf(Session& session, const OverlayQuestion& question);

}  // namespace gpuscope::inspect
