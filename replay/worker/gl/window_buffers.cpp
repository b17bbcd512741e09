#include "replay/worker/gl/window_buffers.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "api/gl_window.h"

namespace gpuscope::replay {
namespace {

using api::Fn;
using api::glInteger;

// The accumulation buffer has 16 signed bits a channel, and cuts fractions off, as Mesa's does.
constexpr float kAccumulatedOne = 32767;

int16_t accumulated(float value) { return int16_t(std::isnan(value) ? 0 : int32_t(std::clamp(value, -1e9F, 1e9F))); }

// Mesa's glAccum, against the specification, converts a buffer that can be sRGB even when GL_FRAMEBUFFER_SRGB is off.
bool accumulatesLinearLight(const api::GlFeatures& features) {
    return api::glText(GL_VERSION).find("Mesa") != std::string::npos && features.has(0, 0, "GL_EXT_framebuffer_sRGB") &&
           glInteger(GL_FRAMEBUFFER_SRGB_CAPABLE_EXT);
}

// OpenGL 4.6, sections 8.24 and 17.3.7.
float fromSrgb(float value) { return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F); }
float toSrgb(float value) { return value < 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F; }

bool copiesColour(const RecordedCall& call) {
    return call.canonical() == Fn::glCopyPixels ? call.named("type") == GL_COLOR
                                                : call.named("mask") == GL_COLOR_BUFFER_BIT;
}

}  // namespace

void paintWindow(int width, int height, api::Bytes rgba) {
    if (rgba.empty()) return;
    if (rgba.size() == 4 || std::memcmp(rgba.data(), rgba.data() + 4, rgba.size() - 4) == 0) {
        const auto channel = [&](size_t index) { return float(rgba[index]) / 255; };
        DRIVER(glClearColor)(channel(0), channel(1), channel(2), channel(3));
        DRIVER(glClear)(GL_COLOR_BUFFER_BIT);
    } else {
        DRIVER(glWindowPos2i)(0, 0);
        DRIVER(glDrawPixels)(width, height, GL_RGBA, GL_UNSIGNED_BYTE, rgba.data());
    }
    DRIVER(glFinish)();
}

WindowBuffers::Sides WindowBuffers::sidesOf(GLenum buffer) {
    const bool both = buffer == GL_FRONT_AND_BACK || buffer == GL_LEFT;
    return {both || buffer == GL_FRONT || buffer == GL_FRONT_LEFT, both || buffer == GL_BACK || buffer == GL_BACK_LEFT};
}

// A framebuffer object's buffers have other names.
WindowBuffers::Sides WindowBuffers::drawnSides() const { return sidesOf(glInteger(GL_DRAW_BUFFER)); }

WindowBuffers::Sides WindowBuffers::readSides() const {
    const Sides sides = sidesOf(glInteger(GL_READ_BUFFER));
    return {sides.front, sides.back && !sides.front};
}

// In the painter's context, since the program's may scale or map the pixels.
WindowBuffers::Pixels WindowBuffers::read() {
    DRIVER(glFinish)();
    contexts_.usePainter({.draw = context_->draw, .read = context_->draw});
    Pixels pixels = api::readWindowPixels({.version = 10}, context_->draw->spec.width, context_->draw->spec.height);
    contexts_.use(id_);
    return pixels;
}

void WindowBuffers::paint(const GlContext& on, const Pixels& pixels) {
    contexts_.usePainter(on);
    paintWindow(on.draw->spec.width, on.draw->spec.height, pixels);
    contexts_.use(id_);
}

void WindowBuffers::hold(bool front) {
    GlSurface& surface = *context_->draw;
    if (!context_->namesFront) return;
    // What was presented is not kept until a program shows that it may want it.
    if (surface.otherColour.empty()) surface.otherColour = read();
    if (std::exchange(surface.holdsFront, front) != front) paint(*context_, std::exchange(surface.otherColour, read()));
}

void WindowBuffers::holdBack(const RecordedCall& call, GlContext& context) {
    id_ = call.record.header().context;
    context_ = &context;
    if (context.draw) hold(false);
}

void WindowBuffers::present(const RecordedCall& call, GlContext& context) {
    holdBack(call, context);
    if (context.draw && context.namesFront) context.draw->otherColour = read();
}

void WindowBuffers::play(const RecordedCall& call, GlContext& context, const std::function<void()>& issue) {
    id_ = call.record.header().context;
    context_ = &context;
    const Fn function = call.canonical();
    if (!context.draw || context.features.es || (context.isInPrimitive && function != Fn::glEnd)) return issue();
    if (function == Fn::glEnd) {
        issue();
        context.isInPrimitive = false;
        return finishDrawToBoth();
    }
    // A query fails between glBegin and glEnd, with the error that the call itself raises there.
    if (!context.namesFront && !glInteger(GL_MAX_TEXTURE_SIZE)) return issue();
    if (function == Fn::glBegin || call.function->event != api::EventKind::None) {
        playEvent(call, issue);
        context.isInPrimitive = function == Fn::glBegin;
        return context.isInPrimitive ? void() : finishDrawToBoth();
    }
    issue();
    if (!context.draw->spec.doubleBuffered || contexts_.display().isWindowed()) return;
    const auto named = function == Fn::glDrawBuffers ? glInteger(GL_DRAW_BUFFER) : call.at(call.function->arity - 1);
    context.namesFront |= sidesOf(GLenum(named)).front;
    hold(context.draw->holdsFront);
}

