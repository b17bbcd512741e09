// The front and accumulation buffers of a default framebuffer, which EGL's pbuffers lack.
//
// The surface holds the colour buffer that is in use, and the other waits in memory, so both share its depth buffer.
#pragma once

#include <functional>

#include "api/gl.h"
#include "replay/reader/call_reader.h"
#include "replay/worker/gl/gl_contexts.h"

namespace gpuscope::replay {

class WindowBuffers {
public:
    explicit WindowBuffers(GlContexts& contexts) : contexts_(contexts) {}

    static bool concerns(const RecordedCall& call, const GlContext& context) {
        switch (call.canonical()) {
        case api::Fn::glClear: return context.namesFront || call.at(0) & GL_ACCUM_BUFFER_BIT;
        case api::Fn::glAccum:
        case api::Fn::glDrawBuffer:
        case api::Fn::glDrawBuffers:
        case api::Fn::glReadBuffer:
        case api::Fn::glNamedFramebufferDrawBuffer:
        case api::Fn::glNamedFramebufferReadBuffer: return true;
        case api::Fn::glBegin: return context.namesFront;
        default: return context.namesFront && call.function->event != api::EventKind::None;
        }
    }

    // For a call that `concerns`, whose context is current. `issue` gives it to the driver.
    void play(const RecordedCall& call, GlContext& context, const std::function<void()>& issue);
    // Before a frame is looked at or presented.
    void holdBack(const RecordedCall& call, GlContext& context);
    void present(const RecordedCall& call, GlContext& context);

private:
    using Pixels = std::vector<std::byte>;
    // Which of the default framebuffer's colour buffers a call may reach.
    struct Sides {
        bool front = false, back = false;
    };

    static Sides sidesOf(GLenum buffer);
    Sides drawnSides() const;
    Sides readSides() const;
    Pixels read();
    void paint(const GlContext& on, const Pixels& pixels);
    void hold(bool front);
    void playEvent(const RecordedCall& call, const std::function<void()>& issue);
    void copyAcross(const std::function<void()>& issue);
    void finishDrawToBoth();
    void accumulate(GLenum operation, float value);
    // Calls visit(index) for each channel of each pixel within the scissor box.
    template <class Visit>
    void forEachChannel(Visit visit) const;

    GlContexts& contexts_;
    uint32_t id_ = 0;  // Of the context of the call that is being played.
    GlContext* context_ = nullptr;
};

// Replaces the colour buffer of the current context's surface. That context must be GlContexts' painter.
void paintWindow(int width, int height, api::Bytes rgba);

}  // namespace gpuscope::replay
