// Issues one captured process's GL calls.
#pragma once

#include "replay/worker/gl/gl_contexts.h"
#include "replay/worker/gl/window_buffers.h"
#include "replay/worker/live_call.h"

namespace gpuscope::replay {

class GlPlayer final : public Translator {
public:
    GlPlayer(Playback& playback, EglDisplay& display)
        : playback_(playback), contexts_(display), windowBuffers_(contexts_), live_(playback, *this) {}

    void play(const RecordedCall& call);
    // Gives the error that the call raised. Those between glBegin and glEnd are all given for glEnd.
    GLenum playForError(const RecordedCall& call);
    // The arguments that the driver would get, valid until the next call.
    const api::Arguments& prepare(const RecordedCall& call);
    // Of EGL or GLX. Most need nothing, as gpuscope's own calls say what they did.
    void playWindowSystem(const RecordedCall& call);
    // False when it is none of gpuscope's calls about GL.
    bool playOwn(const RecordedCall& call);
    void finish();

    GlContexts& contexts() { return contexts_; }

    uint64_t translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) override;
    void define(const api::Parameter& parameter, uint64_t recorded, uint64_t actual) override;

private:
    bool needsNoPreparing(const RecordedCall& call) const;
    void issue(const RecordedCall& call);
    void invoke(const RecordedCall& call);
    GLenum takeError(const RecordedCall& call);
    void playPrepared(const RecordedCall& call);
    void before(const RecordedCall& call);
    void after(const RecordedCall& call);
    void checkError(const RecordedCall& call);
    void setSurface(const RecordedCall& call);
    void restoreWindow(const RecordedCall& call);
    void compareFrame(const RecordedCall& call);
    api::Bytes dataOf(const RecordedCall& call, size_t parameter) {
        return playback_.reader.data(call, parameter, spare_);
    }

    Playback& playback_;
    GlContexts contexts_;
    WindowBuffers windowBuffers_;
    LiveCall live_;
    GlContext* context_ = nullptr;  // Of the call that is being played.
    // Pbuffers that can be bound as textures, by their recorded handles, and the one that each thread last drew on.
    struct TexturePbuffer {
        int format = 0;
        uint32_t surface = 0;
    };
    std::map<uint64_t, TexturePbuffer> texturePbuffers_;
    std::map<uint32_t, uint64_t> drawnPbuffers_;
    bool anyNameDiffers_ = false;
    std::vector<std::byte> spare_;
};

}  // namespace gpuscope::replay