void WindowBuffers::playEvent(const RecordedCall& call, const std::function<void()>& issue) {
    const Fn function = call.canonical();
    const bool isInList = context_->features.fixedFunction && glInteger(GL_LIST_INDEX);
    if (isInList && glInteger(GL_LIST_MODE) == GL_COMPILE) return issue();
    const Sides drawn = drawnSides(), read = readSides();
    const bool hasAccumulation = context_->features.fixedFunction &&
                                 !(context_->features.framebuffers && glInteger(GL_DRAW_FRAMEBUFFER_BINDING));
    if (function == Fn::glAccum && hasAccumulation) return accumulate(call.at<GLenum>(0), call.at<float>(1));
    if (function == Fn::glClear && call.at(0) & GL_ACCUM_BUFFER_BIT && hasAccumulation) accumulate(GL_CLEAR, 0);
    if (!context_->namesFront || call.function->event == api::EventKind::Upload) return issue();

    const bool isCopy = call.function->event == api::EventKind::Copy;
    const bool copiesToBuffer = function == Fn::glCopyPixels || call.function->indexOf("mask") >= 0;
    const bool draws =
        call.function->event != api::EventKind::ReadBack && (!isCopy || copiesToBuffer) && (drawn.front || drawn.back);
    if (!draws) {
        if (read.front || read.back) hold(read.front);
        return issue();
    }
    GlSurface& surface = *context_->draw;
    const bool both = drawn.front && drawn.back;
    hold(both ? read.front : drawn.front);
    if (both && function == Fn::glClear) {
        issue();
        hold(!surface.holdsFront);
        return issue();
    }
    if (both) surface.beforeDrawToBoth = this->read();
    const bool readsOther = isCopy && copiesColour(call) && (surface.holdsFront ? read.back : read.front);
    readsOther ? copyAcross(issue) : issue();
}

void WindowBuffers::copyAcross(const std::function<void()>& issue) {
    const SurfaceSpec& spec = context_->draw->spec;
    const auto source = contexts_.makeSurface(spec);
    const std::shared_ptr<GlSurface> usual = std::exchange(context_->read, source);
    paint({.draw = source, .read = source}, context_->draw->otherColour);
    issue();
    context_->read = usual;
    contexts_.usePainter(*context_);
    contexts_.use(id_);
}

// A second draw would meet the first one's depths. The other buffer gets the pixels that changed.
void WindowBuffers::finishDrawToBoth() {
    GlSurface& surface = *context_->draw;
    const Pixels before = std::exchange(surface.beforeDrawToBoth, {});
    const Pixels after = before.empty() ? Pixels() : read();
    for (size_t at = 0; at < after.size(); at += 4)
        if (std::memcmp(&before[at], &after[at], 4) != 0) std::memcpy(&surface.otherColour[at], &after[at], 4);
}

template <class Visit>
void WindowBuffers::forEachChannel(Visit visit) const {
    const int64_t width = context_->draw->spec.width, height = context_->draw->spec.height;
    GLint box[4] = {0, 0, GLint(width), GLint(height)};
    if (DRIVER(glIsEnabled)(GL_SCISSOR_TEST)) DRIVER(glGetIntegerv)(GL_SCISSOR_BOX, box);
    for (int64_t y = std::max(box[1], 0); y < std::min(int64_t{box[1]} + box[3], height); ++y)
        for (int64_t x = 4 * int64_t{std::max(box[0], 0)}; x < 4 * std::min(int64_t{box[0]} + box[2], width); ++x)
            visit(size_t(4 * y * width + x));
}

// OpenGL 2.1, section 4.2.4. GL_CLEAR stands for glClear.
void WindowBuffers::accumulate(GLenum operation, float value) {
    GlSurface& surface = *context_->draw;
    std::vector<int16_t>& sums = surface.accumulation;
    sums.resize(size_t{4} * std::max(surface.spec.width, 0) * std::max(surface.spec.height, 0));
    const float scale = value * kAccumulatedOne;
    const bool converts = accumulatesLinearLight(context_->features);
    const auto isSrgb = [&](size_t at) { return converts && at % 4 != 3; };
    switch (operation) {
    case GL_CLEAR: {
        float colour[4] = {};
        DRIVER(glGetFloatv)(GL_ACCUM_CLEAR_VALUE, colour);
        return forEachChannel([&](size_t at) { sums[at] = int16_t((int32_t(65535 * colour[at % 4]) - 1) / 2); });
    }
    case GL_ADD: return forEachChannel([&](size_t at) { sums[at] = int16_t(sums[at] + accumulated(scale)); });
    case GL_MULT: return forEachChannel([&](size_t at) { sums[at] = accumulated(float(sums[at]) * value); });
    case GL_LOAD:
    case GL_ACCUM: {
        hold(readSides().front);
        const Pixels pixels = read();
        return forEachChannel([&](size_t at) {
            const float stored = float(pixels[at]) * (1.0F / 255), colour = isSrgb(at) ? fromSrgb(stored) : stored;
            sums[at] = int16_t((operation == GL_ACCUM ? sums[at] : 0) + accumulated(colour * scale));
        });
    }
    case GL_RETURN: {
        GLboolean mask[4] = {};
        DRIVER(glGetBooleanv)(GL_COLOR_WRITEMASK, mask);
        const Sides drawn = drawnSides();
        for (const bool front : {false, true}) {
            if (!(front ? drawn.front : drawn.back)) continue;
            hold(front);
            Pixels pixels = read();
            forEachChannel([&](size_t at) {
                const float colour = std::clamp(float(sums[at]) * (value / kAccumulatedOne), 0.0F, 1.0F);
                if (mask[at % 4]) pixels[at] = std::byte(std::lrint((isSrgb(at) ? toSrgb(colour) : colour) * 255));
            });
            paint(*context_, pixels);
        }
        return;
    }
    default: return;
    }
}

}  // namespace gpuscope::replay
