// Issues one captured process's GL calls.
#pragma once

#include "replay/worker/gl/gl_contexts.h"
#include "replay/worker/live_call.h"

namespace gpuscope::replay {

class GlPlayer final : public Translator {
public:
    GlPlayer(Playback& playback, EglDisplay& display)
        : playback_(playback), contexts_(display), live_(playback, *this) {}

    void play(const RecordedCall& call);
    // Gives the error that the call raised. Those between glBegin and glEnd are all given for glEnd.
    GLenum playForError(const RecordedCall& call);
    // The arguments that the driver would get, valid until the next call.
    const api::Arguments& prepare(const RecordedCall& call);
    void present(const RecordedCall& call);
    // False when it is none of gpuscope's calls about GL.
    bool playOwn(const RecordedCall& call);
    void finish();

    GlContexts& contexts() { return contexts_; }

    uint64_t translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) override;
    void define(const api::Parameter& parameter, uint64_t recorded, uint64_t actual) override;

private:
    bool needsNoPreparing(const RecordedCall& call) const;
    void issue(const RecordedCall& call);
    GLenum takeError(const RecordedCall& call);
    void playPrepared(const RecordedCall& call);
    void before(const RecordedCall& call);
    void after(const RecordedCall& call);
    void checkError(const RecordedCall& call);
    void restoreWindow(const RecordedCall& call);
    void compareFrame(const RecordedCall& call);
    api::Bytes dataOf(const RecordedCall& call, size_t parameter) {
        return playback_.reader.data(call, parameter, spare_);
    }

    Playback& playback_;
    GlContexts contexts_;
    LiveCall live_;
    GlContext* context_ = nullptr;  // Of the call that is being played.
    bool anyNameDiffers_ = false;
    std::vector<std::byte> spare_;
};

}  // namespace gpuscope::replay
