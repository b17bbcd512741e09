#include "replay/worker/gl/gl_player.h"

#include <fmt/core.h>

#include <stdexcept>

#include "api/egl.h"
#include "api/enumerants.h"
#include "api/gl_window.h"
#include "api/objects.h"
#include "replay/worker/gl/gl_verify.h"

namespace gpuscope::replay {
namespace {

using api::Fn;
using api::Meaning;

constexpr GLuint64 kLongWait = 60'000'000'000;

}  // namespace

uint64_t GlPlayer::translate(const RecordedCall& call, const api::Parameter& parameter, uint64_t recorded) {
    using Kind = api::GlLayoutEntry::Kind;
    if (parameter.meaning < Meaning::NamedByEnum) return context_->names(parameter.meaning).actual(recorded);
    if (parameter.meaning == Meaning::NamedByEnum) {
        // A copy gives the target after each name; a label gives the kind before it.
        const ptrdiff_t index = &parameter - call.function->first;
        const Meaning kind =
            api::objectKindOf(call.at<GLenum>(call.function->event == api::EventKind::Copy ? index + 1 : index - 1));
        return kind == Meaning::Number ? recorded : context_->names(kind).actual(recorded);
    }
    const GlPrograms& programs = context_->group->programs;
    if (!programs.anyLayoutDiffers()) return recorded;
    const bool named = call.function->first[0].meaning == Meaning::Program;
    const GLuint program =
        named ? context_->names(Meaning::Program).actual(call.at(0)) : activeProgram(context_->features);
    const Kind kind = parameter.meaning == Meaning::UniformLocation ? Kind::Uniform
                      : parameter.meaning == Meaning::UniformBlock  ? Kind::UniformBlock
                                                                    : Kind::StorageBlock;
    return api::toSlot(programs.translate(program, kind, int(recorded)));
}

void GlPlayer::define(const api::Parameter& parameter, uint64_t recorded, uint64_t actual) {
    anyNameDiffers_ |= recorded != actual;
    if (parameter.meaning < Meaning::NamedByEnum) context_->names(parameter.meaning).define(recorded, actual);
}

// Most calls take only values, and on the driver that was captured those mean what they meant.
bool GlPlayer::needsNoPreparing(const RecordedCall& call) const {
    const uint16_t traits = call.function->traits;
    if (traits & (api::kHasPointers | api::kHasResults | api::kCompiles)) return false;
    return !(traits & api::kTranslated) ||
           (!anyNameDiffers_ && !context_->group->programs.anyLayoutDiffers() && !playback_.verifier.enabled);
}

void GlPlayer::issue(const RecordedCall& call) {
    context_ = contexts_.use(call.record.header().context);
    if (!context_) {
        // With no context current, the call did nothing for the program either.
        if (call.record.header().context) throw std::runtime_error("its context could not be created");
        return;
    }
    // A virtual chip draws nothing, and its packets should be the program's alone.
    if (!WindowBuffers::concerns(call, *context_)) [[likely]]
        invoke(call);
    else if (!playback_.mode.skipsExecution)
        windowBuffers_.play(call, *context_, [&] { invoke(call); });
    else if (call.canonical() != Fn::glAccum)
        invoke(call);
}

void GlPlayer::invoke(const RecordedCall& call) {
    if (void* address = needsNoPreparing(call) ? api::driverFunction(call.function->id) : nullptr)
        call.function->invoke(address, call.slots);
    else
        playPrepared(call);
}

void GlPlayer::play(const RecordedCall& call) {
    issue(call);
    if (context_ && !playback_.verifier.report.sameDriver) checkError(call);
}

GLenum GlPlayer::playForError(const RecordedCall& call) {
    issue(call);
    return context_ ? takeError(call) : GL_NO_ERROR;
}

const api::Arguments& GlPlayer::prepare(const RecordedCall& call) {
    context_ = contexts_.use(call.record.header().context);
    if (!context_ || !live_.prepare(call)) throw std::runtime_error("the call was not recorded to its end");
    return live_;
}

void GlPlayer::playPrepared(const RecordedCall& call) {
    if (!live_.prepare(call)) return;
    before(call);
    live_.invoke();
    if (call.function->has(api::kCreates)) live_.defineResults(call);
    after(call);
    if (playback_.verifier.enabled && call.function->has(api::kHasResults) && !call.record.has(api::kUnfinished))
        verifyGlResults(playback_, *context_, call, live_);
}

// What the program saw to be done must be done, however long it takes here.
void GlPlayer::before(const RecordedCall& call) {
    switch (call.canonical()) {
    case Fn::glClientWaitSync:
        if (call.result() != GL_ALREADY_SIGNALED && call.result() != GL_CONDITION_SATISFIED) return;
        live_.set(1, GL_SYNC_FLUSH_COMMANDS_BIT);
        return live_.set(2, kLongWait);
    case Fn::glGetSynciv:
        if (const api::Bytes status = dataOf(call, 4);
            status.size() >= 4 && api::loadSlot(api::Scalar::U32, status.data()) == GL_SIGNALED)
            DRIVER(glClientWaitSync)(live_.at<GLsync>(0), GL_SYNC_FLUSH_COMMANDS_BIT, kLongWait);
        return;
    case Fn::glQueryCounter: return void(context_->timerQueries.insert(call.at(0)));
    case Fn::glBeginQuery:
    case Fn::glBeginQueryIndexed:
        if (call.at(0) == GL_TIME_ELAPSED)
            context_->timerQueries.insert(call.named("id"));
        else
            context_->timerQueries.erase(call.named("id"));
        return;
    case Fn::glLinkProgram:
        if (context_->features.shaders) context_->group->programs.noteSources(live_.at<GLuint>(0));
        return;
    default: return;
    }
}

void GlPlayer::after(const RecordedCall& call) {
    GlPrograms& programs = context_->group->programs;
    switch (call.canonical()) {
    case Fn::glMapBuffer:
    case Fn::glMapBufferRange:
    case Fn::glMapNamedBuffer:
    case Fn::glMapNamedBufferRange:
        if (call.result()) playback_.memory.add(call.result(), {live_.result<std::byte*>()});
        if (call.result() && !live_.result()) throw std::runtime_error("the buffer could not be mapped");
        return;
    case Fn::glCreateShaderProgramv:
        programs.noteSources(live_.result<GLuint>());
        return programs.noteSource(live_.result<GLuint>(), call.at<GLenum>(0), playback_.reader.text(call, 2));
    case Fn::glGetProgramBinary: {
        const api::Bytes length = dataOf(call, 2);
        const size_t size = length.size() == 4 ? api::loadSlot(api::Scalar::U32, length.data()) : SIZE_MAX;
        const api::Bytes binary = dataOf(call, 4);
        return programs.noteBinary(live_.at<GLuint>(0), binary.first(std::min(size, binary.size())));
    }
    case Fn::glProgramBinary:
        return programs.loadedBinary(live_.at<GLuint>(0), dataOf(call, 2), !playback_.mode.edits.empty());
    default: return;
    }
}

GLenum GlPlayer::takeError(const RecordedCall& call) {
    if (call.canonical() == Fn::glBegin || call.canonical() == Fn::glEnd)
        context_->insideBegin = call.canonical() == Fn::glBegin;
    return context_->insideBegin ? GL_NO_ERROR : DRIVER(glGetError)();
}

// On another driver, an error is the only sign that it lacks something.
void GlPlayer::checkError(const RecordedCall& call) {
    const GLenum error = takeError(call);
    // A uniform block that this driver has optimised away is no loss.
    const bool harmless = call.function->has(api::kQuery) && call.function->event == api::EventKind::None;
    if (error != GL_NO_ERROR && !harmless && !(call.canonical() == Fn::glUniformBlockBinding && live_.at<GLint>(1) < 0))
        throw std::runtime_error("raised " + api::describeEnum(api::Api::Gl, error));
}

void GlPlayer::playWindowSystem(const RecordedCall& call) {
    const auto inContext = [&] { return (context_ = contexts_.use(call.record.header().context)) != nullptr; };
    if (call.function->event == api::EventKind::Swap && inContext()) {
        windowBuffers_.present(call, *context_);
        contexts_.display().present();
    }
    if (!call.result()) return;
    switch (call.canonical()) {
    case Fn::eglCreatePbufferSurface: {
        const api::Bytes list = dataOf(call, 2);
        const auto word = [&](size_t at) { return int(api::loadSlot(api::Scalar::U32, &list[at])); };
        for (size_t at = 0; at + 8 <= list.size(); at += 8)
            if (word(at) == EGL_TEXTURE_FORMAT && word(at + 4) != EGL_NO_TEXTURE)
                texturePbuffers_[call.result()] = {word(at + 4)};
        return;
    }
    case Fn::eglDestroySurface: return void(texturePbuffers_.erase(call.at(1)));
    case Fn::eglMakeCurrent: return void(drawnPbuffers_[call.record.header().thread] = call.at(1));
    case Fn::eglBindTexImage:
    case Fn::eglReleaseTexImage: {
        // One that was never drawn on has undefined contents.
        const auto pbuffer = texturePbuffers_.find(call.at(1));
        const auto surface = pbuffer == texturePbuffers_.end() ? nullptr : contexts_.surface(pbuffer->second.surface);
        if (surface && inContext())
            contexts_.display().bindAsTexture(surface->handle, call.canonical() == Fn::eglBindTexImage);
        return;
    }
    default: return;
    }
}

// A surface is recorded when it is first made current.
void GlPlayer::setSurface(const RecordedCall& call) {
    const auto number = [&](size_t index) { return call.at<int>(index); };
    SurfaceSpec spec{number(1), number(2), number(3), number(4),         number(5),        number(6),
                     number(7), number(8), number(9), call.at<bool>(10), call.at<bool>(11)};
    const auto pbuffer = texturePbuffers_.find(drawnPbuffers_[call.record.header().thread]);
    if (pbuffer != texturePbuffers_.end() && !pbuffer->second.surface) {
        pbuffer->second.surface = number(0);
        spec.textureFormat = pbuffer->second.format;
    }
    contexts_.setSurface(number(0), spec);
}

void GlPlayer::finish() {
    if (context_) DRIVER(glFinish)();
}

void GlPlayer::restoreWindow(const RecordedCall& call) {
    const api::Bytes pixels = dataOf(call, 3);
    if (pixels.size() != uint64_t(call.at<uint32_t>(0)) * call.at<uint32_t>(1) * 4) return;
    contexts_.usePainter(*context_);
    paintWindow(call.at<int>(0), call.at<int>(1), pixels);
}

void GlPlayer::compareFrame(const RecordedCall& call) {
    const api::Bytes recorded = dataOf(call, 3);
    const int width = call.at<int>(0), height = call.at<int>(1);
    if (width <= 0 || height <= 0 || recorded.size() != size_t(width) * height * 4) return;
    windowBuffers_.holdBack(call, *context_);
    // The frame belongs to the swap that follows.
    playback_.verifier.compareData(call.number + 1, "the presented frame", recorded,
                                   api::readWindowPixels(context_->features, width, height),
                                   {Element::Norm8, 4, size_t(width) * 4}, playback_.verifier.report.sameDriver);
}

bool GlPlayer::playOwn(const RecordedCall& call) {
    const auto number = [&](size_t index) { return call.at<int>(index); };
    const auto inContext = [&] { return (context_ = contexts_.use(call.record.header().context)) != nullptr; };
    switch (call.canonical()) {
    case Fn::gpuscopeContext:
        contexts_.create(number(0), number(1), {call.at<bool>(2), number(3), number(4), number(5), number(6)});
        break;
    case Fn::gpuscopeSurface: setSurface(call); break;
    case Fn::gpuscopeBind: contexts_.bind(number(0), number(1), number(2)); break;
    case Fn::gpuscopeDestroyContext:
        context_ = nullptr;
        contexts_.destroy(number(0));
        break;
    case Fn::gpuscopeDestroySurface: contexts_.destroySurface(number(0)); break;
    case Fn::gpuscopeRenderer:
        if (inContext())
            playback_.verifier.noteDevice(api::glText(GL_RENDERER), api::glText(GL_VERSION),
                                          playback_.reader.text(call, 0), playback_.reader.text(call, 1));
        break;
    case Fn::gpuscopeFrame:
        if (playback_.verifier.enabled && inContext()) compareFrame(call);
        break;
    case Fn::gpuscopeFirstContents:
        // A virtual chip draws nothing, and its packets should be the program's alone.
        if (!playback_.mode.skipsExecution && inContext()) restoreWindow(call);
        break;
    case Fn::gpuscopeProgramLayout:
        if (inContext())
            context_->group->programs.adoptLayout(context_->features,
                                                  context_->names(Meaning::Program).actual(call.at(0)),
                                                  api::parseLayout(playback_.reader.text(call, 1)));
        break;
    default: return false;
    }
    return true;
}

}  // namespace gpuscope::replay
