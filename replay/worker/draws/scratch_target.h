// A framebuffer of the replay's own that a draw is rehearsed into.
#pragma once

#include "replay/protocol/overlay.h"
#include "replay/protocol/pixel_history.h"
#include "replay/worker/gl/gl_contexts.h"
#include "replay/worker/gl/state_changes.h"

namespace gpuscope::replay {

// For one context, which is current before and after each call.
class ScratchTarget {
public:
    // A counter has no shader of its own. Blending multiplies its 8 bits by 254/255, which takes 1 from any value of
    // 128 or more, whatever the fragment's colour.
    static constexpr uint32_t kHighestCount = 127;

    // Of the size of that target's level.
    ScratchTarget(GlContexts& contexts, uint32_t context, const Binding& like);

    // Each takes the place of the draw's framebuffer until `changes` ends. The colour is at draw buffer `slot`.
    // This one has the framebuffer's samples and format of depth, and counts fragments.
    void bindAsCounter(StateChanges& changes, int slot);
    // This one has one sample and the full precision of what a shader gives. With no slot, it has no colour.
    void bindForOutputs(StateChanges& changes, int slot);

    void copyDepthAndStencil(const std::vector<Binding>& from, const PixelBox& box);
    PixelValue read(GLint x, GLint y);
    // Of samples. The pixel then starts again from 0.
    uint32_t takeCount(GLint x, GLint y);
    void clearCounts() { clear(whole()); }
    // Adds the count of each pixel.
    void addCounts(Bulk<uint8_t>& counts);
    // Counts the edges of separate primitives, given as four numbers a vertex in clip space.
    void drawEdges(GLenum mode, std::span<const double> positions, const PixelBox& viewport);

    PixelBox whole() const { return {0, 0, width_, height_}; }

private:
    void bind(StateChanges& changes, int slot, const std::array<GLenum, 2>& formats, GLint samples);
    void attach(GLenum framebuffer, int slot) const;
    // With this target bound for reading and drawing. `work` gets a spare framebuffer.
    void inInspector(const std::function<void(GlContext& context, GLuint spare)>& work);
    void clear(const PixelBox& box);

    GlContexts& contexts_;
    uint32_t id_;
    GLint width_, height_;
    GLuint framebuffer_ = 0;
    std::array<GLuint, 2> renderbuffers_{};  // Colour, and depth with stencil.
    std::array<GLenum, 2> formats_{};        // 0 for none.
    GLint samples_ = 0;
    int slot_ = 0;
};

}  // namespace gpuscope::replay
