// A draw as a sequence of primitives, of which any number of the first can be issued.
//
// It is the program's own call that is issued, with smaller counts, so shaders see the numbers of the draw, instance,
// primitive and vertex that they always did.
#pragma once

#include "replay/protocol/pixel_history.h"
#include "replay/worker/draws/held_event.h"
#include "replay/worker/draws/vertex_data.h"

namespace gpuscope::replay {

// The first primitives of the first instances of one draw of a multi-draw.
struct Cut {
    static constexpr uint32_t kAll = UINT32_MAX;

    uint32_t draw = 0;
    uint32_t instances = kAll, primitives = kAll;
    // The draws before it may be left out. Only indirect ones are: llvmpipe skips a multi-draw whose first count is 0.
    bool isAlone = false;
};

class SplitDraw {
public:
    // Leaves the event's context current. What cannot be split counts as one primitive.
    SplitDraw(GlPlayer& player, const HeldEvent& event);

    // False when the call has no arguments that count its vertices.
    bool hasArrays() const { return form_ >= Form::Direct && event_.call().function->indexOf("id") < 0; }
    size_t drawCount() const { return pieces_.size(); }
    const DirectDraw& draw(size_t index) const { return pieces_[index].draw; }

    // Of all its draws and instances.
    uint64_t primitives() const { return primitives_; }
    // The draw, instance and primitive of one of them. At primitives(), those after the last.
    Cut cutAt(uint64_t primitive) const;
    // How the user is told of it.
    DrawPlace placeOf(uint64_t primitive) const;
    uint32_t primitivesOfInstance(uint32_t draw) const { return pieces_[draw].primitives; }

    void issue(const Cut& cut) const;

private:
    enum class Form : uint8_t { Whole, Block, Direct, Multi, Indirect };

    struct Piece {
        DirectDraw draw;
        uint32_t primitives = 1;     // In each instance.
        uint64_t before = 0;         // The primitives of the earlier pieces.
        std::vector<uint32_t> ends;  // With restarts: the count of vertices that ends each primitive.
    };

    void readDirect(const api::Arguments& call);
    void readIndirect(GlContext& context, const api::Arguments& call);
    void countPrimitives(GlContext& context);
    void issueBlock(uint32_t vertices) const;

    GlPlayer& player_;
    const HeldEvent& event_;
    Form form_ = Form::Whole;
    std::vector<Piece> pieces_;
    uint32_t first_ = 0, step_ = 0;  // The vertices of the first primitive and of each further one, or zeros.
    uint64_t primitives_ = 0;
};

}  // namespace gpuscope::replay
