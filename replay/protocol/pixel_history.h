// What each event did to one pixel.
#pragma once

#include "replay/protocol/event_state.h"

namespace gpuscope::replay {

struct PixelRequest {
    uint32_t x = 0, y = 0;         // As GL counts: row 0 is the bottom one.
    std::vector<Binding> targets;  // At most one each of ColorTarget, DepthTarget and StencilTarget.
    uint64_t firstCall = 0;
};

struct PixelValue {
    std::vector<double> color;  // RGBA, or empty.
    double depth = -1;          // Negative when there is none.
    int32_t stencil = -1;

    bool operator==(const PixelValue&) const = default;
};

// The tests, in the order of the pipeline.
enum class Verdict : uint8_t { Cull, Scissor, Discard, Alpha, Stencil, Depth, Passed };
constexpr const char* kVerdictNames[] = {"cull", "scissor", "discard", "alpha", "stencil", "depth", "passed"};

// Each is negative where the event has only one, or where they cannot be told apart.
struct DrawPlace {
    int64_t draw = -1;  // Of a multi-draw or a display list.
    int64_t instance = -1;
    int64_t primitive = -1;
};

struct Fragment {
    DrawPlace place;
    Verdict verdict{};
    PixelValue output;  // Of the shader, before blending. Empty when it did not run to its end.
};

struct PixelChange {
    uint64_t call = 0;
    PixelValue before, after;
    std::vector<Fragment> fragments;  // A clear counts as one.
    std::string note;                 // Why fragments are missing.
};

}  // namespace gpuscope::replay
