// Where on their target the fragments of a draw, or of a frame, fall.
#pragma once

#include "replay/protocol/bulk.h"
#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

enum class OverlayKind : uint8_t { Draw, Wireframe, Depth, Stencil, Overdraw, Viewport };
constexpr const char* kOverlayNames[] = {"draw", "wireframe", "depth", "stencil", "overdraw", "viewport"};
constexpr const char* kOverlayTitles[] = {"This draw",    "Wireframe", "Depth test",
                                          "Stencil test", "Overdraw",  "Viewport and scissor"};

struct OverlayRequest {
    OverlayKind kind{};
    std::vector<Binding> targets;  // As for a pixel's history.
    uint64_t firstCall = 0;
};

using PixelBox = std::array<int32_t, 4>;  // x, y, width, height.

// The lists have a count for each pixel, from the bottom row up, or are empty.
struct FragmentCounts {
    Bulk<uint8_t> reaching;  // Of the fragments that come as far as the overlay's test.
    Bulk<uint8_t> passing;
    PixelBox viewport{}, scissor{};
    bool scissors = false;
    std::string note;
};

}  // namespace gpuscope::replay
